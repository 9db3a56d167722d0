package process_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"kneepoint/images/kneepoint/internal/plumbing/process"
)

func TestTheDocumentedCodes(t *testing.T) {
	for _, c := range []struct {
		err  error
		want process.ExitCode
	}{
		{nil, 0},
		{io.EOF, 1},
		{process.Regression.Errorf("slower"), 3},
		{fmt.Errorf("a.json: %w", process.Invalid.Errorf("no knee")), 4},
		{errors.Join(io.EOF, process.Inconclusive.Errorf("noisy")), 5},
	} {
		if got := process.ExitCodeOf(c.err); got != c.want {
			t.Errorf("%v: got %d, want %d", c.err, got, c.want)
		}
	}
}
