// Package upstream writes the files from which DeathStarBench's published programs read their settings.
package upstream

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"kneepoint/images/socialnetwork/internal/config"
)

var services = []string{
	"compose-post", "home-timeline", "media", "post-storage", "social-graph", "text", "unique-id", "url-shorten",
	"user-mention", "user", "user-timeline",
}

type settings = map[string]any

// Write translates the builtin application's variables into files in dir, so that upstream follows every topology.
func Write(dir string, getenv func(string) string) error {
	peers, peersErr := serviceConfig(getenv)
	tracer, tracerErr := tracerConfig(getenv)
	if err := errors.Join(peersErr, tracerErr); err != nil {
		return err
	}
	nginxTracer := maps.Clone(tracer)
	nginxTracer["service_name"] = "nginx-web-server"
	// JSON is YAML too.
	for name, contents := range map[string]settings{"service-config.json": peers, "jaeger-config.yml": tracer, "jaeger-config.json": nginxTracer} {
		encoded, err := json.MarshalIndent(contents, "", "  ")
		if err := cmp.Or(err, os.WriteFile(filepath.Join(dir, name), encoded, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// peer is an entry of service-config.json, with upstream's own pool settings.
func peer(host string, port int) settings {
	return settings{"addr": host, "port": port, "connections": 512, "timeout_ms": 10000, "keepalive_ms": 10000}
}

func serviceConfig(getenv func(string) string) (entries settings, problems error) {
	entries = settings{"ssl": settings{"enabled": false}, "secret": getenv("JWT_SECRET")}
	for _, service := range services {
		entry := peer(service+"-service", 9090)
		// Ids are made from this interface's MAC address.
		entry["netif"] = "eth0"
		entries[service+"-service"] = entry
	}
	store := func(name, setting string) settings {
		address := getenv(config.Variable(name, setting))
		if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
			address = rest
		}
		// The services paste addr into a URI, so it keeps any user:password@.
		colon := strings.LastIndex(address, ":")
		port, err := strconv.Atoi(address[colon+1:])
		if colon < 0 || err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s has no host and port", config.Variable(name, setting)))
		}
		return peer(address[:max(colon, 0)], port)
	}
	flag := map[bool]int{true: 1}
	for _, database := range config.MongoOwners {
		entries[database+"-mongodb"] = store(database, "MONGODB_URI")
	}
	for _, keyspace := range config.RedisOwners {
		replicated := getenv(config.Variable(keyspace, "REDIS_REPLICAS")) != ""
		entry := store(keyspace, "REDIS_URL")
		entry["use_cluster"], entry["use_replica"] = flag[strings.HasPrefix(getenv(config.Variable(keyspace, "REDIS_URL")), "redis-cluster:")], flag[replicated]
		entries[keyspace+"-redis"] = entry
		if replicated {
			entries["redis-primary"], entries["redis-replica"] = store(keyspace, "REDIS_URL"), store(keyspace, "REDIS_REPLICAS")
		}
	}
	for _, cache := range config.MemcachedOwners {
		entry := store(cache, "MEMCACHED_ADDR")
		entry["binary_protocol"] = flag[getenv("MEMCACHED_PROTOCOL") != "text"]
		// The services hand "--SERVER=addr:port" to libmemcached, which hashes keys over every server listed.
		entry["addr"] = strings.ReplaceAll(fmt.Sprint(entry["addr"]), ",", " --SERVER=")
		entries[cache+"-memcached"] = entry
	}
	// url-shorten-service aborts without this entry, but never connects to it.
	entries["url-shorten-memcached"] = entries["user-memcached"]
	return entries, problems
}

// tracerConfig configures the Jaeger client, which speaks only to an agent's UDP port.
func tracerConfig(getenv func(string) string) (settings, error) {
	// With tracing off the client still resolves its agent's name, and nginx's handlers still need a tracer.
	endpoint, endpointErr := url.Parse(cmp.Or(getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), "http://127.0.0.1"))
	sampling, samplingErr := strconv.ParseFloat(cmp.Or(getenv("OTEL_TRACES_SAMPLER_ARG"), "0"), 64)
	if err := errors.Join(endpointErr, samplingErr); err != nil {
		return nil, err
	}
	// Version 0.4.2 of the client replaces a 0 with 0.001, whatever the sampler, so "const" with 0 would trace every
	// request. This share is less than one in all the 2^64 trace ids.
	const never = 1e-30
	return settings{
		"disabled": false,
		"sampler":  settings{"type": "probabilistic", "param": max(sampling, never)},
		"reporter": settings{
			"localAgentHostPort": net.JoinHostPort(endpoint.Hostname(), "6831"), "queueSize": 1000000, "bufferFlushInterval": 10, "logSpans": false,
		},
	}, nil
}
