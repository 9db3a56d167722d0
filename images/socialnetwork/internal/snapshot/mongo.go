package snapshot

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

func saveCollection(ctx context.Context, handle *mongo.Collection, archive *zip.Writer) (documents entrySize, err error) {
	cursor, err := handle.Indexes().List(ctx)
	if err == nil {
		_, err = saveCursor(ctx, cursor, archive, "indexes-"+handle.Name())
	}
	if err != nil {
		return documents, fmt.Errorf("saving its indexes: %w", err)
	}
	if cursor, err = handle.Find(ctx, bson.D{}, options.Find().SetBatchSize(batchRecords)); err == nil {
		documents, err = saveCursor(ctx, cursor, archive, "documents-"+handle.Name())
	}
	if err != nil {
		return documents, err
	}
	return documents, checkDocuments(ctx, handle, documents.records)
}

func saveCursor(ctx context.Context, cursor *mongo.Cursor, archive *zip.Writer, name string) (entrySize, error) {
	defer func() { _ = cursor.Close(ctx) }()
	return writeEntry(archive, name, func(emit func(bson.Raw) error) error {
		for cursor.Next(ctx) {
			if err := emit(cursor.Current); err != nil {
				return err
			}
		}
		return cursor.Err()
	})
}

func restoreCollection(ctx context.Context, handle *mongo.Collection, archive fs.FS) error {
	// Dropping the collection would be quicker, but would also unshard it.
	if _, err := handle.DeleteMany(ctx, bson.D{}); err != nil {
		return fmt.Errorf("emptying it: %w", err)
	}
	if _, err := readEntry(archive, "indexes-"+handle.Name(), func(indexes []bson.Raw) error {
		return restoreIndexes(ctx, handle, indexes)
	}); err != nil {
		return fmt.Errorf("restoring its indexes: %w", err)
	}
	documents, err := readEntry(archive, "documents-"+handle.Name(), func(batch []bson.Raw) error {
		_, err := handle.InsertMany(ctx, batch, options.InsertMany().SetOrdered(false))
		if failure, ok := errors.AsType[mongo.BulkWriteException](err); ok && len(failure.WriteErrors) > 0 {
			return fmt.Errorf("%d documents were refused, the first with: %w", len(failure.WriteErrors), failure.WriteErrors[0])
		}
		return err
	})
	if err != nil {
		return err
	}
	return checkDocuments(ctx, handle, documents)
}

func checkDocuments(ctx context.Context, handle *mongo.Collection, want int64) error {
	got, err := handle.CountDocuments(ctx, bson.D{})
	if err == nil && got != want {
		err = fmt.Errorf("it has %d documents, and the snapshot %d: is something still writing?", got, want)
	}
	return err
}

// restoreIndexes creates the saved indexes that MongoDB or the application hasn't made already.
func restoreIndexes(ctx context.Context, handle *mongo.Collection, indexes []bson.Raw) error {
	present, err := handle.Indexes().ListSpecifications(ctx)
	missing := slices.DeleteFunc(indexes, func(index bson.Raw) bool {
		name := index.Lookup("name").StringValue()
		return name == "_id_" || slices.ContainsFunc(present, func(p mongo.IndexSpecification) bool { return p.Name == name })
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	return handle.Database().RunCommand(ctx, bson.D{{Key: "createIndexes", Value: handle.Name()}, {Key: "indexes", Value: missing}}).Err()
}
