package upstream

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// written returns the files for standalone stores, with some variables changed.
func written(t *testing.T, changes map[string]string) map[string]map[string]json.RawMessage {
	dir := t.TempDir()
	err := Write(dir, func(name string) string {
		switch value, changed := changes[name]; {
		case changed:
			return value
		case strings.HasSuffix(name, "_URI") || strings.HasSuffix(name, "_URL") || strings.HasSuffix(name, "_ADDR"):
			return "store:1"
		}
		return ""
	})
	files := map[string]map[string]json.RawMessage{}
	for _, name := range []string{"service-config.json", "jaeger-config.yml", "jaeger-config.json"} {
		var entries map[string]json.RawMessage
		text, readErr := os.ReadFile(filepath.Join(dir, name))
		if err := errors.Join(err, readErr, json.Unmarshal(text, &entries)); err != nil {
			t.Fatal(err)
		}
		files[name] = entries
	}
	return files
}

func TestTheSettingsFollowTheVariables(t *testing.T) {
	for _, c := range []struct{ variable, value, file, entry, want string }{
		{"JWT_SECRET", "key", "service-config.json", "secret", `"key"`},
		{"USER_MONGODB_URI", "mongodb://root:pass@mongos:27017", "service-config.json", "user-mongodb", `"addr": "root:pass@mongos"`},
		{"HOME_TIMELINE_REDIS_URL", "redis-cluster://c:6379", "service-config.json", "home-timeline-redis", `"use_cluster": 1`},
		{"HOME_TIMELINE_REDIS_URL", "redis://one:6379", "service-config.json", "home-timeline-redis", `"use_cluster": 0`},
		{"HOME_TIMELINE_REDIS_REPLICAS", "copies:6379", "service-config.json", "redis-replica", `"addr": "copies"`},
		{"HOME_TIMELINE_REDIS_REPLICAS", "copies:6379", "service-config.json", "home-timeline-redis", `"use_replica": 1`},
		{"USER_MEMCACHED_ADDR", "a:11211,b:11211", "service-config.json", "url-shorten-memcached", `"addr": "a:11211 --SERVER=b"`},
		{"MEMCACHED_PROTOCOL", "text", "service-config.json", "user-memcached", `"binary_protocol": 0`},
		{"MEMCACHED_PROTOCOL", "", "service-config.json", "user-memcached", `"binary_protocol": 1`},
		{"OTEL_EXPORTER_OTLP_ENDPOINT", "http://traces.ops:4318", "jaeger-config.yml", "reporter", `"traces.ops:6831"`},
		// The client takes 0 for its default, and traces the ids up to this share of 2^64.
		{"OTEL_TRACES_SAMPLER_ARG", "", "jaeger-config.json", "sampler", `"param": 1e-30`},
	} {
		if got := string(written(t, map[string]string{c.variable: c.value})[c.file][c.entry]); !strings.Contains(got, c.want) {
			t.Errorf("with %s=%s, %s is %s", c.variable, c.value, c.entry, got)
		}
	}
}

func TestAMissingStoreIsNamed(t *testing.T) {
	if err := Write(t.TempDir(), func(string) string { return "" }); err == nil || !strings.Contains(err.Error(), "USER_MONGODB_URI has no host") {
		t.Errorf("got %v", err)
	}
}
