package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"go.opentelemetry.io/otel/attribute"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/fault"
	"kneepoint/images/socialnetwork/internal/telemetry"
)

// Redis holds sorted sets of ids, on one server, a cluster, or a primary with read replicas.
// Every command has one key, so none crosses a cluster's slots.
type Redis struct {
	name, host string
	primary    redis.UniversalClient
	replicas   *fleet[*redis.Client] // nil if the primary serves reads
	attributes []attribute.KeyValue
}

// Entry is an id in a sorted set, which is ordered by time.
type Entry struct {
	Key       string
	ID        int64
	Timestamp int64
}

// NewRedis returns a client of a store. It connects when it is used.
func NewRedis(name string, at config.Redis, settings config.Settings) *Redis {
	limits := redis.UniversalOptions{
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		PoolSize:                 settings.StoreConnections, MaxActiveConns: settings.StoreConnections,
		ConnMaxLifetime: settings.ConnectionMaxAge, ConnMaxLifetimeJitter: settings.ConnectionMaxAge / 4,
		DialTimeout: dialTimeout,
		PoolTimeout: settings.RequestTimeout, ReadTimeout: settings.RequestTimeout, WriteTimeout: settings.RequestTimeout,
	}
	r := &Redis{name: "Redis " + name, host: at.Host, attributes: storeAttributes("redis", name+"-redis")}
	if at.Cluster {
		clusterOptions := at.Options(at.Host, limits).Cluster()
		clusterOptions.DisableRoutingPolicies = true
		r.primary = redis.NewClusterClient(clusterOptions)
	} else {
		r.primary = redis.NewClient(at.Options(at.Host, limits).Simple())
	}
	if at.Replicas != "" {
		r.replicas = &fleet[*redis.Client]{
			resolve: addressesOf(at.Replicas),
			open: func(address string) (*redis.Client, error) {
				return redis.NewClient(at.Options(address, limits).Simple()), nil
			},
			close: func(client *redis.Client) { _ = client.Close() },
		}
	}
	return r
}

// Prepare implements Store: a cluster is formed, and replicas have their primary's data.
func (r *Redis) Prepare(ctx context.Context) error {
	if cluster, ok := r.primary.(*redis.ClusterClient); ok {
		return probe(ctx, func(ctx context.Context) error { return checkCluster(ctx, cluster) })
	}
	if err := CheckListening(ctx, lookUp, r.host); err != nil {
		return err
	}
	err := probe(ctx, func(ctx context.Context) error { return r.primary.Ping(ctx).Err() })
	if err != nil || r.replicas == nil {
		return err
	}
	return r.replicas.prepare(ctx, func(ctx context.Context, replica *redis.Client) error {
		info, err := replica.Info(ctx, "replication").Result()
		if err == nil && !strings.Contains(info, "master_link_status:up") {
			return errors.New("not replicating from a primary yet")
		}
		return err
	})
}

func checkCluster(ctx context.Context, cluster *redis.ClusterClient) error {
	// ForEachMaster loads the slots afresh, and finds no primary while there are none.
	var formed atomic.Bool
	err := cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		info, err := node.ClusterInfo(ctx).Result()
		if err != nil {
			return err
		}
		if !strings.Contains(info, "cluster_state:ok") {
			return fmt.Errorf("%s: the cluster is not formed yet", node.Options().Addr)
		}
		formed.Store(true)
		return nil
	})
	if err == nil && !formed.Load() {
		return errors.New("the cluster is not formed yet")
	}
	return err
}

// Maintain implements Store.
func (r *Redis) Maintain(ctx context.Context) error {
	if r.replicas == nil {
		return nil
	}
	return r.replicas.refresh(ctx)
}

// Close implements Store.
func (r *Redis) Close() {
	_ = r.primary.Close()
	if r.replicas != nil {
		r.replicas.closeAll()
	}
}

// Newest returns the ids of ranks start to stop-1, newest first.
func (r *Redis) Newest(ctx context.Context, key string, start, stop int32) ([]int64, error) {
	return r.read(ctx, redis.ZRangeArgs{Key: key, Start: start, Stop: stop - 1, Rev: true})
}

// All returns every id, oldest first.
func (r *Redis) All(ctx context.Context, key string) ([]int64, error) {
	return r.read(ctx, redis.ZRangeArgs{Key: key, Start: 0, Stop: -1})
}

func (r *Redis) read(ctx context.Context, query redis.ZRangeArgs) (ids []int64, err error) {
	span := telemetry.StartClient(ctx, "redis_find_client", nil, r.attributes)
	defer func() { span.End(err) }()
	reader := r.primary
	if r.replicas != nil {
		reader = r.replicas.next()
	}
	members, err := reader.ZRangeArgs(ctx, query).Result()
	if err != nil {
		return nil, fault.Wrap(fault.Redis, r.name, err)
	}
	ids = make([]int64, len(members))
	for i, member := range members {
		if ids[i], err = strconv.ParseInt(member, 10, 64); err != nil {
			return nil, fault.New(fault.Redis, "%s: %s holds %q, which is not an id", r.name, query.Key, member)
		}
	}
	return ids, nil
}

// Add adds the entries that are new, in one round trip. Neighbours with the same key share a command.
func (r *Redis) Add(ctx context.Context, entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	return r.write(ctx, func(pipe redis.Pipeliner) {
		members := make([]redis.Z, len(entries))
		first := 0
		for i, entry := range entries {
			members[i] = redis.Z{Score: float64(entry.Timestamp), Member: entry.ID}
			if i+1 == len(entries) || entries[i+1].Key != entry.Key {
				pipe.ZAddNX(ctx, entry.Key, members[first:i+1]...)
				first = i + 1
			}
		}
	})
}

// Remove removes entries, in one round trip.
func (r *Redis) Remove(ctx context.Context, entries ...Entry) error {
	return r.write(ctx, func(pipe redis.Pipeliner) {
		for _, entry := range entries {
			pipe.ZRem(ctx, entry.Key, entry.ID)
		}
	})
}

func (r *Redis) write(ctx context.Context, queue func(redis.Pipeliner)) error {
	span := telemetry.StartClient(ctx, "redis_update_client", nil, r.attributes)
	pipe := r.primary.Pipeline()
	queue(pipe)
	_, err := pipe.Exec(ctx)
	err = fault.Wrap(fault.Redis, r.name, err)
	span.End(err)
	return err
}
