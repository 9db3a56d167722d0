package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

func saveCollection(ctx context.Context, handle *mongo.Collection, folder string) (savedCollection, error) {
	saved := savedCollection{Name: handle.Name()}
	indexes, err := listIndexes(ctx, handle)
	if err != nil {
		return saved, err
	}
	for _, index := range indexes {
		// The hashed index is part of the topology, not of the data.
		if nameOf(index) != "_id_" && !isHashed(index) {
			saved.Indexes = append(saved.Indexes, index)
		}
	}
	saved.dataFile, err = writeDataFile(folder, "mongodb-"+handle.Name()+".bson", func(emit func(bson.Raw) error) error {
		cursor, err := handle.Find(ctx, bson.D{}, options.Find().SetBatchSize(batchRecords))
		if err != nil {
			return err
		}
		defer func() { _ = cursor.Close(ctx) }()
		for cursor.Next(ctx) {
			if err := emit(cursor.Current); err != nil {
				return err
			}
		}
		return cursor.Err()
	})
	if err != nil {
		return saved, err
	}
	return saved, checkDocuments(ctx, handle, saved.Records)
}

func restoreCollection(ctx context.Context, handle *mongo.Collection, shardKey string, saved savedCollection, folder string) error {
	// Dropping the collection would be quicker, but would also unshard it.
	if _, err := handle.DeleteMany(ctx, bson.D{}); err != nil {
		return fmt.Errorf("emptying it: %w", err)
	}
	if err := restoreIndexes(ctx, handle, shardKey, saved.Indexes); err != nil {
		return err
	}
	if err := saved.readBatches(folder, func(batch []bson.Raw) error {
		_, err := handle.InsertMany(ctx, batch, options.InsertMany().SetOrdered(false))
		if failure, ok := errors.AsType[mongo.BulkWriteException](err); ok && len(failure.WriteErrors) > 0 {
			return fmt.Errorf("%d documents were refused, the first with: %w", len(failure.WriteErrors), failure.WriteErrors[0])
		}
		return err
	}); err != nil {
		return err
	}
	return checkDocuments(ctx, handle, saved.Records)
}

func checkDocuments(ctx context.Context, handle *mongo.Collection, want int64) error {
	got, err := handle.CountDocuments(ctx, bson.D{})
	if err == nil && got != want {
		err = fmt.Errorf("it has %d documents, and the snapshot %d: is something still writing?", got, want)
	}
	return err
}

// restoreIndexes creates the saved indexes that the application hasn't made already.
func restoreIndexes(ctx context.Context, handle *mongo.Collection, shardKey string, saved [][]byte) error {
	present, err := listIndexes(ctx, handle)
	if err != nil {
		return err
	}
	sharded := slices.ContainsFunc(present, isHashed)
	for _, index := range saved {
		if slices.ContainsFunc(present, func(p bson.Raw) bool { return nameOf(p) == nameOf(index) }) {
			continue
		}
		var specification bson.D
		if err := bson.Unmarshal(index, &specification); err != nil {
			return err
		}
		// A sharded collection can be unique only in its shard key.
		if sharded && firstKey(index).Key() != shardKey {
			specification = slices.DeleteFunc(specification, func(e bson.E) bool { return e.Key == "unique" })
		}
		command := bson.D{{Key: "createIndexes", Value: handle.Name()}, {Key: "indexes", Value: bson.A{specification}}}
		if err := handle.Database().RunCommand(ctx, command).Err(); err != nil {
			return fmt.Errorf("creating the index %s: %w", nameOf(index), err)
		}
	}
	return nil
}

func listIndexes(ctx context.Context, handle *mongo.Collection) ([]bson.Raw, error) {
	var indexes []bson.Raw
	cursor, err := handle.Indexes().List(ctx)
	if err == nil {
		err = cursor.All(ctx, &indexes)
	}
	if err != nil {
		return nil, fmt.Errorf("listing its indexes: %w", err)
	}
	return indexes, nil
}

func nameOf(index bson.Raw) string { return index.Lookup("name").StringValue() }

func firstKey(index bson.Raw) bson.RawElement { return index.Lookup("key").Document().Index(0) }

func isHashed(index bson.Raw) bool {
	kind, _ := firstKey(index).Value().StringValueOK()
	return kind == "hashed"
}
