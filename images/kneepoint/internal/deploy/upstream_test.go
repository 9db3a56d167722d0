package deploy

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/kustomize"
)

func TestLuaIsReadFromEachKindOfSource(t *testing.T) {
	withOthers := maps.Clone(sampleLua)
	withOthers["socialNetwork/wrk2/scripts/mixed.lua"] = []byte("unused")
	withOthers["socialNetwork/gen-lua/README.md"] = []byte("unused")
	checkout := map[string]string{"source.tar.gz": string(archive(t, "", withOthers))}
	for name, contents := range withOthers {
		checkout[name] = string(contents)
	}
	dir := writeFiles(t, t.TempDir(), checkout)
	for _, source := range []string{serve(t, http.StatusOK, archive(t, "top/", withOthers)), filepath.Join(dir, "source.tar.gz"), dir} {
		files, err := fetchLua(t.Context(), source, sampleLua.checksum())
		must(t, err)
		equal(t, source, files, sampleLua)
	}
}

func TestOtherLuaIsRefused(t *testing.T) {
	changed := func(name string, contents []byte) string {
		files := maps.Clone(sampleLua)
		files[name] = contents
		return serve(t, http.StatusOK, archive(t, "top/", files))
	}
	whole := archive(t, "top/", sampleLua)
	for source, words := range map[string]string{
		changed("socialNetwork/gen-lua/stub.lua", []byte("edited")):          "is not DeathStarBench at commit",
		changed("socialNetwork/gen-lua/extra.lua", nil):                      "its 5 Lua files",
		changed("socialNetwork/gen-lua/huge.lua", make([]byte, maxLuaBytes)): "over 4 MiB",
		serve(t, http.StatusOK, archive(t, "", nil)):                         "its 0 Lua files",
		serve(t, http.StatusOK, whole[:len(whole)/2]):                        "damaged",
		serve(t, http.StatusOK, []byte("<html>Sign in</html>")):              "not a .tar.gz",
		serve(t, http.StatusNotFound, nil):                                   "404",
		t.TempDir():                                                          "socialNetwork",
	} {
		_, err := fetchLua(t.Context(), source, sampleLua.checksum())
		wantError(t, err, words)
	}
}

func TestRenderHoldsLuaToThePinnedChecksum(t *testing.T) {
	o := options(t, "app=upstream upstream-source="+serve(t, http.StatusOK, archive(t, "top/", sampleLua)))
	_, err := Render(t.Context(), o)
	wantError(t, err, upstreamChecksum)
}

type upstreamPeer struct {
	Addr       string `json:"addr"`
	Port       int    `json:"port"`
	UseCluster int    `json:"use_cluster"`
	UseReplica int    `json:"use_replica"`
	Binary     int    `json:"binary_protocol"`
}

func upstreamSetting[T any](t *testing.T, r rendering, file, key string) T {
	t.Helper()
	var config map[string]json.RawMessage
	must(t, json.Unmarshal([]byte(r.data["Secret/upstream-config"][file]), &config))
	var value T
	must(t, json.Unmarshal(config[key], &value))
	return value
}

