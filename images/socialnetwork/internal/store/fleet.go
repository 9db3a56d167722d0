package store

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
)

// fleet keeps a client for each address of a name, such as a headless Service.
type fleet[T any] struct {
	resolve func(context.Context) ([]string, error)
	open    func(address string) (T, error)
	close   func(T)

	current atomic.Pointer[[]member[T]]
	turn    atomic.Uint64
}

type member[T any] struct {
	address string
	client  T
}

// DNS is the part of net.Resolver that finds a name's addresses.
type DNS interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Resolve returns every address behind a host:port, in numerical order. Nothing is cached.
func Resolve(ctx context.Context, dns DNS, hostPort string) ([]string, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	ips, err := dns.LookupNetIP(ctx, "ip", host)
	if err == nil && len(ips) == 0 {
		err = fmt.Errorf("%s has no address", hostPort)
	}
	return joinAddresses(ips, port), err
}

func addressesOf(hostPort string) func(context.Context) ([]string, error) {
	return func(ctx context.Context) ([]string, error) { return lookUp(ctx, hostPort) }
}

// joinAddresses keeps to one family, so that a dual-stack pod counts once.
func joinAddresses(ips []netip.Addr, port string) (addresses []string) {
	for i := range ips {
		ips[i] = ips[i].Unmap()
	}
	slices.SortFunc(ips, netip.Addr.Compare) // IPv4 comes first.
	for _, ip := range slices.Compact(ips) {
		if ip.Is4() == ips[0].Is4() {
			addresses = append(addresses, net.JoinHostPort(ip.String(), port))
		}
	}
	return addresses
}

func (f *fleet[T]) members() []member[T] {
	if members := f.current.Load(); members != nil {
		return *members
	}
	return nil
}

// refresh resolves the name again. If that fails, the members stay.
func (f *fleet[T]) refresh(ctx context.Context) error {
	addresses, err := f.resolve(ctx)
	if err != nil {
		return err
	}
	previous := f.members()
	var members []member[T]
	for _, address := range addresses {
		if i := slices.IndexFunc(previous, func(m member[T]) bool { return m.address == address }); i >= 0 {
			members = append(members, previous[i])
			continue
		}
		client, err := f.open(address)
		if err != nil {
			return err
		}
		members = append(members, member[T]{address, client})
	}
	f.current.Store(&members)
	for _, m := range previous {
		if !slices.Contains(addresses, m.address) {
			f.close(m.client)
		}
	}
	return nil
}

// prepare resolves the name, and checks every member.
func (f *fleet[T]) prepare(ctx context.Context, check func(context.Context, T) error) error {
	if err := f.refresh(ctx); err != nil {
		return err
	}
	for _, m := range f.members() {
		if err := probe(ctx, func(ctx context.Context) error { return check(ctx, m.client) }); err != nil {
			return fmt.Errorf("%s: %w", m.address, err)
		}
	}
	return nil
}

// next returns each member's client in turn. The fleet must have been prepared.
func (f *fleet[T]) next() T {
	members := f.members()
	return members[f.turn.Add(1)%uint64(len(members))].client
}

func (f *fleet[T]) closeAll() {
	for _, m := range f.members() {
		f.close(m.client)
	}
}
