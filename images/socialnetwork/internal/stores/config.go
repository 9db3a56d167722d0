// Package stores finds, forms and inspects a run's MongoDB, Redis and Memcached servers.
package stores

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

const defaultClusterSize = 6

// Config lists a run's stores. The zero Config is an application without any.
type Config struct {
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
	// Resolver turns a host:port into the ip:port of every server behind it. Nil means DNS.
	Resolver func(ctx context.Context, hostPort string) ([]string, error)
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

// Redis is a server or a cluster, and the keyspaces that it holds.
type Redis struct {
	Keyspaces []string
	Host      string
	Cluster   bool
	// Replicas, if set, is a name that resolves to the server's read replicas.
	Replicas string

	username, password string
	database           int
}

var (
	collections = []struct{ variable, name, shardKey string }{
		{"USER_MONGODB_URI", "user", "user_id"},
		{"SOCIAL_GRAPH_MONGODB_URI", "social-graph", "user_id"},
		{"POST_STORAGE_MONGODB_URI", "post", "post_id"},
		{"USER_TIMELINE_MONGODB_URI", "user-timeline", "user_id"},
		{"URL_SHORTEN_MONGODB_URI", "url-shorten", "shortened_url"},
		{"MEDIA_MONGODB_URI", "media", "media_id"},
	}
	keyspaces = []struct{ prefix, name string }{
		{"HOME_TIMELINE", "home-timeline"},
		{"USER_TIMELINE", "user-timeline"},
		{"SOCIAL_GRAPH", "social-graph"},
	}
	caches = []string{"USER_MEMCACHED_ADDR", "POST_STORAGE_MEMCACHED_ADDR"}
)

// FromEnv reads the variables of the ConfigMap "stores", and reports every problem at once.
func FromEnv(getenv func(string) string) (Config, error) {
	env := &environment{getenv: getenv}
	c := Config{
		Namespace:    env.get("STORES_NAMESPACE"),
		Clusters:     env.hosts("REDIS_CLUSTERS"),
		Shards:       env.replicaSets("MONGODB_SHARDS"),
		ClusterSize:  env.count("REDIS_CLUSTER_SIZE", defaultClusterSize),
		ReplicaCount: env.count("REDIS_REPLICA_COUNT", 0),
	}
	for _, known := range collections {
		if uri := env.required(known.variable); uri != "" {
			c.Collections = append(c.Collections, Collection{known.name, known.shardKey, uri, env.mongoHost(known.variable)})
		}
	}
	for _, known := range keyspaces {
		if env.required(known.prefix+"_REDIS_URL") != "" {
			c.addRedis(known.name, env.redis(known.prefix))
		}
	}
	for _, variable := range caches {
		if env.required(variable) != "" {
			c.Memcached = append(c.Memcached, env.hosts(variable)...)
		}
	}
	c.Memcached = slices.Compact(c.Memcached)
	if sets := env.replicaSets("MONGODB_CONFIG_SERVER"); len(sets) > 0 {
		c.ConfigServer = sets[0]
	}
	if value := env.get("STORES_FORM_THEMSELVES"); value != "" {
		var err error
		if c.FormThemselves, err = strconv.ParseBool(value); err != nil {
			env.reject("STORES_FORM_THEMSELVES", "%q is neither true nor false", value)
		}
	}

	// A store that was left out would silently keep its data from one trial to the next.
	if !c.Empty() && len(env.missing) > 0 {
		env.reject(strings.Join(env.missing, ", "), "not set, though other stores are")
	}
	if !c.FormThemselves && (c.ConfigServer == ReplicaSet{}) != (len(c.Shards) == 0) {
		env.reject("MONGODB_CONFIG_SERVER and MONGODB_SHARDS", "set both or neither")
	}
	if c.ClusterSize < 2 || c.ClusterSize%2 != 0 {
		env.reject("REDIS_CLUSTER_SIZE", "%d is not an even number from 2, and each primary has one replica", c.ClusterSize)
	}
	return c, errors.Join(env.problems...)
}

// Empty reports whether the application has no stores.
func (c Config) Empty() bool { return len(c.Collections)+len(c.Redis)+len(c.Memcached) == 0 }

func (c *Config) addRedis(keyspace string, store Redis) {
	i := slices.IndexFunc(c.Redis, func(r Redis) bool { return r.Host == store.Host && r.database == store.database })
	if i < 0 {
		i, c.Redis = len(c.Redis), append(c.Redis, store)
	}
	c.Redis[i].Keyspaces = append(c.Redis[i].Keyspaces, keyspace)
	if store.Replicas != "" {
		c.Redis[i].Replicas = store.Replicas
	}
}

// environment reads variables and gathers what is wrong with them.
type environment struct {
	getenv   func(string) string
	missing  []string
	problems []error
}

func (e *environment) get(variable string) string { return strings.TrimSpace(e.getenv(variable)) }

func (e *environment) reject(variable, format string, args ...any) {
	e.problems = append(e.problems, fmt.Errorf("%s: %s", variable, fmt.Sprintf(format, args...)))
}

func (e *environment) required(variable string) string {
	if e.get(variable) == "" {
		e.missing = append(e.missing, variable)
	}
	return e.get(variable)
}

func (e *environment) list(variable string) []string {
	return strings.Fields(strings.ReplaceAll(e.get(variable), ",", " "))
}

func (e *environment) count(variable string, unset int) int {
	if e.get(variable) == "" {
		return unset
	}
	n, err := strconv.Atoi(e.get(variable))
	if err != nil || n < 0 {
		e.reject(variable, "%q is not a count", e.get(variable))
		return unset
	}
	return n
}

func isHostPort(text string) bool {
	host, port, err := net.SplitHostPort(text)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil && host != "" && !strings.ContainsAny(host, "/,")
}

func (e *environment) hosts(variable string) []string {
	hosts := e.list(variable)
	for _, host := range hosts {
		if !isHostPort(host) {
			e.reject(variable, "%q is not like host:port", host)
		}
	}
	return hosts
}

func (e *environment) replicaSets(variable string) []ReplicaSet {
	var sets []ReplicaSet
	for _, item := range e.list(variable) {
		name, host, _ := strings.Cut(item, "/")
		if name == "" || !isHostPort(host) {
			e.reject(variable, "%q is not like replicaset/host:port", item)
		}
		sets = append(sets, ReplicaSet{name, host})
	}
	return sets
}

func (e *environment) mongoHost(variable string) string {
	uri, err := url.Parse(e.get(variable))
	if err != nil || uri.Scheme != "mongodb" || !isHostPort(uri.Host) {
		e.reject(variable, "not like mongodb://host:27017")
		return ""
	}
	return uri.Host
}

func (e *environment) redis(prefix string) Redis {
	var store Redis
	if hosts := e.hosts(prefix + "_REDIS_REPLICAS"); len(hosts) > 0 {
		store.Replicas = hosts[0]
	}
	address := e.get(prefix + "_REDIS_URL")
	if rest, ok := strings.CutPrefix(address, "redis-cluster://"); ok {
		address, store.Cluster = "redis://"+rest, true
	}
	options, err := redis.ParseURL(address)
	if err != nil || !strings.HasPrefix(address, "redis://") || address == "redis://" {
		e.reject(prefix+"_REDIS_URL", "not like redis://host:6379 or redis-cluster://host:6379")
		return store
	}
	store.Host, store.username, store.password, store.database = options.Addr, options.Username, options.Password, options.DB
	return store
}
