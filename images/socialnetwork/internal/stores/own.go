package stores

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// dns is the part of net.Resolver that finds stores.
type dns interface {
	LookupCNAME(ctx context.Context, host string) (string, error)
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// ownName spells a host as a name inside the namespace. A short name that the namespace lacks would go on through
// the search domains, to another namespace or to the site's own network.
func (c Config) ownName(host string) (string, error) {
	name, _, _ := strings.Cut(host+".", "."+c.Namespace+".svc.")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "."), "."+c.Namespace)
	if _, err := netip.ParseAddr(host); err == nil || strings.Count(name, ".") > 1 {
		return "", c.notOwn(host)
	}
	return name + "." + c.Namespace + ".svc", nil
}

func (c Config) notOwn(host string) error {
	return fmt.Errorf("%s is not a Service or pod of the namespace %s, so the keeper won't touch it", host, c.Namespace)
}

// lookUpOwn finds a host:port among the namespace's Services and pods alone.
func (c Config) lookUpOwn(ctx context.Context, hostPort string) ([]string, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	name, err := c.ownName(host)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	canonical, err := c.names().LookupCNAME(limited, name)
	if err != nil {
		return nil, err
	}
	// An ExternalName Service is an alias of another name.
	if !strings.HasPrefix(canonical, name+".") {
		return nil, c.notOwn(host + ", an alias of " + canonical + ",")
	}
	return c.lookUp(ctx, net.JoinHostPort(name, port))
}

// checkOwnRedis makes sure of the servers that are not found by resolve: a store's client dials its name itself, and
// learns of the other servers from the first.
func (c Config) checkOwnRedis(ctx context.Context, store Redis) error {
	if c.Namespace == "" {
		return nil
	}
	own, err := c.resolve(ctx, store.Host)
	if err != nil {
		return err
	}
	check := func(addresses []string, err error) error {
		if i := slices.IndexFunc(addresses, func(a string) bool { return !slices.Contains(own, a) }); i >= 0 {
			return c.notOwn(addresses[i] + ", where " + store.Host + " leads,")
		}
		return err
	}
	if err := check(c.lookUp(ctx, store.Host)); err != nil || !store.Cluster {
		return err
	}
	return check(store.clusterAddresses(ctx, store.Host))
}

// checkOwnShards makes sure that a router of the namespace doesn't stand for shards outside it.
// Each shard is given as set/host:port,host:port.
func (c Config) checkOwnShards(ctx context.Context, shards []string) error {
	if c.Namespace == "" {
		return nil
	}
	for _, shard := range shards {
		for member := range strings.SplitSeq(shard[strings.Index(shard, "/")+1:], ",") {
			if _, err := c.resolve(ctx, member); err != nil {
				return fmt.Errorf("the shard %s: %w", shard, err)
			}
		}
	}
	return nil
}
