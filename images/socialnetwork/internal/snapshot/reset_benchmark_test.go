//go:build integration

package snapshot_test

import (
	"flag"
	"testing"

	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/images/socialnetwork/internal/graph"
	"kneepoint/images/socialnetwork/internal/seed"
	"kneepoint/images/socialnetwork/internal/snapshot"
	"kneepoint/images/socialnetwork/internal/stores/storetest"
)

var users = flag.Int("users", 962, "users that BenchmarkRestore seeds")

// BenchmarkRestore seeds a data set once. Then, for each topology,
// it times the restore into new stores, and verifies the result through the application.
func BenchmarkRestore(b *testing.B) {
	g, err := graph.Synthetic(*users, 1)
	must(b, err)
	config, dir := seed.Config{Graph: g, PostsPerUser: 10, Seed: 1}, b.TempDir()
	launch := func(b *testing.B, s *storetest.Stores) {
		app := apptest.Launch(b, s.Env, nil)
		app.WaitReady()
		config.BaseURL = app.URL
	}

	b.Run("seed", func(b *testing.B) {
		s := storetest.Start(b, storetest.Topology{})
		s.Form(b)
		launch(b, s)
		b.ResetTimer()
		summary, err := seed.Run(b.Context(), config)
		must(b, err)
		b.StopTimer()
		totals, err := snapshot.Save(b.Context(), s.Config, dir)
		must(b, err)
		b.Logf("seeded %+v, saved %+v", summary, totals)
	})
	for name, topology := range map[string]storetest.Topology{"standalone": {}, "sharded": {Shards: 2, Cluster: true}} {
		b.Run(name, func(b *testing.B) {
			s := storetest.Start(b, topology)
			s.Form(b)
			for b.Loop() {
				_, err := snapshot.Restore(b.Context(), s.Config, dir)
				must(b, err)
			}
			b.Logf("restored in %.1f s", b.Elapsed().Seconds()/float64(b.N))
			launch(b, s)
			verified, err := seed.Verify(b.Context(), config)
			must(b, err)
			b.Logf("verified %+v", verified)
		})
	}
}
