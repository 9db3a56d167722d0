// Package storetest starts real stores on loopback, in each topology, as unformed as new pods are.
package storetest

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/images/socialnetwork/internal/storeadmin"
)

// Topology says which stores to start. The zero Topology is one standalone server of each kind.
type Topology struct {
	NoMongo  bool
	Shards   int
	Cluster  bool
	Replicas int
}

// Stores is a set of running stores, which are killed when the test ends.
type Stores struct {
	// Env holds the variables of the ConfigMap "stores".
	Env    map[string]string
	Config storeadmin.Stores
	// Redis has the cluster's nodes, or the primary and then its replicas.
	Redis, Mongo []*apptest.Store
	Memcached    *apptest.Store

	// headless stands in for the DNS records of headless Services.
	headless map[string][]string
}

// Start returns as soon as the processes exist, which is before they listen.
func Start(t testing.TB, topology Topology) *Stores {
	t.Helper()
	s := &Stores{Env: map[string]string{}, Memcached: apptest.Memcached(t), headless: map[string][]string{}}
	mongo := "unused:27017"
	if !topology.NoMongo {
		mongo = s.startMongo(t, topology.Shards)
	}
	for name, value := range apptest.StoreEnv(mongo, s.startRedis(t, topology), s.Memcached.Address) {
		if topology.Cluster {
			value = strings.Replace(value, "redis://", "redis-cluster://", 1)
		}
		s.Env[name] = value
	}

	var err error
	if s.Config, err = storeadmin.FromEnv(func(name string) string { return s.Env[name] }); err != nil {
		t.Fatal(err)
	}
	if topology.NoMongo {
		s.Config.Collections = nil
	}
	s.Config.Resolver = func(_ context.Context, hostPort string) ([]string, error) {
		if addresses, ok := s.headless[hostPort]; ok {
			return addresses, nil
		}
		return []string{hostPort}, nil
	}
	return s
}

func (s *Stores) startMongo(t testing.TB, shards int) (address string) {
	if shards == 0 {
		s.Mongo = append(s.Mongo, apptest.Mongod(t))
		return s.Mongo[0].Address
	}
	s.Mongo = append(s.Mongo, apptest.Mongod(t, "--configsvr", "--replSet", "configuration"))
	s.Env["MONGODB_CONFIG_SERVER"] = "configuration/" + s.Mongo[0].Address
	var sets []string
	for i := range shards {
		name := fmt.Sprint("shard-", i)
		shard := apptest.Mongod(t, "--shardsvr", "--replSet", name)
		s.Mongo, sets = append(s.Mongo, shard), append(sets, name+"/"+shard.Address)
	}
	s.Env["MONGODB_SHARDS"] = strings.Join(sets, ",")
	router := apptest.Mongos(t, s.Env["MONGODB_CONFIG_SERVER"])
	s.Mongo = append(s.Mongo, router)
	return router.Address
}

func (s *Stores) startRedis(t testing.TB, topology Topology) (address string) {
	add := func(name string, args ...string) {
		// Bitnami's chart disables these two, so nothing may depend on them.
		server := apptest.Redis(t, append(args, "--rename-command", "FLUSHALL", "", "--rename-command", "FLUSHDB", "")...)
		s.Redis = append(s.Redis, server)
		name = net.JoinHostPort(name, "6379")
		s.headless[name] = append(s.headless[name], server.Address)
	}
	if topology.Cluster {
		for range 6 {
			add("redis-cluster", "--cluster-enabled", "yes", "--cluster-port", apptest.FreePort(t))
		}
		s.Env["REDIS_CLUSTERS"] = "redis-cluster:6379"
		return s.Redis[0].Address
	}
	add("redis")
	for range topology.Replicas {
		add("redis-replicas")
		s.Env["HOME_TIMELINE_REDIS_REPLICAS"] = "redis-replicas:6379"
		s.Env["REDIS_REPLICA_COUNT"] = strconv.Itoa(topology.Replicas)
	}
	return s.Redis[0].Address
}

// Replace swaps every process for an empty one, as a reset does.
func (s *Stores) Replace() {
	all := append(append([]*apptest.Store{s.Memcached}, s.Redis...), s.Mongo...)
	for _, store := range all {
		store.Kill()
	}
	for _, store := range all {
		store.Restart()
	}
}

// Form forms the stores, or fails the test.
func (s *Stores) Form(t testing.TB) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	start := time.Now()
	if err := s.Config.Form(ctx); err != nil {
		t.Fatal(err)
	}
	t.Logf("formed in %.1f s", time.Since(start).Seconds())
}
