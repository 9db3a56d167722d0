package deploy

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/record"
)

func TestTuning(t *testing.T) {
	o := options(t, `nodes=3 nginx-workers=110 trace-sampling=5% pull-secret=mirror-login tolerations=bench=yes:NoSchedule
		replicas=home-timeline-service=18,post-storage-memcached=3
		resources=post-storage-mongodb.limits.cpu=10m,gateway.requests.memory=1Gi
		registry=mirror.example.com:5000/hub images=redis=example.com/valkey:8.1`)
	o.RunID, o.KneepointImage, o.Barrier = "0123", "example.com/team/kneepoint:2", true
	r := mustRender(t, o)
	must(t, CheckPolicies(t.Context(), r.objects))

	for name, want := range map[string]int{"home-timeline-service": 18, "post-storage-memcached": 3, "text-service": 3, "user-memcached": 1} {
		equal(t, name, r.replicas(name), want)
	}
	equal(t, "workers", r.env(frontend, "NGINX_WORKERS"), "110")
	equal(t, "sampling", r.data["ConfigMap/tracing"]["OTEL_TRACES_SAMPLER_ARG"], "0.05")
	equal(t, "run in traces", r.data["ConfigMap/tracing"]["OTEL_RESOURCE_ATTRIBUTES"], "kneepoint.run=0123")

	limited := r.pod("post-storage-mongodb").Containers[0].Resources
	equal(t, "limit", limited.Limits.Cpu().String(), "10m")
	equal(t, "request, lowered to the limit", limited.Requests.Cpu().String(), "10m")
	equal(t, "request that wasn't named", limited.Requests.Memory().String(), "32Mi")
	equal(t, "gateway's memory", r.pod(frontend).Containers[1].Resources.Requests.Memory().String(), "1Gi")
	equal(t, "nginx's memory", r.pod(frontend).Containers[0].Resources.Requests.Memory().String(), "32Mi")

	for name, want := range map[string]string{
		"user-mongodb":        "mirror.example.com:5000/hub/library/mongo:",
		"home-timeline-redis": "example.com/valkey:8.1",
		"text-service":        "kneepoint.local/socialnetwork:",
		keeper:                "kneepoint.local/socialnetwork:",
		"barrier":             "example.com/team/kneepoint:2",
	} {
		if image := r.pod(name).Containers[0].Image; !strings.HasPrefix(image, want) {
			t.Errorf("%s runs %s, want %s", name, image, want)
		}
	}
	for name := range r.workloads {
		equal(t, name, r.pod(name).ImagePullSecrets, []corev1.LocalObjectReference{{Name: "mirror-login"}})
		equal(t, name, r.pod(name).Tolerations, []corev1.Toleration{{Key: "bench", Operator: "Equal", Value: "yes", Effect: "NoSchedule"}})
	}
}

func onHosts(names ...string) []corev1.NodeSelectorRequirement {
	return []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: "In", Values: names}}
}

func TestNamedNodes(t *testing.T) {
	o := options(t, "nodes=3")
	o.NodeNames, o.LoadNodeNames = []string{"a", "b", "c"}, []string{"load"}
	r := mustRender(t, o)
	must(t, CheckPolicies(t.Context(), r.objects))
	equal(t, "services", r.affinity("text-service"), onHosts("a", "b", "c"))
	equal(t, "keeper", r.affinity(keeper), onHosts("load"))

	stores := map[string]int{}
	for name, workload := range r.workloads {
		if kind := workload.Labels["app.kubernetes.io/component"]; kind == "mongodb" || kind == "redis" {
			stores[kind+" on "+strings.Join(r.affinity(name)[0].Values, "+")]++
		}
	}
	equal(t, "stores", stores, map[string]int{
		"mongodb on a": 2, "mongodb on b": 2, "mongodb on c": 2, "redis on a": 1, "redis on b": 1, "redis on c": 1,
	})
}

func TestOneNodeCanCarryTheLoadToo(t *testing.T) {
	o := options(t, "app=calibration calibration-capacity=2k")
	// A name that YAML would read as a number or a boolean has to stay a name.
	o.Namespace, o.NodeNames, o.LoadNodeNames = "123", []string{"true"}, []string{"true"}
	r := mustRender(t, o)
	must(t, CheckPolicies(t.Context(), r.objects))
	equal(t, "affinity", r.affinity("calibration"), onHosts("true"))
	equal(t, "namespace", r.workloads["calibration"].Namespace, "123")
	equal(t, "capacity", r.env("calibration", "CAPACITY"), "2000")
}

func TestTracingOffAndAFreshKey(t *testing.T) {
	first, second := mustRender(t, options(t, "otlp-endpoint=none")), mustRender(t, options(t, ""))
	equal(t, "tracing settings", len(first.data["ConfigMap/tracing"]), 0)
	if key := first.data["Secret/jwt"]["JWT_SECRET"]; len(key) < 32 || key == second.data["Secret/jwt"]["JWT_SECRET"] {
		t.Errorf("the key %q is short, or the same in two runs", key)
	}
}

func TestAMD64Only(t *testing.T) {
	for choice, want := range map[string][]string{
		"mongodb=sharded redis=cluster memcached=spread": nil,
		"stores=bitnami redis=cluster":                   nil,
		"app=calibration memcached=mcrouter":             nil,
		"memcached=mcrouter images=mcrouter=arm/mc:1":    nil,
		"app=upstream images=openresty-thrift=arm/or:1":  {"builds of social-network-microservices, media-frontend in"},
		"app=upstream stores=bitnami mongodb=sharded memcached=mcrouter": {
			"use stores=official", "use memcached=spread", "use app=builtin",
		},
	} {
		got := CheckArchitecture(options(t, choice), []record.Node{{Name: "a", Architecture: "arm64"}})
		if len(got) != len(want) {
			t.Fatalf("%s: got %q, want %d messages", choice, got, len(want))
		}
		for i, words := range want {
			if !strings.Contains(got[i].Error(), words) {
				t.Errorf("%s: %q lacks %q", choice, got[i], words)
			}
		}
	}
}

func TestImage(t *testing.T) {
	o := options(t, "registry=mirror.example.com/ images=bitnami-redis=own/redis:8,mcrouter=own/mcrouter:1")
	for image, want := range map[string]string{
		"grafana/k6:1.8.1":                        "mirror.example.com/grafana/k6:1.8.1",
		"redis:8.8.0":                             "mirror.example.com/library/redis:8.8.0",
		"docker.io/bitnamilegacy/redis:8.2.1":     "own/redis:8",
		"quay.io/evryfs/docker-mcrouter:0.40.0-8": "own/mcrouter:1",
		"kneepoint.local/kneepoint:0.1.0":         "kneepoint.local/kneepoint:0.1.0",
	} {
		equal(t, image, o.Image(image), want)
	}
}
