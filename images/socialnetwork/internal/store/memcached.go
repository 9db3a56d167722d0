package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
	"go.opentelemetry.io/otel/attribute"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/fault"
	"kneepoint/images/socialnetwork/internal/telemetry"
)

const (
	maxKeyLength = 250
	// maxValueSize is a little under Memcached's default limit for an item.
	maxValueSize = 1_000_000
)

// Memcached is a cache whose keys are hashed over the addresses of one name. Its failures are
// returned, not treated as misses: a benchmark must not go on quietly without its cache.
type Memcached struct {
	name, host string
	fleet      fleet[*cacheServer]
	maxAge     time.Duration
	renewed    time.Time
	attributes []attribute.KeyValue
}

// cacheServer bounds the connections to one address, which the library does not.
type cacheServer struct {
	client *memcache.Client
	busy   chan struct{}
}

// NewMemcached returns the cache at host:port, which may be Memcached or mcrouter.
func NewMemcached(name, address string, settings config.Settings) *Memcached {
	m := &Memcached{
		name: "Memcached " + name, host: address, maxAge: settings.ConnectionMaxAge, renewed: time.Now(),
		attributes: storeAttributes("memcached", name+"-memcached"),
	}
	m.fleet.resolve = addressesOf(address)
	m.fleet.open = func(address string) (*cacheServer, error) {
		client := memcache.New(address)
		client.Timeout = min(dialTimeout, settings.RequestTimeout)
		client.MaxIdleConns = settings.StoreConnections
		return &cacheServer{client, make(chan struct{}, settings.StoreConnections)}, nil
	}
	m.fleet.close = (*cacheServer).closeIdle
	return m
}

// Prepare implements Store. It reads a key, as mcrouter would answer a ping by itself.
func (m *Memcached) Prepare(ctx context.Context) error {
	if err := CheckListening(ctx, lookUp, m.host); err != nil {
		return err
	}
	return m.fleet.prepare(ctx, func(ctx context.Context, server *cacheServer) error {
		_, err := server.get(ctx, []string{"ready"})
		return err
	})
}

// Maintain implements Store.
func (m *Memcached) Maintain(ctx context.Context) error {
	if time.Since(m.renewed) > m.maxAge {
		m.renewed = time.Now()
		m.fleet.closeAll()
	}
	return m.fleet.refresh(ctx)
}

// Close implements Store.
func (m *Memcached) Close() { m.fleet.closeAll() }

// Get returns the value of each key, or nil for a miss.
func (m *Memcached) Get(ctx context.Context, keys ...string) ([][]byte, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	span := telemetry.StartClient(ctx, "memcached_get_client", nil, m.attributes)
	legal := make([]string, len(keys))
	for i, key := range keys {
		legal[i] = legalKey(key)
	}
	items, err := m.gather(ctx, legal)
	err = fault.Wrap(fault.Memcached, m.name, err)
	span.End(err)
	if err != nil {
		return nil, err
	}
	values := make([][]byte, len(keys))
	for i, key := range legal {
		if item := items[key]; item != nil {
			values[i] = item.Value
		}
	}
	return values, nil
}

// gather asks each server for its share of the keys, all at once.
func (m *Memcached) gather(ctx context.Context, keys []string) (map[string]*memcache.Item, error) {
	servers := m.fleet.members()
	if len(servers) == 1 {
		return servers[0].client.get(ctx, keys)
	}
	shares := map[*cacheServer][]string{}
	for _, key := range keys {
		server := holderOf(key, servers)
		shares[server] = append(shares[server], key)
	}
	items := make(map[string]*memcache.Item, len(keys))
	var mutex sync.Mutex
	var group errgroup.Group
	for server, share := range shares {
		group.Go(func() error {
			found, err := server.get(ctx, share)
			mutex.Lock()
			defer mutex.Unlock()
			maps.Copy(items, found)
			return err
		})
	}
	return items, group.Wait()
}

// Set stores a value, unless it is too large to cache.
func (m *Memcached) Set(ctx context.Context, key string, value []byte) error {
	if len(value) > maxValueSize {
		return nil
	}
	span := telemetry.StartClient(ctx, "memcached_set_client", nil, m.attributes)
	item := &memcache.Item{Key: legalKey(key), Value: value}
	server := holderOf(item.Key, m.fleet.members())
	err := fault.Wrap(fault.Memcached, m.name, server.do(ctx, func() error { return server.client.Set(item) }))
	span.End(err)
	return err
}

func holderOf(key string, servers []member[*cacheServer]) *cacheServer {
	return servers[crc32.ChecksumIEEE([]byte(key))%uint32(len(servers))].client
}

// legalKey replaces a key that the text protocol cannot carry with its hash.
func legalKey(key string) string {
	if len(key) <= maxKeyLength && !strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return key
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(key)))
}

func (s *cacheServer) get(ctx context.Context, keys []string) (items map[string]*memcache.Item, err error) {
	err = s.do(ctx, func() (err error) {
		items, err = s.client.GetMulti(keys)
		return err
	})
	return items, err
}

func (s *cacheServer) do(ctx context.Context, operation func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := operation()
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) {
		s.closeIdle() // The server restarted, so they are all stale.
		err = operation()
	}
	return err
}

// closeIdle leaves the client usable.
func (s *cacheServer) closeIdle() { _ = s.client.Close() }
