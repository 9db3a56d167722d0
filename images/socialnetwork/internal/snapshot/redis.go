package snapshot

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"

	"kneepoint/images/socialnetwork/internal/storeadmin"
)

const scanCount = 200

// redisRecord is a key with its value as DUMP gives it. The application lets no key expire.
type redisRecord struct {
	Key  []byte `bson:"key"`
	Dump []byte `bson:"dump"`
}

func entryOf(store storeadmin.Redis) string {
	return fmt.Sprintf("keys-%s-%d", store.Host, store.Database)
}

func saveRedis(ctx context.Context, stores storeadmin.Stores, store storeadmin.Redis, archive *zip.Writer) (entrySize, error) {
	seen := map[string]bool{} // SCAN may return a key twice.
	size, err := writeEntry(archive, entryOf(store), func(emit func(bson.Raw) error) error {
		return scanPrimaries(ctx, stores, store, func(pipeline redis.Pipeliner, keys []string) error {
			dumps := map[string]*redis.StringCmd{}
			for _, key := range keys {
				if !seen[key] {
					seen[key], dumps[key] = true, pipeline.Dump(ctx, key)
				}
			}
			if _, err := pipeline.Exec(ctx); err != nil {
				return fmt.Errorf("dumping its keys: %w", err)
			}
			for key, dump := range dumps {
				record, _ := bson.Marshal(redisRecord{[]byte(key), []byte(dump.Val())}) // Bytes always encode.
				if err := emit(record); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return size, err
	}
	return size, checkKeys(ctx, stores, store, size.records)
}

func restoreRedis(ctx context.Context, stores storeadmin.Stores, store storeadmin.Redis, archive fs.FS) error {
	// Key by key, as Bitnami's chart disables FLUSHALL and a cluster refuses keys of mixed slots.
	if err := scanPrimaries(ctx, stores, store, func(pipeline redis.Pipeliner, keys []string) error {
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
	keys, err := readEntry(archive, entryOf(store), func(batch []bson.Raw) error {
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
	})
	if err != nil {
		return fmt.Errorf("restoring its keys: %w", err)
	}
	if err := stores.AwaitReplicas(ctx, store); err != nil {
		return err
	}
	return checkKeys(ctx, stores, store, keys)
}

// scanPrimaries passes every key of a store to visit, a page at a time, with a pipeline to the page's server.
func scanPrimaries(ctx context.Context, stores storeadmin.Stores, store storeadmin.Redis, visit func(redis.Pipeliner, []string) error) error {
	servers, err := stores.Servers(ctx, store)
	if err != nil {
		return err
	}
	for _, server := range servers {
		if server.Role != storeadmin.Primary {
			continue
		}
		client := store.ClientAt(server.Address)
		defer func() { _ = client.Close() }()
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			var keys []string
			if keys, cursor, err = client.Scan(ctx, cursor, "", scanCount).Result(); err == nil {
				err = visit(client.Pipeline(), keys)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func checkKeys(ctx context.Context, stores storeadmin.Stores, store storeadmin.Redis, want int64) error {
	servers, err := stores.Servers(ctx, store)
	if err != nil {
		return err
	}
	var got int64
	for _, server := range servers {
		if server.Role == storeadmin.Primary {
			got += server.Keys
		}
	}
	if got != want {
		return fmt.Errorf("it has %d keys, and the snapshot %d: is something still writing?", got, want)
	}
	return nil
}
