package graph

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// At most this many rows of titles and headings may stand above the first edge.
const maxTitleRows = 8

// Parse reads an edge list: two user ids a line, or a Matrix Market file. Edges are undirected;
// weights, repeats and self-loops are dropped. The ids in use become 0 to Users-1, in their order.
func Parse(text string) (Graph, error) { return parse(text, maxUsers, maxEdgeLines) }

func parse(text string, mostUsers, mostLines int) (Graph, error) {
	list := &edgeList{mostUsers: mostUsers, mostLines: mostLines, ids: map[uint64]bool{}}
	read := readEdgeList
	if isMatrixMarket(text) {
		read = readMatrixMarket
	}
	pairs, err := read(text, list)
	if err != nil {
		return Graph{}, fmt.Errorf("edge list: %w", err)
	}
	pairs = slices.DeleteFunc(pairs, func(p [2]uint64) bool { return p[0] == p[1] })
	if len(pairs) == 0 {
		return Graph{}, errors.New("edge list: no edge joins two different users")
	}

	ids := distinctIDs(pairs)
	if len(ids) > mostUsers {
		return Graph{}, fmt.Errorf("edge list: the limit is %d users", mostUsers)
	}
	edges := make([]Edge, len(pairs))
	for i, pair := range pairs {
		edges[i].A, _ = slices.BinarySearch(ids, pair[0])
		edges[i].B, _ = slices.BinarySearch(ids, pair[1])
	}
	return newGraph(len(ids), edges), nil
}

func readEdgeList(text string, list *edgeList) ([][2]uint64, error) {
	var titles []row
	var above row
	var layout columns
	for r := range rows(text) {
		if len(list.pairs) == 0 {
			if isTitle(r) {
				if titles, above = append(titles, r), r; len(titles) > maxTitleRows {
					break
				}
				continue
			}
			layout = findColumns(above, r)
		}
		if slices.Equal(r.fields, layout.header) {
			continue // Files that were joined repeat their header.
		}
		if _, err := list.add(r, layout); err != nil {
			return nil, err
		}
	}
	switch {
	case len(list.pairs) > 0:
		return withoutCountLine(list.pairs), nil
	case len(titles) > 0:
		return nil, titles[0].errorf("no edges from here on, starting with %.60q: each line needs two user ids, as whole numbers",
			strings.Join(titles[0].fields, " "))
	default:
		return nil, errors.New("it is empty, or has only comments")
	}
}

// isTitle tells a title or header from the first edge. A short row with an id in it is
// an edge, however damaged, so that a mistake in the first line is reported like any other.
func isTitle(r row) bool {
	ids, words := 0, 0
	for _, i := range r.filled() {
		switch _, isID := parseID(r.fields[i]); {
		case isID:
			ids++
		case strings.ContainsFunc(r.fields[i], unicode.IsLetter):
			words++
		case words == 0 && strings.ContainsAny(r.fields[i], "0123456789"):
			return false
		}
	}
	return ids == 0 || (words >= 2 && !hasAdjacentIDs(r))
}

func hasAdjacentIDs(r row) bool {
	previous := false
	for _, field := range r.fields {
		_, ok := parseID(field)
		if ok && previous {
			return true
		}
		previous = ok
	}
	return false
}

// withoutCountLine drops a first line that gives the numbers of users and edges, where
// both numbers are right and the second is too large to be one of the ids.
func withoutCountLine(pairs [][2]uint64) [][2]uint64 {
	users, edges, rest := pairs[0][0], pairs[0][1], pairs[1:]
	if len(rest) == 0 || edges != uint64(len(rest)) {
		return pairs
	}
	if ids := distinctIDs(rest); users == uint64(len(ids)) && edges > ids[len(ids)-1]+1 {
		return rest
	}
	return pairs
}

func distinctIDs(pairs [][2]uint64) []uint64 {
	ids := make([]uint64, 0, 2*len(pairs))
	for _, pair := range pairs {
		ids = append(ids, pair[0], pair[1])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
