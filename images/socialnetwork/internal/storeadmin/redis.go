package storeadmin

import (
	"context"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

var replicaEndpoint = regexp.MustCompile(`^ip=([^,]+),port=(\d+)`)

// A failed command is not repeated by the client, as the caller repeats its whole attempt.
var redisLimits = redis.UniversalOptions{DialTimeout: dialTimeout, ReadTimeout: 30 * time.Second, MaxRetries: -1}

// Client returns a client that sends each command to its key's primary. The caller closes it.
func (r Redis) Client() redis.UniversalClient {
	if !r.Cluster {
		return r.ClientAt(r.Host)
	}
	return redis.NewClusterClient(r.Options(r.Host, redisLimits).Cluster())
}

// ClientAt returns a client of one of the store's servers. The caller closes it.
func (r Redis) ClientAt(address string) *redis.Client {
	return redis.NewClient(r.Options(address, redisLimits).Simple())
}

// do sends one command to one server.
func (r Redis) do(ctx context.Context, address string, command ...any) (any, error) {
	client := r.ClientAt(address)
	defer func() { _ = client.Close() }()
	reply, err := client.Do(ctx, command...).Result()
	if err != nil {
		return nil, fmt.Errorf("%v at %s: %w", command[:min(2, len(command))], address, err)
	}
	return reply, nil
}

// redisInfo holds the name:value lines of INFO or CLUSTER INFO.
type redisInfo map[string]string

func (r Redis) info(ctx context.Context, address string, command ...any) (redisInfo, error) {
	reply, err := r.do(ctx, address, command...)
	if err != nil {
		return nil, err
	}
	info := redisInfo{}
	for line := range strings.Lines(fmt.Sprint(reply)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			info[name] = value
		}
	}
	return info, nil
}

// number reads the count that follows a prefix, as in "keys=7,expires=0". A count that is still 0 may have no line.
func (i redisInfo) number(name, prefix string) (n int64) {
	_, _ = fmt.Sscanf(i[name], prefix+"%d", &n)
	return n
}

// The roles of a Redis server.
const (
	Primary = "primary"
	Replica = "replica"
)

// RedisServer is one process of a Redis store.
type RedisServer struct {
	// Store is the host:port by which the application knows the server, its cluster or its primary.
	Store   string `json:"store"`
	Address string `json:"address"`
	Role    string `json:"role"`
	Keys    int64  `json:"keys"`
	// Reads counts the sorted-set reads that the process has served since it started.
	Reads int64 `json:"reads"`

	info redisInfo
}

// readCommands are the ways to read a range of a sorted set, which is all that the application reads.
var readCommands = []string{"zrange", "zrevrange", "zrangebyscore", "zrevrangebyscore"}

