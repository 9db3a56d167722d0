package deploy

import (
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
		files, err := fetchArchive(t.Context(), source, sampleManifests(options(t, "app=upstream")).Archive)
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
		changed("socialNetwork/gen-lua/stub.lua", []byte("edited")):               "is not DeathStarBench at commit",
		changed("socialNetwork/gen-lua/extra.lua", nil):                           "its 5 .lua files",
		changed("socialNetwork/gen-lua/huge.lua", make([]byte, maxArchivedBytes)): "over 4 MiB",
		serve(t, http.StatusOK, archive(t, "", nil)):                              "its 0 .lua files",
		serve(t, http.StatusOK, whole[:len(whole)/2]):                             "damaged",
		serve(t, http.StatusOK, []byte("<html>Sign in</html>")):                   "not a .tar.gz",
		serve(t, http.StatusNotFound, nil):                                        "404",
		t.TempDir():                                                               "its 0 .lua files",
	} {
		_, err := fetchArchive(t.Context(), source, sampleManifests(options(t, "app=upstream")).Archive)
		wantError(t, err, words)
	}
}

func TestRenderHoldsLuaToThePinnedChecksum(t *testing.T) {
	o := options(t, "app=upstream upstream-source="+serve(t, http.StatusOK, archive(t, "top/", sampleLua)))
	_, err := Render(t.Context(), o)
	wantError(t, err, o.Application().Deploy.Archive.Checksum)
}

func TestUpstreamPods(t *testing.T) {
	r := mustRender(t, options(t, "app=upstream cluster-domain=corp.example nginx-workers=8 otlp-endpoint=http://traces.ops:4318"))
	equal(t, "command", r.pod("unique-id-service").Containers[0].Command[3:], []string{"UniqueIdService"})
	equal(t, "front end's containers", len(r.pod(frontend).Containers), 1)
	equal(t, "domain", r.env(frontend, "CLUSTER_DOMAIN"), "corp.example")
	equal(t, "workers", r.env(frontend, "NGINX_WORKERS"), "8")
	equal(t, "tracer", r.data["ConfigMap/tracing"]["OTEL_EXPORTER_OTLP_ENDPOINT"], "http://traces.ops:4318")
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

func TestUpstreamIsToldOfEachCacheServerAndOfMcrouter(t *testing.T) {
	stores := mustRender(t, options(t, "app=upstream memcached=spread replicas=user-memcached=2")).data["ConfigMap/stores"]
	equal(t, "servers", stores["USER_MEMCACHED_ADDR"], "user-memcached-0.user-memcached:11211,user-memcached-1.user-memcached:11211")
	equal(t, "protocol", mustRender(t, options(t, "app=upstream memcached=mcrouter")).data["ConfigMap/stores"]["MEMCACHED_PROTOCOL"], "text")
}
