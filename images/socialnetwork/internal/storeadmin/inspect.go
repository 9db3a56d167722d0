package storeadmin

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// Inventory says where a run's data lies.
type Inventory struct {
	Collections []DocumentCount `json:"collections,omitempty"`
	Redis       []RedisServer   `json:"redis,omitempty"`
}

// DocumentCount counts the documents of one MongoDB collection.
type DocumentCount struct {
	Name      string `json:"name"`
	Documents int64  `json:"documents"`
	// Shards holds the documents on each shard, and is absent unless the collection is sharded.
	Shards map[string]int64 `json:"shards,omitempty"`
}

// Inspect counts the documents on each shard, and the keys and reads of each Redis server.
func (s Stores) Inspect(ctx context.Context) (inventory Inventory, err error) {
	for _, collection := range s.Collections {
		if err := s.WithCollection(ctx, collection, func(handle *mongo.Collection) error {
			counted, err := countDocuments(ctx, handle)
			inventory.Collections = append(inventory.Collections, counted)
			return err
		}); err != nil {
			return Inventory{}, err
		}
	}
	for _, store := range s.Redis {
		servers, err := s.Servers(ctx, store)
		if err != nil {
			return Inventory{}, fmt.Errorf("%s: %w", store, err)
		}
		inventory.Redis = append(inventory.Redis, servers...)
	}
	return inventory, nil
}

func countDocuments(ctx context.Context, handle *mongo.Collection) (DocumentCount, error) {
	counted := DocumentCount{Name: handle.Name()}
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
