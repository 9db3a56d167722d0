//go:build integration

package snapshot_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bradfitz/gomemcache/memcache"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"kneepoint/images/socialnetwork/internal/snapshot"
	"kneepoint/images/socialnetwork/internal/storeadmin"
	"kneepoint/images/socialnetwork/internal/storeadmin/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fill adds the documents and keys numbered from first, and a cached item.
func fill(t *testing.T, s *storetest.Stores, first, count int) {
	t.Helper()
	for _, collection := range s.Config.Collections {
		var documents []bson.M
		for i := first; i < first+count; i++ {
			documents = append(documents, bson.M{collection.ShardKey: int64(i), "name": fmt.Sprint("name ", i), "file": []byte{0, 255}})
		}
		must(t, s.Config.WithCollection(t.Context(), collection, func(handle *mongo.Collection) error {
			_, err := handle.InsertMany(t.Context(), documents)
			return err
		}))
	}
	client := s.Config.Redis[0].Client()
	defer func() { _ = client.Close() }()
	pipeline := client.Pipeline()
	for i := first; i < first+count; i++ {
		pipeline.ZAdd(t.Context(), fmt.Sprint(i, ":\xff"), redis.Z{Score: float64(i), Member: "post"})
		pipeline.ZAdd(t.Context(), "grows", redis.Z{Score: float64(i), Member: i})
	}
	_, err := pipeline.Exec(t.Context())
	must(t, err)
	must(t, memcache.New(s.Memcached.Address).Set(&memcache.Item{Key: "cached", Value: []byte("x")}))
}

// contents lists every document and key, whatever the topology.
func contents(t *testing.T, config storeadmin.Stores) []string {
	t.Helper()
	var all []string
	for _, collection := range config.Collections {
		must(t, config.WithCollection(t.Context(), collection, func(handle *mongo.Collection) error {
			cursor, err := handle.Find(t.Context(), bson.D{})
			if err != nil {
				return err
			}
			for cursor.Next(t.Context()) {
				all = append(all, collection.Name+cursor.Current.String())
			}
			return cursor.Err()
		}))
	}
	servers, err := config.Servers(t.Context(), config.Redis[0])
	must(t, err)
	for _, server := range servers {
		if server.Role != storeadmin.Primary {
			continue
		}
		client := config.Redis[0].ClientAt(server.Address)
		for _, key := range client.Keys(t.Context(), "*").Val() {
			all = append(all, fmt.Sprint(key, client.ZRangeWithScores(t.Context(), key, 0, -1).Val()))
		}
		must(t, client.Close())
	}
	slices.Sort(all)
	return all
}

func restoreAndCompare(t *testing.T, s *storetest.Stores, dir string, want []string) {
	t.Helper()
	must(t, snapshot.Restore(t.Context(), s.Config, dir))
	if got := contents(t, s.Config); !slices.Equal(got, want) {
		t.Errorf("restored %d records, which differ from the %d saved", len(got), len(want))
	}
	if _, err := memcache.New(s.Memcached.Address).Get("cached"); !errors.Is(err, memcache.ErrCacheMiss) {
		t.Errorf("reading the cache gave %v, want a miss", err)
	}
}

