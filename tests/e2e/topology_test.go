//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestLongShardedAndClusteredStoresOnThreeNodes(t *testing.T) {
	w := submit(t, "benchmark", append(twoSureTrials("50m", "400"), "duration=8s", "replicas=post-storage-service=1",
		"nodes=3", "mongodb=sharded", "redis=cluster", "memcached=spread", "memcached-count=2")...)

	w.meanwhile(func() error {
		for _, service := range []string{"nginx-thrift", "compose-post-service", "home-timeline-service"} {
			nodes := strings.Fields(run(t, "kubectl", "get", "pods", "--namespace", w.namespace(),
				"--selector", "app.kubernetes.io/name="+service, "--output", "jsonpath={.items[*].spec.nodeName}"))
			if slices.Sort(nodes); !slices.Equal(nodes, []string{"node1", "node2", "node3"}) {
				return fmt.Errorf("%s runs on %v", service, nodes)
			}
		}
		return nil
	})

	// The stores were counted after a reset, so this is the restored data.
	saved := w.result()
	if saved.verdicts() != "15:pass 400:fail" || saved.Knee.RPS != 15 || len(saved.Resets) < 2 {
		t.Fatalf("the trials are %s, after %d resets", saved.verdicts(), len(saved.Resets))
	}
	spread := 0
	for _, collection := range saved.Data.Stores.Collections {
		for shard, documents := range collection.Shards {
			if documents > 0 {
				spread++
			} else if collection.Documents > 0 {
				t.Errorf("shard %s has nothing of %s", shard, collection.Name)
			}
		}
	}
	primaries := 0
	for _, server := range saved.Data.Stores.Redis {
		if server.Role == "primary" && server.Keys > 0 {
			primaries++
		}
	}
	if spread != 5*3 || primaries != 3 {
		t.Errorf("want 5 collections on 3 shards and keys on 3 primaries, got %+v", saved.Data.Stores)
	}
}

func TestLongRedisReplicasServeTheReads(t *testing.T) {
	saved := submit(t, "benchmark", on(ownNode(t)), "redis=replicated", "redis-replicas=2", "workload=read-home-timeline",
		"search=sweep", "rates=30", "duration=8s", "warmup=0s", "users=60", "posts-per-user=8").result()
	if saved.verdicts() != "30:pass" {
		t.Fatalf("the trials are %s", saved.verdicts())
	}
	reads := map[string][]int{}
	for _, server := range saved.Data.Stores.Redis {
		if strings.HasPrefix(server.Store, "home-timeline") {
			reads[server.Role] = append(reads[server.Role], server.Reads)
		}
	}
	replicas, judged := reads["replica"], saved.validTrials()[0].Due
	if len(replicas) != 2 || slices.Min(replicas) == 0 || replicas[0]+replicas[1] < judged ||
		!slices.Equal(reads["primary"], []int{0}) {
		t.Errorf("%d requests gave these reads: %v", judged, reads)
	}
}
