// Package storeadmin is the keeper's side of a run's MongoDB, Redis and Memcached servers: it finds, forms and
// inspects all of them. The services' own clients are in package store.
package storeadmin

import (
	"errors"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/mediafrontend"
	"kneepoint/images/socialnetwork/internal/service"
	"kneepoint/images/socialnetwork/internal/store"
)

// Stores lists a run's stores.
type Stores struct {
	Collections []Collection
	// Redis has one entry for each distinct server or cluster, however many services share it.
	Redis     []Redis
	Memcached []string

	// ConfigServer and Shards are set when MongoDB is sharded.
	ConfigServer ReplicaSet
	Shards       []ReplicaSet
	// Clusters has, for each Redis cluster, a name that resolves to all of its nodes, or to any if it forms itself.
	Clusters     []string
	ClusterSize  int
	ReplicaCount int
	// FormThemselves is set when the stores' own scripts make the replica sets and clusters.
	FormThemselves bool

	// Namespace, if set, is the only one whose stores may be touched.
	Namespace string
	dns       dns
	// Resolver, in a test, stands in for DNS: it turns a host:port into the ip:port of every server behind it.
	Resolver store.Resolver
}

// Collection is a MongoDB collection, in a database of the same name.
type Collection struct {
	Name     string
	ShardKey string
	// URI may hold a password, so messages show Host.
	URI, Host string
}

// ReplicaSet is a MongoDB replica set of one member.
type ReplicaSet struct{ Name, Host string }

// Redis is a server with any replicas, or a cluster.
type Redis struct{ config.Redis }

var schemas = map[string]store.Schema{
	"user": service.UserSchema, "social-graph": service.SocialGraphSchema, "post-storage": service.PostSchema,
	"user-timeline": service.UserTimelineSchema, "url-shorten": service.URLSchema, "media": mediafrontend.Schema,
}

// FromEnv reads the variables of the ConfigMap "stores", and reports every problem at once.
// Every store is required, as one that was left out would silently keep its data from one trial to the next.
func FromEnv(getenv func(string) string) (Stores, error) {
	env := config.NewEnv(getenv)
	s := Stores{
		Namespace: env.Get("STORES_NAMESPACE"), dns: net.DefaultResolver,
		Clusters:     config.Read(env, "REDIS_CLUSTERS", "", "a list of host:port", parseHosts),
		Shards:       config.Read(env, "MONGODB_SHARDS", "", "a list of replicaset/host:port", parseReplicaSets),
		ClusterSize:  env.Count("REDIS_CLUSTER_SIZE", "6", 2),
		ReplicaCount: env.Count("REDIS_REPLICA_COUNT", "0", 0),
		FormThemselves: config.Read(env, "STORES_FORM_THEMSELVES", "false", "true or false", func(text string) (bool, bool) {
			value, err := strconv.ParseBool(text)
			return value, err == nil
		}),
	}
	for _, owner := range config.MongoOwners {
		variable := config.Variable(owner, "MONGODB_URI")
		if uri, err := url.Parse(env.Get(variable)); err != nil || uri.Scheme != "mongodb" || !config.IsHostPort(uri.Host) {
			env.Accept(variable, errors.New("it must be like mongodb://host:27017"))
		} else {
			s.Collections = append(s.Collections, Collection{schemas[owner].Name, schemas[owner].Key[0], env.Get(variable), uri.Host})
		}
	}
	for _, owner := range config.RedisOwners {
		own := env.Redis(owner)
		if i := slices.IndexFunc(s.Redis, func(r Redis) bool { return r.Host == own.Host && r.Database == own.Database }); i < 0 {
			s.Redis = append(s.Redis, Redis{own})
		} else if own.Replicas != "" {
			s.Redis[i].Replicas = own.Replicas
		}
	}
	for _, owner := range config.MemcachedOwners {
		variable := config.Variable(owner, "MEMCACHED_ADDR")
		env.Required(variable, "a list of host:port")
		s.Memcached = slices.Compact(append(s.Memcached, config.Read(env, variable, "", "a list of host:port", parseHosts)...))
	}
	if sets := config.Read(env, "MONGODB_CONFIG_SERVER", "", "replicaset/host:port", parseReplicaSets); len(sets) > 0 {
		s.ConfigServer = sets[0]
	}
	if !s.FormThemselves && (s.ConfigServer == ReplicaSet{}) != (len(s.Shards) == 0) {
		env.Accept("MONGODB_CONFIG_SERVER and MONGODB_SHARDS", errors.New("set both or neither"))
	}
	if s.ClusterSize%2 != 0 {
		env.Accept("REDIS_CLUSTER_SIZE", errors.New("it must be even, as each primary has one replica"))
	}
	return s, env.Err()
}

func items(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func parseHosts(list string) ([]string, bool) {
	return items(list), !slices.ContainsFunc(items(list), func(host string) bool { return !config.IsHostPort(host) })
}

func parseReplicaSets(list string) (sets []ReplicaSet, ok bool) {
	for _, item := range items(list) {
		name, host, _ := strings.Cut(item, "/")
		sets = append(sets, ReplicaSet{name, host})
	}
	return sets, !slices.ContainsFunc(sets, func(set ReplicaSet) bool { return set.Name == "" || !config.IsHostPort(set.Host) })
}
