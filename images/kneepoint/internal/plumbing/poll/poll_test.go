package poll_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/poll"
)

func TestUntil(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	for name, c := range map[string]struct {
		answers []error
		// The context ends during the call of this number, or beforehand if it is 0.
		endsIn int
		want   error
	}{
		"errors are polled through":        {[]error{first, second, nil}, -1, nil},
		"the cause outlives the deadline":  {[]error{first, second, context.Canceled}, 3, second},
		"a success at the deadline counts": {[]error{first, nil}, 2, nil},
		"an ended context is no success":   {[]error{first}, 0, first},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		if c.endsIn == 0 {
			cancel()
		}
		calls := 0
		got := poll.Until(ctx, time.Millisecond, func() error {
			if calls++; calls == c.endsIn {
				cancel()
			}
			return c.answers[calls-1]
		})
		if cancel(); !errors.Is(got, c.want) || calls != len(c.answers) {
			t.Errorf("%s: got %v after %d calls", name, got, calls)
		}
	}
}
