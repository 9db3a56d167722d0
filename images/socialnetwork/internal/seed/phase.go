package seed

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const progressInterval = 5 * time.Second

// runPhase does the jobs 0 to total-1 with bounded concurrency, reports progress, and stops at the first failure.
func (c Config) runPhase(ctx context.Context, name string, total int, job func(ctx context.Context, i int) error) error {
	if total == 0 {
		return nil
	}
	var next, done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(c.Concurrency, total) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < total; i = int(next.Add(1)) - 1 {
				if err := job(ctx, i); err != nil {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	finished := make(chan error)
	go func() { finished <- group.Wait() }()

	start := time.Now()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_, _ = fmt.Fprintf(c.Progress, "%s: %d of %d\n", name, done.Load(), total)
		case err := <-finished:
			if err == nil {
				_, _ = fmt.Fprintf(c.Progress, "%s: %d in %.1f s\n", name, total, time.Since(start).Seconds())
			}
			return err
		}
	}
}
