// Package poll waits for a condition, and says what was still wrong if time runs out.
package poll

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Until calls check at once, and then at each interval until check returns nil. If ctx ends first, Until returns
// check's latest error from before that, since a later error would only say that ctx has ended.
func Until(ctx context.Context, interval time.Duration, check func() error) (last error) {
	_ = wait.PollUntilContextCancel(ctx, interval, true, func(context.Context) (bool, error) {
		if err := check(); err == nil || last == nil || ctx.Err() == nil {
			last = err
		}
		return last == nil, nil
	})
	return last
}

// Sleep waits for a time, unless ctx ends first.
func Sleep(ctx context.Context, length time.Duration) error {
	return wait.PollUntilContextCancel(ctx, length, false, func(context.Context) (bool, error) { return true, nil })
}
