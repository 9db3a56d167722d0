package stores

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

const (
	// A deleted pod's address swallows packets, so a connection attempt is cut short and repeated.
	dialTimeout   = time.Second
	lookupTimeout = 2 * time.Second
	// attemptTimeout frees an attempt that waits on a server which has since been replaced.
	attemptTimeout = 30 * time.Second
	retryPause     = 100 * time.Millisecond
)

// resolve returns every address behind a host:port, in numerical order. Nothing is cached.
func (c Config) resolve(ctx context.Context, hostPort string) ([]string, error) {
	resolver := c.Resolver
	if resolver == nil && c.Namespace != "" {
		resolver = c.lookUpOwn
	} else if resolver == nil {
		resolver = c.lookUp
	}
	addresses, err := resolver(ctx, hostPort)
	if err == nil && len(addresses) == 0 {
		err = fmt.Errorf("%s has no address", hostPort)
	}
	return addresses, err
}

func (c Config) names() dns {
	if c.dns != nil {
		return c.dns
	}
	return net.DefaultResolver
}

func (c Config) lookUp(ctx context.Context, hostPort string) ([]string, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	ips, err := c.names().LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	for i := range ips {
		ips[i] = ips[i].Unmap()
	}
	slices.SortFunc(ips, netip.Addr.Compare)
	var addresses []string
	for _, ip := range slices.Compact(ips) {
		// A dual-stack pod has two addresses and must count once.
		if ip.Is4() == ips[0].Is4() {
			addresses = append(addresses, net.JoinHostPort(ip.String(), port))
		}
	}
	return addresses, nil
}

// until repeats an attempt until it succeeds. When the context ends, it returns
// the last failure that has more to say than that time ran out.
func until(ctx context.Context, what string, attempt func(context.Context) error) error {
	var cause error
	for {
		attemptCtx, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := attempt(attemptCtx)
		cancel()
		if err == nil {
			return nil
		}
		if deadline, ok := ctx.Deadline(); cause == nil || (ctx.Err() == nil && (!ok || time.Now().Before(deadline))) {
			cause = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up on %s: %w", what, cause)
		case <-time.After(retryPause):
		}
	}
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