// Servers returns a store's primaries and replicas as they are now.
func (s Stores) Servers(ctx context.Context, store Redis) ([]RedisServer, error) {
	addresses, err := s.redisAddresses(ctx, store)
	if err != nil {
		return nil, err
	}
	var servers []RedisServer
	for _, address := range addresses {
		info, err := store.info(ctx, address, "INFO", "all")
		if err != nil {
			return nil, err
		}
		if info["loading"] == "1" {
			return nil, fmt.Errorf("%s is still loading its data", address)
		}
		server := RedisServer{Store: store.Host, Address: address, Role: Replica, info: info}
		if info["role"] == "master" {
			server.Role = Primary
		}
		// A name for the replicas may list their primary too.
		if len(servers) > 0 && !store.Cluster && server.Role == Primary && server.history() == servers[0].history() {
			continue
		}
		server.Keys = info.number(fmt.Sprint("db", store.Database), "keys=")
		for _, command := range readCommands {
			server.Reads += info.number("cmdstat_"+command, "calls=")
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// history is the replication id, which a primary shares with its replicas and not with the primary that it replaced.
func (r RedisServer) history() string { return r.info["master_replid"] }

func (r RedisServer) linked() bool { return r.info["master_link_status"] == "up" }

// redisAddresses lists a cluster's nodes, or a primary and then its replicas.
func (s Stores) redisAddresses(ctx context.Context, store Redis) ([]string, error) {
	addresses := []string{store.Host}
	switch {
	case store.Cluster:
		return store.clusterAddresses(ctx, store.Host)
	case store.Replicas == "":
		return addresses, nil
	case !s.FormThemselves:
		replicas, err := s.resolve(ctx, store.Replicas)
		return append(addresses, replicas...), err
	}
	// A chart's Service hides the replicas behind one address, but their primary knows them.
	info, err := store.info(ctx, store.Host, "INFO", "replication")
	for i := range info.number("connected_slaves", "") {
		if match := replicaEndpoint.FindStringSubmatch(info[fmt.Sprint("slave", i)]); match != nil {
			addresses = append(addresses, net.JoinHostPort(match[1], match[2]))
		}
	}
	return addresses, err
}

func (s Stores) formRedis(ctx context.Context) error {
	if err := each(s.Clusters, func(host string) error {
		return until(ctx, "Redis cluster "+host, func(ctx context.Context) error { return s.formCluster(ctx, host) })
	}); err != nil {
		return err
	}
	return each(s.Redis, func(store Redis) error {
		return until(ctx, store.String(), func(ctx context.Context) error {
			if err := s.checkOwnRedis(ctx, store); err != nil {
				return err
			}
			if err := s.checkListening(ctx, store.Host); err != nil {
				return err
			}
			servers, err := s.Servers(ctx, store)
			switch {
			case err != nil:
				return err
			case store.Cluster:
				return each(servers, func(r RedisServer) error { return store.checkClusterState(ctx, r.Address) })
			case servers[0].Role != Primary:
				return fmt.Errorf("%s is a replica, and takes no writes", store.Host)
			case store.Replicas != "":
				return s.linkReplicas(ctx, store, servers[0], servers[1:])
			}
			return nil
		})
	})
}

func (s Stores) linkReplicas(ctx context.Context, store Redis, primary RedisServer, replicas []RedisServer) error {
	store.syncAtOnce(ctx, primary.Address)
	if err := each(replicas, func(replica RedisServer) error {
		if replica.Role == Primary && !s.FormThemselves {
			host, port, _ := net.SplitHostPort(store.Host)
			if _, err := store.do(ctx, replica.Address, "REPLICAOF", host, port); err != nil {
				return err
			}
		}
		if !replica.linked() || replica.history() != primary.history() {
			return fmt.Errorf("the replica %s is not in step with this primary", replica.Address)
		}
		return nil
	}); err != nil {
		return err
	}
	if len(replicas) < s.ReplicaCount {
		return fmt.Errorf("%s has %d of %d replicas", store.Replicas, len(replicas), s.ReplicaCount)
	}
	return nil
}

// syncAtOnce stops a primary from waiting five seconds for more replicas before it sends
// its data. It is only a saving, so a server that refuses CONFIG is no failure.
func (r Redis) syncAtOnce(ctx context.Context, address string) {
	_, _ = r.do(ctx, address, "CONFIG", "SET", "repl-diskless-sync-delay", "0")
}

// AwaitReplicas waits until every replica of a store has applied all that was written before the call.
func (s Stores) AwaitReplicas(ctx context.Context, store Redis) error {
	written := map[string]int64{}
	return until(ctx, "the replicas of "+store.String(), func(ctx context.Context) error {
		servers, err := s.Servers(ctx, store)
		if err != nil {
			return err
		}
		for _, server := range servers {
			if _, seen := written[server.history()]; server.Role == Primary && !seen {
				written[server.history()] = server.info.number("master_repl_offset", "")
			}
		}
		for _, server := range servers {
			if server.Role == Primary {
				continue
			}
			offset, known := written[server.history()]
			if !known || !server.linked() {
				return fmt.Errorf("%s has no link to a primary", server.Address)
			}
			if behind := offset - server.info.number("slave_repl_offset", ""); behind > 0 {
				return fmt.Errorf("%s is %d bytes behind", server.Address, behind)
			}
		}
		return nil
	})
}
