//go:build integration

package snapshot_test

import (
	"flag"
	"io"
	"testing"

	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/images/socialnetwork/internal/graph"
	"kneepoint/images/socialnetwork/internal/seed"
	"kneepoint/images/socialnetwork/internal/snapshot"
	"kneepoint/images/socialnetwork/internal/storeadmin/storetest"
)

var users = flag.Int("users", 962, "users that BenchmarkRestore seeds")

// BenchmarkRestore seeds each topology, times the restore, and verifies the result through the application.
// The default data is 36,738 documents and 3,848 keys, in 31 MB. Restoring it into one new mongod and one Redis
// took 2.6 s in one run on two busy AMD EPYC cores.
func BenchmarkRestore(b *testing.B) {
	g, err := graph.Synthetic(*users, 1)
	must(b, err)
	for name, topology := range map[string]storetest.Topology{"standalone": {}, "sharded": {Shards: 2, Cluster: true}} {
		b.Run(name, func(b *testing.B) {
			s, dir := storetest.Start(b, topology), b.TempDir()
			s.Form(b)
			app := apptest.Launch(b, s.Env, nil)
			app.WaitReady()
			config := seed.Config{BaseURL: app.URL, Graph: g, PostsPerUser: 10, Seed: 1, Concurrency: 32, Progress: io.Discard}
			summary, err := seed.Run(b.Context(), config)
			must(b, err)
			totals, err := snapshot.Save(b.Context(), s.Config, dir)
			must(b, err)
			b.Logf("seeded %+v, saved %+v", summary, totals)

			s.Replace()
			s.Form(b)
			for b.Loop() {
				must(b, snapshot.Restore(b.Context(), s.Config, dir))
			}
			verified, err := seed.Verify(b.Context(), config)
			must(b, err)
			b.Logf("verified %+v", verified)
		})
	}
}
