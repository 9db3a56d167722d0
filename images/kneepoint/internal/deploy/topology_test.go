package deploy

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/kustomize"
)

// topologies returns the combinations for upstream. scripts/check-manifests.sh can't render those offline, for want
// of the real Lua. It does render every builtin one, so a few of them are enough here.
func topologies() []string {
	choices := []string{
		"app=calibration",
		"nodes=1",
		"nodes=2 redis=replicated memcached=mcrouter",
		"nodes=4 mongodb=sharded redis=cluster memcached=spread",
		"app=upstream nodes=3 mongodb=sharded redis=one-cluster",
	}
	for _, mongodb := range []string{"standalone", "sharded"} {
		for _, redis := range []string{"standalone", "cluster", "replicated"} {
			for _, memcached := range []string{"standalone", "spread", "mcrouter"} {
				choices = append(choices, fmt.Sprintf("app=upstream mongodb=%s redis=%s memcached=%s nodes=%d",
					mongodb, redis, memcached, 1+len(choices)%5))
			}
		}
	}
	return choices
}

func TestTopologiesAreCompleteAndKeepThePolicies(t *testing.T) {
	for _, choice := range topologies() {
		t.Run(choice, func(t *testing.T) {
			o := options(t, choice)
			r := mustRender(t, o)
			must(t, CheckPolicies(t.Context(), r.objects))
			checkWorkloads(t, o, r)
			checkReferences(t, r)
			checkStores(t, r)
			must(t, checkOwnStores(r.objects, o, o.Application().Deploy.StoreVariables))
			checkPods(t, o, r)
		})
	}
}

// checkWorkloads requires a replica on each node of what scales out, and a rule against scaling each store that can't.
func checkWorkloads(t *testing.T, o spec.Deployment, r rendering) {
	t.Helper()
	for name, rendered := range r.workloads {
		if rendered.Spec.Template.Labels[measuredLabel] != "true" {
			equal(t, "unmeasured workload", name, keeper)
			continue
		}
		o.Replicas = map[string]int{name: 7}
		_, refusals := countReplicas(r.objects, o, o.Application().Deploy.Replicas)
		switch component := rendered.Labels["app.kubernetes.io/component"]; {
		case component == "memcached" || name == "media-frontend":
			equal(t, "refusals to scale "+name, len(refusals), 0)
		case slices.Contains([]string{"frontend", "service", "mcrouter"}, component) || name == "mongos":
			equal(t, "replicas of, and refusals to scale, "+name, []int{r.replicas(name), len(refusals)}, []int{o.Nodes, 0})
		default:
			equal(t, "refusals to scale "+name, len(refusals), 1)
		}
	}
	for _, object := range r.objects {
		equal(t, "namespace of "+object.GetName(), object.GetNamespace(), o.Namespace)
	}
}

func checkPods(t *testing.T, o spec.Deployment, r rendering) {
	t.Helper()
	for name, rendered := range r.workloads {
		pod := rendered.Spec.Template
		equal(t, name+" for the cluster autoscaler", pod.Annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"], "false")
		equal(t, name+" for Karpenter", pod.Annotations["karpenter.sh/do-not-disrupt"], "true")
		// This holds on a kernel that is too old to show the fault, too.
		if pod.Labels["app.kubernetes.io/component"] == "mongodb" {
			equal(t, name+" on new kernels", r.env(name, "GLIBC_TUNABLES"), "glibc.pthread.rseq=1")
		}
		usesCluster := strings.HasSuffix(o.Redis, "cluster") && slices.Contains([]string{"home-timeline", "social-graph", "user-timeline"}, strings.TrimSuffix(name, "-service"))
		equal(t, name+" awaits the cluster", len(pod.Spec.InitContainers) == 2, o.App == "upstream" && usesCluster)
	}
}

func checkReferences(t *testing.T, r rendering) {
	t.Helper()
	need := func(workload, object string) {
		if len(r.data[object]) == 0 {
			t.Errorf("%s needs %s, which is missing or empty", workload, object)
		}
	}
	for name := range r.workloads {
		for _, volume := range r.pod(name).Volumes {
			if volume.ConfigMap != nil {
				need(name, "ConfigMap/"+volume.ConfigMap.Name)
			}
			if volume.Secret != nil {
				need(name, "Secret/"+volume.Secret.SecretName)
			}
		}
	}
	for name, service := range r.services {
		port := service.Spec.Ports[0].TargetPort
		served := slices.ContainsFunc(sortedKeys(r.workloads), func(workload string) bool {
			return labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(r.workloads[workload].Spec.Template.Labels)) &&
				slices.ContainsFunc(r.pod(workload).Containers[0].Ports, func(p corev1.ContainerPort) bool {
					return p.Name == port.StrVal || p.ContainerPort == port.IntVal
				})
		})
		if !served {
			t.Errorf("Service %s selects no pod with the port %s", name, port.String())
		}
	}
}

var storeAddress = regexp.MustCompile(`(?:([a-z0-9-]+)-(\d+)\.)?([a-z-]+):(\d{4,5})`)

