// Package store connects the services to MongoDB, Redis and Memcached, in each of
// the forms that they are deployed in. Its errors carry fault codes. The keeper's side is package storeadmin.
package store

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
)

const (
	dialTimeout = 3 * time.Second
	// probeTimeout is short, as a probe of a pod that has gone gets no answer at all.
	probeTimeout = 2 * time.Second
	// indexTimeout is long, as MongoDB abandons a build whose client gives up.
	indexTimeout = 5 * time.Minute
)

// Store is what a server needs to know of any of its stores. Its methods are
// called by one goroutine, while others use the store, and set their own time limits.
type Store interface {
	// Prepare makes one attempt to get the store ready for requests.
	Prepare(ctx context.Context) error
	// Maintain follows changes in the store's pods. It is called every few seconds.
	Maintain(ctx context.Context) error
	// Close closes the connections.
	Close()
}

func probe(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return check(ctx)
}

func storeAttributes(system, name string) []attribute.KeyValue {
	return []attribute.KeyValue{attribute.String("db.system", system), attribute.String("peer.service", name)}
}
