package stores

import (
	"context"
	"fmt"

	"github.com/bradfitz/gomemcache/memcache"
)

func (c Config) awaitMemcached(ctx context.Context) error {
	return each(c.Memcached, func(host string) error {
		return until(ctx, "Memcached "+host, func(ctx context.Context) error {
			return c.onEveryMemcached(ctx, host, (*memcache.Client).Ping)
		})
	})
}

// FlushMemcached empties every cache.
func (c Config) FlushMemcached(ctx context.Context) error {
	return each(c.Memcached, func(host string) error {
		if err := c.onEveryMemcached(ctx, host, (*memcache.Client).FlushAll); err != nil {
			return fmt.Errorf("flushing Memcached %s: %w", host, err)
		}
		return nil
	})
}

func (c Config) onEveryMemcached(ctx context.Context, host string, command func(*memcache.Client) error) error {
	addresses, err := c.resolve(ctx, host)
	if err != nil {
		return err
	}
	return each(addresses, func(address string) error {
		client := memcache.New(address)
		client.Timeout = 2 * dialTimeout
		defer func() { _ = client.Close() }()
		return command(client)
	})
}