func TestUpstreamFollowsTheTopology(t *testing.T) {
	for choice, peers := range map[string]map[string]upstreamPeer{
		"": {
			"text-service":          {Addr: "text-service", Port: 9090},
			"user-mongodb":          {Addr: "user-mongodb", Port: 27017},
			"user-timeline-redis":   {Addr: "user-timeline-redis", Port: 6379},
			"url-shorten-memcached": {Addr: "user-memcached", Port: 11211, Binary: 1},
		},
		"mongodb=sharded redis=cluster memcached=mcrouter": {
			"user-mongodb":           {Addr: "mongos", Port: 27017},
			"home-timeline-redis":    {Addr: "redis-cluster", Port: 6379, UseCluster: 1},
			"user-timeline-redis":    {Addr: "user-timeline-redis-cluster", Port: 6379, UseCluster: 1},
			"post-storage-memcached": {Addr: "post-storage-mcrouter", Port: 5000},
		},
		"redis=one-cluster": {
			"home-timeline-redis": {Addr: "redis-cluster", Port: 6379, UseCluster: 1},
			"user-timeline-redis": {Addr: "redis-cluster", Port: 6379, UseCluster: 1},
		},
		"redis=replicated memcached=spread memcached-count=2": {
			"home-timeline-redis": {Addr: "home-timeline-redis", Port: 6379, UseReplica: 1},
			"user-timeline-redis": {Addr: "user-timeline-redis", Port: 6379},
			"redis-primary":       {Addr: "home-timeline-redis", Port: 6379},
			"redis-replica":       {Addr: redisReplicas, Port: 6379},
			"user-memcached": {
				Addr: "user-memcached-0.user-memcached:11211 --SERVER=user-memcached-1.user-memcached", Port: 11211, Binary: 1,
			},
		},
	} {
		r := mustRender(t, options(t, "app=upstream "+choice))
		for name, want := range peers {
			equal(t, choice+": "+name, upstreamSetting[upstreamPeer](t, r, "service-config.json", name), want)
		}
	}
}

func TestUpstreamPods(t *testing.T) {
	r := mustRender(t, options(t, "app=upstream cluster-domain=corp.example nginx-workers=8 otlp-endpoint=http://traces.ops:4318"))
	equal(t, "command", r.pod("unique-id-service").Containers[0].Command[3:], []string{"UniqueIdService"})
	equal(t, "front end's containers", len(r.pod(frontend).Containers), 1)
	equal(t, "domain", r.env(frontend, "CLUSTER_DOMAIN"), "corp.example")
	equal(t, "workers", r.env(frontend, "NGINX_WORKERS"), "8")
	equal(t, "key", upstreamSetting[string](t, r, "service-config.json", "secret"), r.data["Secret/jwt"]["JWT_SECRET"])
	for _, file := range []string{"jaeger-config.yml", "jaeger-config.json"} {
		equal(t, file, upstreamSetting[map[string]any](t, r, file, "reporter")["localAgentHostPort"], "traces.ops:6831")
	}

	var mounted []corev1.KeyToPath
	for _, volume := range r.pod(frontend).Volumes {
		if volume.Name == "lua-scripts" {
			mounted = volume.ConfigMap.Items
		}
	}
	equal(t, "mounted Lua", mounted, []corev1.KeyToPath{{Key: "wrk2-api.post.compose.lua", Path: "wrk2-api/post/compose.lua"}})
	equal(t, "Lua", r.data["ConfigMap/upstream-lua-scripts"], map[string]string{"wrk2-api.post.compose.lua": "return 'compose'\n"})
}

func TestUpstreamWithoutTracingAsksThePodsOwnResolver(t *testing.T) {
	r := mustRender(t, options(t, "app=upstream otlp-endpoint=none"))
	sampler := upstreamSetting[map[string]any](t, r, "jaeger-config.json", "sampler")
	// The client takes 0 for its default, and traces the ids up to this share of 2^64.
	if share := sampler["param"].(float64); sampler["type"] != "probabilistic" || share == 0 || share*(1<<64) >= 1 {
		t.Errorf("the sampler %v traces requests", sampler)
	}

	for workload, file := range map[string]string{frontend: "nginx.conf", "media-frontend": "media-frontend.conf"} {
		dir := writeFiles(t, t.TempDir(), map[string]string{"resolv.conf": "search run-7.svc\nnameserver 192.0.2.10\nnameserver 192.0.2.11\n"})
		script := strings.NewReplacer("/etc", dir, "/tmp", dir).Replace(r.pod(workload).Containers[0].Command[2])
		must(t, exec.CommandContext(t.Context(), "sh", "-c", script, "true").Run())
		written, err := os.ReadFile(filepath.Join(dir, "resolver.conf"))
		must(t, err)
		equal(t, workload, string(written), "resolver 192.0.2.10 valid=10s ipv6=off;\n")
		config, err := kustomize.Files.ReadFile("socialnetwork/components/upstream/" + file)
		must(t, err)
		equal(t, file+" includes it", strings.Contains(string(config), "include /tmp/resolver.conf;"), true)
	}
}
