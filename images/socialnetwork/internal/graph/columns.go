package graph

import (
	"regexp"
	"slices"
	"strings"
)

// Without a header, a row may hold a weight and a time after its two ids. More is an adjacency list or matrix,
// but one whose rows are all this short passes for weighted edges.
const maxUnnamedFields = 4

var (
	notAlphanumeric = regexp.MustCompile(`[^\pL\pN]`)
	sourceName      = regexp.MustCompile(`^(source|src|from|follower)(node|user)?(id)?$`)
	targetName      = regexp.MustCompile(`^(target|dst|dest|destination|to|followee)(node|user)?(id)?$`)
	otherName       = regexp.MustCompile(`^(|id|index|row|no|edge|edgeid|unnamed\d*|weight|time|timestamp|date|type|label)$`)
)

// columns says which fields of a row hold the two ids.
type columns struct {
	source, target int
	header         []string
}

// findColumns works out the columns from the first edge and the row above it, which may be a header.
func findColumns(above, first row) columns {
	source, target, named := namedColumns(above)
	switch {
	// A title has words too, but seldom as many as the rows below it have fields.
	case named && len(above.fields) == len(first.fields):
		return columns{source, target, above.fields}
	// R leaves its column of row names out of the header.
	case named && len(above.fields)+1 == len(first.fields) && hasRowName(first):
		return columns{source + 1, target + 1, above.fields}
	case named && sourceName.MatchString(columnName(above.fields[source])):
		return columns{source, target, above.fields}
	}
	// A spreadsheet may have empty columns on the left.
	margin := first.filled()[0]
	return columns{source: margin, target: margin + 1}
}

// hasRowName reports whether a first row starts with a quoted 1, though not all of its fields are quoted.
func hasRowName(first row) bool {
	return strings.HasPrefix(first.text, `"1"`) && strings.Count(first.text, `"`) < 2*len(first.fields)
}

func columnName(field string) string {
	return notAlphanumeric.ReplaceAllString(strings.ToLower(field), "")
}

// namedColumns finds the columns called source and target, or else the first two that may hold ids.
func namedColumns(header row) (source, target int, ok bool) {
	var names []string
	var candidates []int
	for i, field := range header.fields {
		names = append(names, columnName(field))
		if !otherName.MatchString(names[i]) {
			candidates = append(candidates, i)
		}
	}
	source, target = slices.IndexFunc(names, sourceName.MatchString), slices.IndexFunc(names, targetName.MatchString)
	if source >= 0 && target >= 0 {
		return source, target, true
	}
	if len(candidates) >= 2 {
		return candidates[0], candidates[1], true
	}
	return 0, 0, false
}

// read returns the two ids of a row.
func (c columns) read(r row) (ids [2]uint64, err error) {
	if c.header == nil && len(r.fields) > maxUnnamedFields && len(r.filled()) > maxUnnamedFields {
		return ids, r.errorf("%d values, as in an adjacency list or matrix: give one edge a line, "+
			"or a header that names the columns source and target", len(r.filled()))
	}
	if c.header == nil && c.source > 0 && r.filled()[0] < c.source {
		return ids, r.errorf("column %d is filled here, but empty in the first edge", r.filled()[0]+1)
	}
	for i, column := range []int{c.source, c.target} {
		if column >= len(r.fields) || r.fields[column] == "" {
			return ids, r.errorf("an edge needs two user ids, and column %d is empty in %.60q", column+1, strings.Join(r.fields, " "))
		}
		var ok bool
		if ids[i], ok = parseID(r.fields[column]); !ok {
			return ids, r.errorf("%.40q is not a user id: ids are whole numbers from 0, of at most 19 digits, without separators", r.fields[column])
		}
	}
	return ids, nil
}
