package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/socialnetwork/internal/stores"
)

// Save copies the stores into a folder. Nothing may write to them meanwhile.
// An earlier snapshot there is replaced only once the new one is complete.
func Save(ctx context.Context, config stores.Config, dir string) (Totals, error) {
	folder, err := os.MkdirTemp(dir, dataPattern)
	if err != nil {
		return Totals{}, err
	}
	m := manifest{
		Folder:      filepath.Base(folder),
		Collections: make([]savedCollection, len(config.Collections)),
		Redis:       make([]savedRedis, len(config.Redis)),
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, collection := range config.Collections {
		group.Go(func() error {
			return config.WithCollection(ctx, collection, func(handle *mongo.Collection) (err error) {
				m.Collections[i], err = saveCollection(ctx, handle, folder)
				return err
			})
		})
	}
	for i, store := range config.Redis {
		group.Go(func() (err error) {
			m.Redis[i], err = saveRedis(ctx, config, store, folder)
			return naming(store, err)
		})
	}
	if err = group.Wait(); err == nil {
		err = m.publish(dir)
	}
	if err != nil {
		_ = os.RemoveAll(folder)
		return Totals{}, err
	}
	removeEarlier(dir, m.Folder)
	return m.totals(), nil
}

// removeEarlier only frees space, so its failures are ignored.
func removeEarlier(dir, current string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if ours, _ := filepath.Match(dataPattern, entry.Name()); ours && entry.Name() != current {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// Restore replaces the contents of formed stores with a folder's snapshot, empties the caches,
// waits for the replicas and verifies the counts. The error is ErrNone if nothing was saved.
func Restore(ctx context.Context, config stores.Config, dir string) (Totals, error) {
	m, err := readManifest(dir)
	if err != nil {
		return Totals{}, err
	}
	folder := filepath.Join(dir, m.Folder)
	for _, file := range m.files() {
		if err := file.check(folder); err != nil {
			return Totals{}, fmt.Errorf("the snapshot is damaged: %w", err)
		}
	}
	if len(m.Collections) != len(config.Collections) {
		return Totals{}, fmt.Errorf("the snapshot has %d collections, and the stores %d", len(m.Collections), len(config.Collections))
	}

	group, groupCtx := errgroup.WithContext(ctx)
	for i, collection := range config.Collections {
		group.Go(func() error {
			return config.WithCollection(groupCtx, collection, func(handle *mongo.Collection) error {
				return restoreCollection(groupCtx, handle, collection.ShardKey, m.Collections[i], folder)
			})
		})
	}
	for _, store := range config.Redis {
		group.Go(func() error { return naming(store, restoreRedis(groupCtx, config, store, m.filesFor(store), folder)) })
	}
	if err := group.Wait(); err != nil {
		return Totals{}, err
	}
	// Last, so that nothing read from a half-restored store stays cached.
	if err := config.FlushMemcached(ctx); err != nil {
		return Totals{}, err
	}
	return m.totals(), nil
}

// filesFor returns the files that hold any of a store's keyspaces.
func (m manifest) filesFor(store stores.Redis) []dataFile {
	var files []dataFile
	for _, saved := range m.Redis {
		if slices.ContainsFunc(saved.Keyspaces, func(name string) bool { return slices.Contains(store.Keyspaces, name) }) {
			files = append(files, saved.dataFile)
		}
	}
	return files
}

func naming(store stores.Redis, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", store, err)
	}
	return nil
}
