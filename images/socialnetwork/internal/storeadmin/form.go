package storeadmin

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"kneepoint/images/socialnetwork/internal/retry"
	"kneepoint/images/socialnetwork/internal/store"
)

const (
	// A deleted pod's address swallows packets, so a connection attempt is cut short and repeated.
	dialTimeout = time.Second
	// attemptTimeout frees an attempt that waits on a server which has since been replaced.
	attemptTimeout = 30 * time.Second
	retryPause     = 100 * time.Millisecond
)

// Form waits for every store, joins those that are sharded, clustered or replicated, and
// verifies the result. It changes nothing that is already right, and keeps trying until
// the context ends; the error then names each store that wasn't ready, and why.
func (s Stores) Form(ctx context.Context) error {
	return each([]func(context.Context) error{s.formMongo, s.formRedis, s.awaitMemcached},
		func(form func(context.Context) error) error { return form(ctx) })
}

// CheckClusters returns nil if every Redis cluster is whole, and all its nodes agree on it. It changes nothing.
func (s Stores) CheckClusters(ctx context.Context) error {
	return each(s.Clusters, func(host string) error {
		cl, err := s.observeCluster(ctx, host)
		if err == nil {
			err = cl.verify(ctx)
		}
		if err != nil {
			return fmt.Errorf("the Redis cluster %s: %w", host, err)
		}
		return nil
	})
}

// until repeats an attempt until it succeeds or the context ends.
func until(ctx context.Context, what string, attempt func(context.Context) error) error {
	if err := retry.Every(ctx, retryPause, func() error {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		return attempt(ctx)
	}); err != nil {
		return fmt.Errorf("gave up on %s: %w", what, err)
	}
	return nil
}

// checkListening starts an attempt on a store, so that the attempt fails quickly while the store's pod is missing.
func (s Stores) checkListening(ctx context.Context, hostPort string) error {
	return store.CheckListening(ctx, s.resolve, hostPort)
}

// each works on all items at once, and reports every failure.
func each[T any](items []T, work func(T) error) error {
	failures := make([]error, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { failures[i] = work(item) })
	}
	group.Wait()
	return errors.Join(failures...)
}
