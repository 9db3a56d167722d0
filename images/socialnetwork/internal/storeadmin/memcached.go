package storeadmin

import (
	"context"
	"fmt"

	"github.com/bradfitz/gomemcache/memcache"
)

func (s Stores) awaitMemcached(ctx context.Context) error {
	return each(s.Memcached, func(host string) error {
		return until(ctx, "Memcached "+host, func(ctx context.Context) error {
			if err := s.checkListening(ctx, host); err != nil {
				return err
			}
			return s.onEveryMemcached(ctx, host, (*memcache.Client).Ping)
		})
	})
}

// FlushMemcached empties every cache.
func (s Stores) FlushMemcached(ctx context.Context) error {
	return each(s.Memcached, func(host string) error {
		if err := s.onEveryMemcached(ctx, host, (*memcache.Client).FlushAll); err != nil {
			return fmt.Errorf("flushing Memcached %s: %w", host, err)
		}
		return nil
	})
}

func (s Stores) onEveryMemcached(ctx context.Context, host string, command func(*memcache.Client) error) error {
	addresses, err := s.resolve(ctx, host)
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
