package graph

import "fmt"

// edgeList gathers the pairs of ids in a file, and refuses one that is too large before the rest of it is read.
type edgeList struct {
	mostUsers, mostLines int

	pairs [][2]uint64
	// ids leaves out the first line, which may prove to be a count of users and edges.
	ids map[uint64]bool
}

func (l *edgeList) add(r row, pair [2]uint64) error {
	if len(l.pairs) > 0 && pair[0] != pair[1] {
		l.ids[pair[0]], l.ids[pair[1]] = true, true
	}
	l.pairs = append(l.pairs, pair)
	if len(l.pairs) > l.mostLines {
		return r.errorf("the limit is %d edges", l.mostLines)
	}
	if err := l.checkUsers(len(l.ids)); err != nil {
		return r.errorf("%w", err)
	}
	return nil
}

func (l *edgeList) checkUsers(users int) error {
	if users > l.mostUsers {
		return fmt.Errorf("the limit is %d users", l.mostUsers)
	}
	return nil
}
