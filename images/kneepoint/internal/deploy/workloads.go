package deploy

import (
	"fmt"
	"maps"
	"slices"

	"kneepoint/images/kneepoint/internal/spec"
)

const (
	frontend      = "nginx-thrift"
	gateway       = "gateway"
	keeper        = "keeper"
	redisReplicas = "home-timeline-redis-replicas"
)

var (
	services = []string{
		"compose-post-service", "home-timeline-service", "media-service", "post-storage-service",
		"social-graph-service", "text-service", "unique-id-service", "url-shorten-service",
		"user-mention-service", "user-service", "user-timeline-service",
	}
	databases = []string{"media", "post-storage", "social-graph", "url-shorten", "user", "user-timeline"}
	keyspaces = []string{"home-timeline", "social-graph", "user-timeline"}
	caches    = []string{"post-storage", "user"}
)

// workload is what is known of a Deployment or StatefulSet before it is rendered.
type workload struct {
	replicas int
	// fixed says why the replicas parameter can't change the count. It is empty if it can.
	fixed string
}

// workloads lists the measured workloads that the options give rise to, with their replica counts.
func workloads(o spec.Deployment) map[string]workload {
	if o.App == spec.AppCalibration {
		return map[string]workload{"calibration": {1, "its capacity is set by calibration-capacity"}}
	}
	all := map[string]workload{frontend: {replicas: o.Nodes}, "media-frontend": {replicas: 1}}
	for _, service := range services {
		all[service] = workload{replicas: o.Nodes}
	}
	maps.Copy(all, mongoDBWorkloads(o))
	maps.Copy(all, redisWorkloads(o))
	maps.Copy(all, memcachedWorkloads(o))
	for name, count := range o.Replicas {
		if known, ok := all[name]; ok && known.fixed == "" {
			all[name] = workload{replicas: count}
		}
	}
	return all
}

func mongoDBWorkloads(o spec.Deployment) map[string]workload {
	const followsNodes = "there is one config server, and a shard for each node"
	all := map[string]workload{}
	switch {
	case o.MongoDB != spec.MongoDBSharded:
		for _, database := range databases {
			all[database+"-mongodb"] = workload{1, "copies would each hold different data; use mongodb=sharded"}
		}
	case o.Stores == spec.StoresBitnami:
		all["mongodb-sharded-mongos"] = workload{replicas: o.Nodes}
		all["mongodb-sharded-configsvr"] = workload{1, followsNodes}
		for shard := range min(o.Nodes, maxCount) {
			all[fmt.Sprintf("mongodb-sharded-shard%d-data", shard)] = workload{1, followsNodes}
		}
	default:
		all["mongos"] = workload{replicas: o.Nodes}
		all["mongodb-config"] = workload{1, followsNodes}
		all["mongodb-shard"] = workload{o.Nodes, followsNodes}
	}
	return all
}

func redisWorkloads(o spec.Deployment) map[string]workload {
	all := map[string]workload{}
	if o.RedisClusters() > 0 {
		cluster := workload{6, "a cluster has 3 primaries and 3 replicas"}
		all["redis-cluster"] = cluster
		if o.RedisClusters() > 1 {
			all["user-timeline-redis-cluster"] = cluster
		}
		return all
	}
	single := workload{1, "copies would each hold different data; use redis=cluster, or redis=replicated with redis-replicas"}
	for _, keyspace := range keyspaces {
		all[keyspace+"-redis"] = single
	}
	if o.Redis == spec.RedisReplicated {
		all[redisReplicas] = workload{o.RedisReplicas, "use redis-replicas"}
		if o.Stores == spec.StoresBitnami {
			delete(all, "home-timeline-redis")
			all["home-timeline-redis-master"] = single
		}
	}
	return all
}

func memcachedWorkloads(o spec.Deployment) map[string]workload {
	all := map[string]workload{}
	for _, cache := range caches {
		servers := o.MemcachedCount
		if o.Memcached == spec.Standalone {
			servers = 1
		}
		all[cache+"-memcached"] = workload{replicas: servers}
		if o.Memcached == spec.MemcachedMcrouter {
			all[cache+"-mcrouter"] = workload{replicas: o.Nodes}
		}
	}
	return all
}

// memcachedServers names each server of a cache that is spread or behind mcrouter.
func memcachedServers(o spec.Deployment, cache string) []string {
	name := cache + "-memcached"
	var servers []string
	for ordinal := range workloads(o)[name].replicas {
		servers = append(servers, fmt.Sprintf("%s-%d.%s:11211", name, ordinal, name))
	}
	return servers
}

// shards lists MongoDB's shards as replica-set/host:port.
func shards(o spec.Deployment) []string {
	format := "mongodb-shard-%[1]d/mongodb-shard-%[1]d.mongodb-shard:27017"
	if o.Stores == spec.StoresBitnami {
		format = "mongodb-sharded-shard-%[1]d/mongodb-sharded-shard%[1]d-data-0.mongodb-sharded-headless:27017"
	}
	var shards []string
	for shard := range o.Nodes {
		shards = append(shards, fmt.Sprintf(format, shard))
	}
	return shards
}

func sortedKeys[K ~string, V any](m map[K]V) []K {
	return slices.Sorted(maps.Keys(m))
}
