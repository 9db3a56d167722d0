package config

import (
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// The owners of the stores, with whose names the stores' variables start.
var (
	MongoOwners     = []string{"user", "social-graph", "post-storage", "user-timeline", "url-shorten", "media"}
	RedisOwners     = []string{"home-timeline", "user-timeline", "social-graph"}
	MemcachedOwners = []string{"user", "post-storage"}
)

// The library would log every failed dial, as well as returning its error, and dials fail while pods start.
func init() { logging.Disable() }

// Redis is where a Redis store is.
type Redis struct {
	Host     string
	Database int
	Cluster  bool
	// Replicas, if set, is a host:port that resolves to the server's read replicas.
	Replicas string

	username, password string
}

// Redis reads an owner's REDIS_URL and REDIS_REPLICAS. A problem doesn't quote the URL, which may hold a password.
func (e *Env) Redis(owner string) (store Redis) {
	if replicas := Variable(owner, "REDIS_REPLICAS"); e.Get(replicas) != "" {
		store.Replicas = e.Address(replicas, "")
	}
	variable := Variable(owner, "REDIS_URL")
	scheme, rest, _ := strings.Cut(e.Get(variable), "://")
	store.Cluster = scheme == "redis-cluster"
	switch parsed, err := redis.ParseURL("redis://" + rest); {
	case err != nil || rest == "" || (scheme != "redis" && !store.Cluster):
		e.Accept(variable, errors.New("it must be like redis://host:6379 or redis-cluster://host:6379"))
	case store.Cluster && store.Replicas != "":
		e.Accept(variable, errors.New("a cluster cannot also have a list of read replicas"))
	default:
		store.Host, store.Database, store.username, store.password = parsed.Addr, parsed.DB, parsed.Username, parsed.Password
	}
	return store
}

// Options completes a client's limits with what it takes to reach the store's server at an address.
func (r Redis) Options(address string, limits redis.UniversalOptions) *redis.UniversalOptions {
	limits.Addrs, limits.Username, limits.Password, limits.DB = []string{address}, r.username, r.password, r.Database
	// RESP3 would look for push messages around every command.
	limits.Protocol, limits.DisableIdentity = 2, true
	limits.DialerRetries, limits.ContextTimeoutEnabled = 1, true
	return &limits
}

// String names the store in messages.
func (r Redis) String() string {
	if r.Cluster {
		return "Redis cluster " + r.Host
	}
	return "Redis " + r.Host
}
