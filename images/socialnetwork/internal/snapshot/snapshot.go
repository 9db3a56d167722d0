// Package snapshot copies a run's MongoDB documents and Redis keys to a file, and back into the same stores.
// The file is an uncompressed zip archive, whose entries are runs of BSON records.
package snapshot

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/socialnetwork/internal/storeadmin"
)

const fileName = "snapshot.zip"

// ErrNone means that a folder holds no complete snapshot.
var ErrNone = errors.New("no snapshot has been saved")

// Totals is what a snapshot holds, and how long it took to save.
type Totals struct {
	Documents int64   `json:"documents"`
	Keys      int64   `json:"keys"`
	Bytes     int64   `json:"bytes"`
	Seconds   float64 `json:"seconds"`
}

// Exists reports whether a snapshot has been saved in a folder.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, fileName))
	return !errors.Is(err, fs.ErrNotExist)
}

// Save copies the stores into a folder. Nothing may write to them meanwhile.
// An earlier snapshot there is replaced only once the new one is complete.
func Save(ctx context.Context, stores storeadmin.Stores, dir string) (totals Totals, err error) {
	start := time.Now()
	draft, err := os.Create(filepath.Join(dir, fileName+".draft"))
	if err != nil {
		return Totals{}, err
	}
	defer func() { _, _ = draft.Close(), os.Remove(draft.Name()) }()
	archive := zip.NewWriter(draft)
	for _, collection := range stores.Collections {
		if err := stores.WithCollection(ctx, collection, func(handle *mongo.Collection) error {
			documents, err := saveCollection(ctx, handle, archive)
			totals.Documents, totals.Bytes = totals.Documents+documents.records, totals.Bytes+documents.bytes
			return err
		}); err != nil {
			return Totals{}, err
		}
	}
	for _, store := range stores.Redis {
		keys, err := saveRedis(ctx, stores, store, archive)
		if err != nil {
			return Totals{}, fmt.Errorf("%s: %w", store, err)
		}
		totals.Keys, totals.Bytes = totals.Keys+keys.records, totals.Bytes+keys.bytes
	}
	if err := errors.Join(archive.Close(), draft.Close()); err != nil {
		return Totals{}, err
	}
	totals.Seconds = time.Since(start).Seconds()
	return totals, os.Rename(draft.Name(), filepath.Join(dir, fileName))
}

// Restore replaces the contents of formed stores with a folder's snapshot, empties the caches, waits for the replicas
// and verifies the counts. The counts reveal new documents and keys, but not changes to existing ones.
func Restore(ctx context.Context, stores storeadmin.Stores, dir string) error {
	archive, err := openWhole(filepath.Join(dir, fileName))
	if err != nil {
		return fmt.Errorf("the snapshot is damaged: %w", err)
	}
	defer func() { _ = archive.Close() }()
	group, groupCtx := errgroup.WithContext(ctx)
	for _, collection := range stores.Collections {
		group.Go(func() error {
			return stores.WithCollection(groupCtx, collection, func(handle *mongo.Collection) error {
				return restoreCollection(groupCtx, handle, archive)
			})
		})
	}
	for _, store := range stores.Redis {
		group.Go(func() error {
			if err := restoreRedis(groupCtx, stores, store, archive); err != nil {
				return fmt.Errorf("%s: %w", store, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// Last, so that nothing read from a half-restored store stays cached.
	return stores.FlushMemcached(ctx)
}
