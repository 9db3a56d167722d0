package graph

// edgeList gathers the pairs of ids in a file, and refuses one that is too large before the rest of it is read.
type edgeList struct {
	mostUsers, mostLines int

	pairs [][2]uint64
	// ids leaves out the first line, which may prove to be a count of users and edges.
	ids map[uint64]bool
}

// add reads a row's pair of ids, and keeps it.
func (l *edgeList) add(r row, layout columns) ([2]uint64, error) {
	pair, err := layout.read(r)
	if err != nil {
		return pair, err
	}
	if len(l.pairs) > 0 && pair[0] != pair[1] {
		l.ids[pair[0]], l.ids[pair[1]] = true, true
	}
	if l.pairs = append(l.pairs, pair); len(l.pairs) > l.mostLines {
		return pair, r.errorf("the limit is %d edges", l.mostLines)
	}
	if len(l.ids) > l.mostUsers {
		return pair, r.errorf("the limit is %d users", l.mostUsers)
	}
	return pair, nil
}
