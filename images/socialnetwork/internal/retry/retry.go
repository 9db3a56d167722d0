// Package retry repeats an attempt, and says what was still wrong if time runs out.
package retry

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Every calls try at once, and then at each interval until try succeeds or the context ends.
func Every(ctx context.Context, interval time.Duration, try func() error) error {
	return While(ctx, wait.Backoff{Duration: interval}, func(error) bool { return true }, try)
}

// While calls try until it succeeds, its failure is not repeatable, or the context ends. It returns the last
// failure from before the context ended, since a later one would only say that time ran out.
func While(ctx context.Context, pauses wait.Backoff, repeatable func(error) bool, try func() error) (last error) {
	_ = pauses.DelayFunc().Until(ctx, true, true, func(context.Context) (bool, error) {
		err := try()
		// A connection may notice the deadline just before the context does.
		deadline, limited := ctx.Deadline()
		if ended := ctx.Err() != nil || (limited && time.Now().After(deadline)); err == nil || last == nil || !ended {
			last = err
		}
		return err == nil || !repeatable(err), nil
	})
	return last
}
