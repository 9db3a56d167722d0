package graph

import (
	"errors"
	"fmt"
	"strings"
)

func banner(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.ToLower(line)
}

// isMatrixMarket accepts any number of percent signs, as Network Repository writes only one.
func isMatrixMarket(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(banner(text), `%" `), "matrixmarket")
}

// readMatrixMarket reads the coordinate format, and holds the entries to their size line.
func readMatrixMarket(text string, list *edgeList) ([][2]uint64, error) {
	if !strings.Contains(banner(text), "coordinate") {
		return nil, errors.New("line 1: only Matrix Market's coordinate format lists edges")
	}
	var size *matrixSize
	for r := range rows(text) {
		if size == nil {
			var err error
			if size, err = readMatrixSize(r); err != nil {
				return nil, err
			}
			continue
		}
		pair, err := list.add(r, columns{source: 0, target: 1})
		if err != nil {
			return nil, err
		}
		if min(pair[0], pair[1]) < 1 || max(pair[0], pair[1]) > size.users {
			return nil, r.errorf("%d %d is outside the matrix, whose ids run from 1 to %d", pair[0], pair[1], size.users)
		}
	}
	if size == nil {
		return nil, errors.New("the Matrix Market file has no size line and no entries")
	}
	if uint64(len(list.pairs)) != size.entries {
		return nil, fmt.Errorf("line %d announces %d entries, but %d follow: is the file complete?", size.line, size.entries, len(list.pairs))
	}
	return list.pairs, nil
}

type matrixSize struct {
	line           int
	users, entries uint64
}

func readMatrixSize(r row) (*matrixSize, error) {
	var numbers []uint64
	for _, i := range r.filled() {
		if number, ok := parseID(r.fields[i]); ok {
			numbers = append(numbers, number)
		}
	}
	if len(numbers) != 3 || len(r.filled()) != 3 {
		return nil, r.errorf("expected Matrix Market's size line (rows, columns, entries), not %.60q", strings.Join(r.fields, " "))
	}
	if numbers[0] != numbers[1] {
		return nil, r.errorf("the matrix is %d by %d, and a social graph's is square", numbers[0], numbers[1])
	}
	return &matrixSize{line: r.line, users: numbers[0], entries: numbers[2]}, nil
}
