package stores

import (
	"context"
	"fmt"
)

// Form waits for every store, joins those that are sharded, clustered or replicated, and
// verifies the result. It changes nothing that is already right, and keeps trying until
// the context ends; the error then names each store that wasn't ready, and why.
func (c Config) Form(ctx context.Context) error {
	return each([]func(context.Context) error{c.formMongo, c.formRedis, c.awaitMemcached},
		func(form func(context.Context) error) error { return form(ctx) })
}

// CheckClusters returns nil if every Redis cluster is whole, and all its nodes agree on it. It changes nothing.
func (c Config) CheckClusters(ctx context.Context) error {
	return each(c.Clusters, func(host string) error {
		cl, err := c.observeCluster(ctx, host)
		if err == nil {
			err = cl.verify(ctx)
		}
		if err != nil {
			return fmt.Errorf("the Redis cluster %s: %w", host, err)
		}
		return nil
	})
}
