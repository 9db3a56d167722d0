package stores

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"kneepoint/images/socialnetwork/internal/stores/inventory"
)

// readCommands are the ways to read a range of a sorted set, which is all that the application reads.
var readCommands = []string{"zrange", "zrevrange", "zrangebyscore", "zrevrangebyscore"}

// Inspect counts the documents on each shard, and the keys and reads of each Redis server.
func (c Config) Inspect(ctx context.Context) (inventory.Inventory, error) {
	var found inventory.Inventory
	for _, collection := range c.Collections {
		if err := c.WithCollection(ctx, collection, func(handle *mongo.Collection) error {
			counted, err := countDocuments(ctx, handle)
			found.Collections = append(found.Collections, counted)
			return err
		}); err != nil {
			return inventory.Inventory{}, err
		}
	}
	for _, store := range c.Redis {
		servers, err := c.InspectRedis(ctx, store)
		if err != nil {
			return inventory.Inventory{}, fmt.Errorf("%s: %w", store, err)
		}
		found.Redis = append(found.Redis, servers...)
	}
	return found, nil
}

func countDocuments(ctx context.Context, handle *mongo.Collection) (inventory.Collection, error) {
	counted := inventory.Collection{Name: handle.Name()}
	role, err := roleOf(ctx, handle.Database().Client())
	if err != nil {
		return counted, err
	}
	if !role.isRouter() {
		counted.Documents, err = handle.EstimatedDocumentCount(ctx)
		return counted, err
	}
	cursor, err := handle.Aggregate(ctx, bson.A{bson.M{"$collStats": bson.M{"count": bson.M{}}}})
	if err != nil {
		return counted, err
	}
	var parts []struct {
		Shard string `bson:"shard"`
		Count int64  `bson:"count"`
	}
	if err := cursor.All(ctx, &parts); err != nil {
		return counted, err
	}
	counted.Shards = map[string]int64{}
	for _, part := range parts {
		counted.Shards[part.Shard] = part.Count
		counted.Documents += part.Count
	}
	return counted, nil
}

// InspectRedis counts the keys and reads of each server of one store.
func (c Config) InspectRedis(ctx context.Context, store Redis) ([]inventory.RedisServer, error) {
	servers, err := c.Servers(ctx, store)
	if err != nil {
		return nil, err
	}
	var found []inventory.RedisServer
	for _, server := range servers {
		counted := inventory.RedisServer{Store: store.Host, Address: server.Address, Role: inventory.Replica}
		if server.Primary {
			counted.Role = inventory.Primary
		}
		client := store.ClientAt(server.Address)
		counted.Keys, err = client.DBSize(ctx).Result()
		_ = client.Close()
		if err != nil {
			return nil, fmt.Errorf("counting the keys at %s: %w", server.Address, err)
		}
		if counted.Reads, err = store.countReads(ctx, server.Address); err != nil {
			return nil, err
		}
		found = append(found, counted)
	}
	return found, nil
}

func (r Redis) countReads(ctx context.Context, address string) (int64, error) {
	stats, err := r.info(ctx, address, "INFO", "commandstats")
	if err != nil {
		return 0, err
	}
	var reads int64
	for _, command := range readCommands {
		// A command that was never called has no line.
		if line, ok := stats["cmdstat_"+command]; ok {
			var calls int64
			if _, err := fmt.Sscanf(line, "calls=%d", &calls); err != nil {
				return 0, fmt.Errorf("INFO commandstats at %s has %q: %w", address, line, err)
			}
			reads += calls
		}
	}
	return reads, nil
}
