package stores

import (
	"context"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const redisTimeout = 30 * time.Second

var replicaEndpoint = regexp.MustCompile(`^ip=([^,]+),port=(\d+)`)

// The client would log each refused connection, and those are expected while pods start.
func init() { logging.Disable() }

// String names the store in messages.
func (r Redis) String() string {
	if r.Cluster {
		return "Redis cluster " + r.Host
	}
	return "Redis " + r.Host
}

// Client returns a client that sends each command to its key's primary. The caller closes it.
func (r Redis) Client() redis.UniversalClient {
	if !r.Cluster {
		return r.ClientAt(r.Host)
	}
	return redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: []string{r.Host}, Username: r.username, Password: r.password, Protocol: 2, DisableIdentity: true,
		DialTimeout: dialTimeout, ReadTimeout: redisTimeout, ContextTimeoutEnabled: true,
	})
}

// ClientAt returns a client of one of the store's servers. The caller closes it.
func (r Redis) ClientAt(address string) *redis.Client {
	return redis.NewClient(&redis.Options{
		Addr: address, Username: r.username, Password: r.password, DB: r.database, Protocol: 2, DisableIdentity: true,
		DialTimeout: dialTimeout, DialerRetries: 1, MaxRetries: -1, ReadTimeout: redisTimeout, ContextTimeoutEnabled: true,
	})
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

func (i redisInfo) number(name string) int64 {
	n, _ := strconv.ParseInt(i[name], 10, 64)
	return n
}

// RedisServer is one process of a Redis store.
type RedisServer struct {
	Address     string
	Primary     bool
	replication redisInfo
}

// Servers returns a store's primaries and replicas as they are now.
func (c Config) Servers(ctx context.Context, store Redis) ([]RedisServer, error) {
	addresses, err := c.redisAddresses(ctx, store)
	if err != nil {
		return nil, err
	}
	var servers []RedisServer
	for _, address := range addresses {
		info, err := store.info(ctx, address, "INFO", "replication")
		if err != nil {
			return nil, err
		}
		// A name for the replicas may list their primary too.
		if len(servers) > 0 && !store.Cluster && info["role"] == "master" && info["master_replid"] == servers[0].replication["master_replid"] {
			continue
		}
		servers = append(servers, RedisServer{address, info["role"] == "master", info})
	}
	return servers, nil
}

// redisAddresses lists a cluster's nodes, or a primary and then its replicas.
func (c Config) redisAddresses(ctx context.Context, store Redis) ([]string, error) {
	addresses := []string{store.Host}
	switch {
	case store.Cluster:
		return store.clusterAddresses(ctx, store.Host)
	case store.Replicas == "":
		return addresses, nil
	case !c.FormThemselves:
		replicas, err := c.resolve(ctx, store.Replicas)
		return append(addresses, replicas...), err
	}
	// A chart's Service hides the replicas behind one address, but their primary knows them.
	info, err := store.info(ctx, store.Host, "INFO", "replication")
	for i := range info.number("connected_slaves") {
		if match := replicaEndpoint.FindStringSubmatch(info[fmt.Sprint("slave", i)]); match != nil {
			addresses = append(addresses, net.JoinHostPort(match[1], match[2]))
		}
	}
	return addresses, err
}

func (c Config) formRedis(ctx context.Context) error {
	if err := each(c.Clusters, func(host string) error {
		return until(ctx, "Redis cluster "+host, func(ctx context.Context) error { return c.formCluster(ctx, host) })
	}); err != nil {
		return err
	}
	return each(c.Redis, func(store Redis) error {
		return until(ctx, store.String(), func(ctx context.Context) error {
			if err := c.checkOwnRedis(ctx, store); err != nil {
				return err
			}
			servers, err := c.Servers(ctx, store)
			switch {
			case err != nil:
				return err
			case store.Cluster:
				return each(servers, func(s RedisServer) error { return store.checkClusterState(ctx, s.Address) })
			case !servers[0].Primary:
				return fmt.Errorf("%s is a replica, and takes no writes", store.Host)
			case store.Replicas != "":
				return c.linkReplicas(ctx, store, servers[0], servers[1:])
			}
			return nil
		})
	})
}

func (c Config) linkReplicas(ctx context.Context, store Redis, primary RedisServer, replicas []RedisServer) error {
	store.syncAtOnce(ctx, primary.Address)
	if err := each(replicas, func(replica RedisServer) error {
		if replica.Primary && !c.FormThemselves {
			host, port, _ := net.SplitHostPort(store.Host)
			if _, err := store.do(ctx, replica.Address, "REPLICAOF", host, port); err != nil {
				return err
			}
		}
		if !replica.follows(primary) {
			return fmt.Errorf("the replica %s is not in step with this primary", replica.Address)
		}
		return nil
	}); err != nil {
		return err
	}
	if len(replicas) < c.ReplicaCount {
		return fmt.Errorf("%s has %d of %d replicas", store.Replicas, len(replicas), c.ReplicaCount)
	}
	return nil
}

// syncAtOnce stops a primary from waiting five seconds for more replicas before it sends
// its data. It is only a saving, so a server that refuses CONFIG is no failure.
func (r Redis) syncAtOnce(ctx context.Context, address string) {
	_, _ = r.do(ctx, address, "CONFIG", "SET", "repl-diskless-sync-delay", "0")
}

// follows compares replication ids, which also tells a new primary from the one that it replaced.
func (s RedisServer) follows(primary RedisServer) bool {
	return primary.Primary && s.replication["master_link_status"] == "up" &&
		s.replication["master_replid"] == primary.replication["master_replid"]
}

// AwaitReplicas waits until every replica of a store has applied all that was written before the call.
func (c Config) AwaitReplicas(ctx context.Context, store Redis) error {
	written := map[string]int64{}
	return until(ctx, "the replicas of "+store.String(), func(ctx context.Context) error {
		servers, err := c.Servers(ctx, store)
		if err != nil {
			return err
		}
		for _, server := range servers {
			id := server.replication["master_replid"]
			if _, seen := written[id]; server.Primary && !seen {
				written[id] = server.replication.number("master_repl_offset")
			}
		}
		for _, server := range servers {
			if server.Primary {
				continue
			}
			offset, known := written[server.replication["master_replid"]]
			if !known || server.replication["master_link_status"] != "up" {
				return fmt.Errorf("%s has no link to a primary", server.Address)
			}
			if behind := offset - server.replication.number("slave_repl_offset"); behind > 0 {
				return fmt.Errorf("%s is %d bytes behind", server.Address, behind)
			}
		}
		return nil
	})
}
