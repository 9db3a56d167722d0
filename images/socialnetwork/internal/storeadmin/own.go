package storeadmin

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"kneepoint/images/socialnetwork/internal/store"
)

const lookupTimeout = 2 * time.Second

// dns is the part of net.Resolver that finds stores.
type dns interface {
	LookupCNAME(ctx context.Context, host string) (string, error)
	store.DNS
}

// resolve returns every address behind a host:port, which must be in the namespace if there is one.
func (s Stores) resolve(ctx context.Context, hostPort string) ([]string, error) {
	switch {
	case s.Resolver != nil:
		return s.Resolver(ctx, hostPort)
	case s.Namespace != "":
		return s.lookUpOwn(ctx, hostPort)
	}
	return store.Resolve(ctx, s.dns, hostPort)
}

// ownName spells a host as a name inside the namespace. A short name that the namespace lacks would go on through
// the search domains, to another namespace or to the site's own network.
func (s Stores) ownName(host string) (string, error) {
	name, _, _ := strings.Cut(host+".", "."+s.Namespace+".svc.")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "."), "."+s.Namespace)
	if _, err := netip.ParseAddr(host); err == nil || strings.Count(name, ".") > 1 {
		return "", s.notOwn(host)
	}
	return name + "." + s.Namespace + ".svc", nil
}

func (s Stores) notOwn(host string) error {
	return fmt.Errorf("%s is not a Service or pod of the namespace %s, so the keeper won't touch it", host, s.Namespace)
}

// lookUpOwn finds a host:port among the namespace's Services and pods alone.
func (s Stores) lookUpOwn(ctx context.Context, hostPort string) ([]string, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	name, err := s.ownName(host)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	canonical, err := s.dns.LookupCNAME(limited, name)
	if err != nil {
		return nil, err
	}
	// An ExternalName Service is an alias of another name.
	if !strings.HasPrefix(canonical, name+".") {
		return nil, s.notOwn(host + ", an alias of " + canonical + ",")
	}
	return store.Resolve(ctx, s.dns, net.JoinHostPort(name, port))
}

// checkOwnRedis makes sure of the servers that are not found by resolve: a store's client dials its name itself, and
// learns of the other servers from the first.
func (s Stores) checkOwnRedis(ctx context.Context, redis Redis) error {
	if s.Namespace == "" {
		return nil
	}
	own, err := s.resolve(ctx, redis.Host)
	if err != nil {
		return err
	}
	check := func(addresses []string, err error) error {
		if i := slices.IndexFunc(addresses, func(a string) bool { return !slices.Contains(own, a) }); i >= 0 {
			return s.notOwn(addresses[i] + ", where " + redis.Host + " leads,")
		}
		return err
	}
	if err := check(store.Resolve(ctx, s.dns, redis.Host)); err != nil || !redis.Cluster {
		return err
	}
	return check(redis.clusterAddresses(ctx, redis.Host))
}

// checkOwnShards makes sure that a router of the namespace doesn't stand for shards outside it.
// Each shard is given as set/host:port,host:port.
func (s Stores) checkOwnShards(ctx context.Context, shards []string) error {
	if s.Namespace == "" {
		return nil
	}
	for _, shard := range shards {
		for member := range strings.SplitSeq(shard[strings.Index(shard, "/")+1:], ",") {
			if _, err := s.resolve(ctx, member); err != nil {
				return fmt.Errorf("the shard %s: %w", shard, err)
			}
		}
	}
	return nil
}
