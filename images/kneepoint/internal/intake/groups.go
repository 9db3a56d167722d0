package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"kneepoint/images/kneepoint/internal/intake/sheet"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
)

const (
	// tableHeading stands, in --by and --ignore, for the part of the file that a row is in.
	tableHeading = "table"
	// MaxGroups is the most systems in a table.
	MaxGroups = 100
)

// fold makes values equal that differ only in letter case, or in how an accent is encoded.
func fold(cell string) string { return strings.ToLower(norm.NFKC.String(cell)) }

// group is the rows of one system.
type group struct {
	// values has one for each of Options.By.
	values []string
	rows   []trialRow
}

// nameTables tells each row which table it is in. A repeated header starts another, unless the rates only go on,
// as after a page break. So does a remark or an empty line after which the rates start again.
func nameTables(rows []trialRow) {
	name, number := "", 0
	for i, r := range rows {
		starts := i == 0
		if i > 0 {
			first, last := rows[0].rate, rows[i-1].rate
			goesOn := (r.rate > last && last >= first) || (r.rate < last && last < first) || (r.rate == last && last != first)
			titled := r.row.Title != ""
			starts = (r.row.UnderHeader && (titled || !goesOn)) || ((titled || r.row.UnderGap) && !goesOn && last != first)
		}
		if starts {
			number++
			name = strings.TrimSpace(fmt.Sprintf("%d %.60s", number, strings.TrimLeft(r.row.Title, "# ")))
		}
		rows[i].table = name
	}
}

// split parts the rows by their values in the columns of options.By, in the order that they come.
func (s *trialSheet) split(rows []trialRow) ([]group, error) {
	nameTables(rows)
	var groups []group
	places := map[string]int{}
	for _, r := range rows {
		var values []string
		for _, heading := range s.options.By {
			cell := r.table
			if i := slices.IndexFunc(s.Headings, func(c sheet.Column) bool { return isHeading(c, heading) }); i >= 0 {
				cell = r.row.Cell(s.Headings[i])
			}
			if cell == "" {
				return nil, fmt.Errorf("line %d: column %.40q is empty, so the row is in no group: fill it in", r.row.Line, heading)
			}
			values = append(values, escape.Line(cell))
		}
		key := fold(strings.Join(values, "\n"))
		if _, seen := places[key]; !seen {
			if len(groups) == MaxGroups {
				return nil, fmt.Errorf("line %d: the limit is %d groups", r.row.Line, MaxGroups)
			}
			places[key], groups = len(groups), append(groups, group{values: values})
		}
		groups[places[key]].rows = append(groups[places[key]].rows, r)
	}
	return groups, nil
}

// checkOneTable refuses to combine the rows of several tables, unless the user has said to.
func (g group) checkOneTable(options Options) error {
	other := slices.IndexFunc(g.rows, func(r trialRow) bool { return r.table != g.rows[0].table })
	if other < 0 || among(sheet.Column{Heading: tableHeading}, options.Ignore) {
		return nil
	}
	row := g.rows[other].row
	return fmt.Errorf("line %d is in a second table (under %.60q), which may be of another system: "+
		"give --by table for a knee for each, or --ignore table if they are all of one", row.Line, cmp.Or(row.Title, "a repeated header or an empty line"))
}
