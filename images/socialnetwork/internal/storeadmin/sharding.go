package storeadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

const codeAlreadyInitialized = 23

func alreadyDone(err error) bool {
	failure, ok := errors.AsType[mongo.ServerError](err)
	return ok && failure.HasErrorCode(codeAlreadyInitialized)
}

// initiate makes a server the primary of its own replica set.
func (s Stores) initiate(ctx context.Context, set ReplicaSet) error {
	return s.withMongo(ctx, "mongodb://"+set.Host, set.Host, func(client *mongo.Client) error {
		role, err := roleOf(ctx, client)
		if err != nil {
			return err
		}
		switch role.SetName {
		case set.Name:
		case "":
			err := admin(ctx, client, bson.E{Key: "replSetInitiate", Value: bson.M{
				"_id":       set.Name,
				"configsvr": set == s.ConfigServer,
				"members":   bson.A{bson.M{"_id": 0, "host": set.Host}},
			}}).Err()
			if err != nil && !alreadyDone(err) {
				return fmt.Errorf("replSetInitiate: %w", err)
			}
		default:
			return fmt.Errorf("the server belongs to the replica set %s", role.SetName)
		}
		if !role.Writable {
			return errors.New("it has no primary yet")
		}
		return nil
	})
}

// formSharding adds the shards, then shards the collections. Only an empty collection
// is spread at once, and only over the shards that are there, so the order matters.
func (s Stores) formSharding(ctx context.Context, router *mongo.Client, shared []Collection) error {
	var members, shards []string
	catalogue := router.Database("config").Collection("shards")
	err := errors.Join(catalogue.Distinct(ctx, "host", bson.D{}).Decode(&members), catalogue.Distinct(ctx, "_id", bson.D{}).Decode(&shards))
	if err != nil {
		return fmt.Errorf("listing the shards: %w", err)
	}
	if err := s.checkOwnShards(ctx, members); err != nil {
		return err
	}
	for _, set := range s.Shards {
		if s.FormThemselves || slices.Contains(shards, set.Name) {
			continue
		}
		if err := admin(ctx, router, bson.E{Key: "addShard", Value: set.Name + "/" + set.Host}, bson.E{Key: "name", Value: set.Name}).Err(); err != nil {
			return fmt.Errorf("adding the shard %s: %w", set.Name, err)
		}
		shards = append(shards, set.Name)
	}
	if want := max(1, len(s.Shards)); len(shards) < want {
		return fmt.Errorf("%d of %d shards have joined", len(shards), want)
	}
	return each(shared, func(collection Collection) error {
		return s.WithCollection(ctx, collection, func(handle *mongo.Collection) error {
			return shardCollection(ctx, handle.Database().Client(), collection, shards)
		})
	})
}

func shardCollection(ctx context.Context, router *mongo.Client, collection Collection, shards []string) error {
	owners, err := chunkOwners(ctx, router, collection)
	if errors.Is(err, mongo.ErrNoDocuments) {
		if err := admin(ctx, router, bson.E{Key: "enableSharding", Value: collection.Name}).Err(); err != nil && !alreadyDone(err) {
			return fmt.Errorf("enableSharding: %w", err)
		}
		if err := admin(ctx, router, bson.E{Key: "shardCollection", Value: collection.namespace()},
			bson.E{Key: "key", Value: bson.M{collection.ShardKey: "hashed"}}).Err(); err != nil {
			return fmt.Errorf("shardCollection: %w", err)
		}
		owners, err = chunkOwners(ctx, router, collection)
	}
	if err != nil {
		return err
	}
	for _, shard := range shards {
		if !slices.Contains(owners, shard) {
			return fmt.Errorf("the shard %s has no part of it", shard)
		}
	}
	return nil
}

func (c Collection) namespace() string { return c.Name + "." + c.Name }

// chunkOwners returns the shards that hold a part of a collection, or
// mongo.ErrNoDocuments if it isn't sharded on its hashed key.
func chunkOwners(ctx context.Context, router *mongo.Client, collection Collection) ([]string, error) {
	catalogue := router.Database("config")
	var entry struct {
		UUID bson.Binary `bson:"uuid"`
	}
	filter := bson.M{"_id": collection.namespace(), "key." + collection.ShardKey: "hashed"}
	if err := catalogue.Collection("collections").FindOne(ctx, filter).Decode(&entry); err != nil {
		return nil, err
	}
	// Chunks name their collection by namespace up to MongoDB 4.4, and by UUID since.
	filter = bson.M{"$or": bson.A{bson.M{"ns": collection.namespace()}, bson.M{"uuid": entry.UUID}}}
	var owners []string
	err := catalogue.Collection("chunks").Distinct(ctx, "shard", filter).Decode(&owners)
	return owners, err
}