// checkStores follows each address in the stores ConfigMap to a Service, and to a pod if it names one.
func checkStores(t *testing.T, r rendering) {
	t.Helper()
	settings := r.data["ConfigMap/stores"]
	for name, value := range settings {
		for _, match := range storeAddress.FindAllStringSubmatch(value, -1) {
			set, ordinal, host, port := match[1], match[2], match[3], match[4]
			service, ok := r.services[host]
			if !ok || fmt.Sprint(service.Spec.Ports[0].Port) != port {
				t.Fatalf("%s names %s, which no Service offers", name, match[0])
			}
			everyAddress := set != "" || name == "REDIS_CLUSTERS" || strings.HasSuffix(name, "_REPLICAS")
			if everyAddress && service.Spec.ClusterIP != corev1.ClusterIPNone {
				t.Errorf("%s needs the Service %s to be headless", name, host)
			}
			if pod, _ := strconv.Atoi(ordinal); set != "" && (r.workloads[set].Kind != "StatefulSet" || pod >= r.replicas(set)) {
				t.Errorf("%s names %s, which is no StatefulSet's pod", name, match[0])
			}
		}
	}
}

func TestPlainOverlaysMatchARun(t *testing.T) {
	files := filesys.MakeFsInMemory()
	must(t, CopyTree(files, "/k", kustomize.Files))
	for nodes := 1; nodes <= 3; nodes++ {
		overlay := types.Kustomization{Resources: []string{fmt.Sprintf("../socialnetwork/overlays/%d-node", nodes)}}
		objects, err := build(files, "/k/plain", overlay, krusty.MakeDefaultOptions())
		must(t, err)
		plain := index(t, objects)
		o := options(t, "")
		o.Nodes, o.Namespace = nodes, "socialnetwork"
		run := mustRender(t, o)
		delete(run.workloads, keeper)
		equal(t, "workloads", plain.workloads, run.workloads)
		equal(t, "tracing", plain.data["ConfigMap/tracing"], run.data["ConfigMap/tracing"])
		equal(t, "front ends", plain.replicas(frontend), nodes)
		equal(t, "text services", plain.replicas("text-service"), nodes)
		equal(t, "MongoDB servers", plain.replicas("user-mongodb"), 1)
	}
}

func TestShardsAndRoutersFollowTheNodeCount(t *testing.T) {
	r := mustRender(t, options(t, "nodes=5 mongodb=sharded"))
	equal(t, "shards", r.replicas("mongodb-shard"), 5)
	equal(t, "routers", r.replicas("mongos"), 5)
	shards := strings.Split(r.data["ConfigMap/stores"]["MONGODB_SHARDS"], ",")
	equal(t, "last shard", shards[4:], []string{"mongodb-shard-4/mongodb-shard-4.mongodb-shard:27017"})
	for _, name := range []string{"mongodb-config", "mongodb-shard"} {
		equal(t, name+" is reachable before it is ready", r.services[name].Spec.PublishNotReadyAddresses, true)
	}
}

func TestReadReplicas(t *testing.T) {
	r := mustRender(t, options(t, "redis=replicated redis-replicas=6"))
	equal(t, "replicas", r.replicas("home-timeline-redis-replicas"), 6)
	equal(t, "replicas that the keeper expects", r.data["ConfigMap/stores"]["REDIS_REPLICA_COUNT"], "6")
	equal(t, "arguments", r.pod("home-timeline-redis-replicas").Containers[0].Args, []string{"--replicaof", "home-timeline-redis", "6379"})
}

func TestMcrouterListsEveryServerOfItsCache(t *testing.T) {
	r := mustRender(t, options(t, "memcached=mcrouter memcached-count=4 replicas=user-memcached=2"))
	for router, want := range map[string]int{"post-storage-mcrouter": 4, "user-mcrouter": 2} {
		args := r.pod(router).Containers[0].Args
		argument := strings.ReplaceAll(args[len(args)-1], "$(SERVERS)", r.env(router, "SERVERS"))
		var config struct {
			Pools map[string]struct{ Servers []string }
		}
		must(t, json.Unmarshal([]byte(strings.TrimPrefix(argument, "--config-str=")), &config))
		cache := strings.Replace(router, "mcrouter", "memcached", 1)
		equal(t, router, config.Pools["cache"].Servers[want-1:], []string{fmt.Sprintf("%s-%d.%s:11211", cache, want-1, cache)})
	}
}

func TestOurImagesHaveTheProjectsVersion(t *testing.T) {
	version, err := os.ReadFile("../../../../VERSION")
	must(t, err)
	for _, app := range []string{"builtin", "calibration"} {
		r := mustRender(t, options(t, "app="+app))
		for name := range r.workloads {
			for _, container := range r.pod(name).Containers {
				if image, tag, _ := strings.Cut(container.Image, ":"); strings.HasPrefix(image, "kneepoint.local/") {
					equal(t, "tag of "+name, tag, strings.TrimSpace(string(version)))
				}
			}
		}
	}
}