// indexes lists the user collection's indexes, with a ! after each that is unique.
func indexes(t *testing.T, config storeadmin.Stores) string {
	t.Helper()
	var names []string
	must(t, config.WithCollection(t.Context(), config.Collections[0], func(handle *mongo.Collection) error {
		found, err := handle.Indexes().ListSpecifications(t.Context())
		for _, index := range found {
			if index.Unique != nil && *index.Unique {
				index.Name += "!"
			}
			names = append(names, index.Name)
		}
		return err
	}))
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestSnapshotReturnsToNewStores(t *testing.T) {
	t.Parallel()
	for wantIndexes, topology := range map[string]storetest.Topology{
		"_id_ name_1 user_id_1!":                {},
		"_id_ name_1 user_id_1! user_id_hashed": {Shards: 2, Cluster: true},
	} {
		t.Run(fmt.Sprint(topology.Shards, " shards"), func(t *testing.T) {
			s := storetest.Start(t, topology)
			s.Form(t)
			fill(t, s, 0, 300)
			must(t, s.Config.WithCollection(t.Context(), s.Config.Collections[0], func(handle *mongo.Collection) error {
				_, err := handle.Indexes().CreateMany(t.Context(), []mongo.IndexModel{
					{Keys: bson.M{"user_id": 1}, Options: options.Index().SetUnique(true)}, {Keys: bson.M{"name": 1}},
				})
				return err
			}))
			dir, want := t.TempDir(), contents(t, s.Config)
			totals, err := snapshot.Save(t.Context(), s.Config, dir)
			if err != nil || totals.Documents != 6*300 || totals.Keys != 301 || totals.Bytes == 0 {
				t.Fatalf("saved %+v, %v; want 1800 documents, and 301 keys from the one Redis", totals, err)
			}

			s.Replace()
			s.Form(t)
			fill(t, s, 250, 100)
			s.Form(t)
			restoreAndCompare(t, s, dir, want)
			if got := indexes(t, s.Config); got != wantIndexes {
				t.Errorf("indexes: %s", got)
			}
			inventory, err := s.Config.Inspect(t.Context())
			must(t, err)
			for _, collection := range inventory.Collections {
				if collection.Documents != 300 || (topology.Shards > 0 && min(collection.Shards["shard-0"], collection.Shards["shard-1"]) == 0) {
					t.Errorf("%+v, want 300 documents over all shards", collection)
				}
			}
			for _, server := range inventory.Redis {
				if server.Keys == 0 {
					t.Errorf("%+v has no keys", server)
				}
			}
		})
	}
}

func TestRestoreReachesReplicas(t *testing.T) {
	t.Parallel()
	s := storetest.Start(t, storetest.Topology{NoMongo: true, Replicas: 2})
	s.Form(t)
	fill(t, s, 0, 6000) // More than one batch.
	dir, want := t.TempDir(), contents(t, s.Config)
	_, err := snapshot.Save(t.Context(), s.Config, dir)
	must(t, err)
	fill(t, s, 6000, 500)

	must(t, snapshot.Restore(t.Context(), s.Config, dir))
	found, err := s.Config.Inspect(t.Context())
	must(t, err)
	for _, server := range found.Redis {
		if server.Keys != 6001 {
			t.Errorf("%+v, want 6001 keys", server)
		}
	}
	if len(found.Redis) != 3 || !slices.Equal(contents(t, s.Config), want) {
		t.Errorf("the contents of %+v differ from the snapshot", found.Redis)
	}
}

func TestOnlyWholeSnapshotsAreKeptOrRestored(t *testing.T) {
	t.Parallel()
	s := storetest.Start(t, storetest.Topology{NoMongo: true})
	s.Form(t)
	dir := t.TempDir()
	if snapshot.Exists(dir) {
		t.Error("an empty folder has a snapshot")
	}
	for round := range 2 {
		fill(t, s, 10*round, 10)
		_, err := snapshot.Save(t.Context(), s.Config, dir)
		must(t, err)
	}
	want := contents(t, s.Config)

	s.Redis[0].Kill()
	if _, err := snapshot.Save(t.Context(), s.Config, dir); err == nil || !strings.Contains(err.Error(), s.Redis[0].Address) {
		t.Errorf("saving a dead store: %v", err)
	}
	s.Replace()
	s.Form(t)
	restoreAndCompare(t, s, dir, want)

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 {
		t.Fatalf("files %v, want only the last good one", files)
	}
	whole, err := os.ReadFile(files[0])
	must(t, err)
	changed := slices.Clone(whole)
	changed[len(changed)/2]++
	for _, damaged := range [][]byte{whole[:100], changed} {
		must(t, os.WriteFile(files[0], damaged, 0o600))
		if err := snapshot.Restore(t.Context(), s.Config, dir); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("restoring a damaged file: %v", err)
		}
	}
	if !slices.Equal(contents(t, s.Config), want) {
		t.Error("a damaged snapshot changed the stores")
	}
}
