package snapshot

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"

	"kneepoint/images/socialnetwork/internal/stores"
	"kneepoint/images/socialnetwork/internal/stores/inventory"
)

const scanCount = 200

// redisRecord is a key with its value as DUMP gives it. The application lets no key expire.
type redisRecord struct {
	Key  []byte `bson:"key"`
	Dump []byte `bson:"dump"`
}

func saveRedis(ctx context.Context, config stores.Config, store stores.Redis, folder string) (savedRedis, error) {
	seen := map[string]bool{} // SCAN may return a key twice.
	file, err := writeDataFile(folder, "redis-"+store.Keyspaces[0]+".bson", func(emit func(bson.Raw) error) error {
		return scanPrimaries(ctx, config, store, func(primary *redis.Client, keys []string) error {
			pipeline := primary.Pipeline()
			dumps := make([]*redis.StringCmd, len(keys))
			for i, key := range keys {
				dumps[i] = pipeline.Dump(ctx, key)
			}
			if _, err := pipeline.Exec(ctx); err != nil {
				return fmt.Errorf("dumping its keys: %w", err)
			}
			for i, key := range keys {
				if seen[key] {
					continue
				}
				seen[key] = true
				record, err := bson.Marshal(redisRecord{[]byte(key), []byte(dumps[i].Val())})
				if err == nil {
					err = emit(record)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return savedRedis{}, err
	}
	return savedRedis{store.Keyspaces, file}, checkKeys(ctx, config, store, file.Records)
}

func restoreRedis(ctx context.Context, config stores.Config, store stores.Redis, files []dataFile, folder string) error {
	// Key by key, as Bitnami's chart disables FLUSHALL and a cluster refuses keys of mixed slots.
	if err := scanPrimaries(ctx, config, store, func(primary *redis.Client, keys []string) error {
		pipeline := primary.Pipeline()
		for _, key := range keys {
			pipeline.Unlink(ctx, key)
		}
		_, err := pipeline.Exec(ctx)
		return err
	}); err != nil {
		return fmt.Errorf("emptying it: %w", err)
	}

	client := store.Client()
	defer func() { _ = client.Close() }()
	var want int64
	for _, file := range files {
		want += file.Records
		if err := file.readBatches(folder, func(batch []bson.Raw) error { return restoreKeys(ctx, client, batch) }); err != nil {
			return fmt.Errorf("restoring %s: %w", file.File, err)
		}
	}
	if err := config.AwaitReplicas(ctx, store); err != nil {
		return err
	}
	return checkKeys(ctx, config, store, want)
}

func restoreKeys(ctx context.Context, client redis.UniversalClient, batch []bson.Raw) error {
	pipeline := client.Pipeline()
	for _, raw := range batch {
		var record redisRecord
		if err := bson.Unmarshal(raw, &record); err != nil {
			return err
		}
		pipeline.RestoreReplace(ctx, string(record.Key), 0, string(record.Dump))
	}
	_, err := pipeline.Exec(ctx)
	return err
}

// scanPrimaries passes every key of a store to visit, a page at a time.
func scanPrimaries(ctx context.Context, config stores.Config, store stores.Redis, visit func(*redis.Client, []string) error) error {
	servers, err := config.Servers(ctx, store)
	if err != nil {
		return err
	}
	for _, server := range servers {
		if !server.Primary {
			continue
		}
		client := store.ClientAt(server.Address)
		err := scan(ctx, client, visit)
		_ = client.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func scan(ctx context.Context, client *redis.Client, visit func(*redis.Client, []string) error) error {
	for cursor := uint64(0); ; {
		keys, next, err := client.Scan(ctx, cursor, "", scanCount).Result()
		if err == nil {
			err = visit(client, keys)
		}
		if err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

func checkKeys(ctx context.Context, config stores.Config, store stores.Redis, want int64) error {
	servers, err := config.InspectRedis(ctx, store)
	if err != nil {
		return err
	}
	var got int64
	for _, server := range servers {
		if server.Role == inventory.Primary {
			got += server.Keys
		}
	}
	if got != want {
		return fmt.Errorf("it has %d keys, and the snapshot %d: is something still writing, or do two keyspaces share key names?", got, want)
	}
	return nil
}
