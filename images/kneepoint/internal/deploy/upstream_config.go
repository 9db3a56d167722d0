package deploy

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/url"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

// upstreamConfig returns the files that upstream's programs read, as the data of a Secret.
func upstreamConfig(o spec.Deployment, stores map[string]any, jwtSecret string) (map[string]any, error) {
	config, err := serviceConfig(o, stores)
	if err != nil {
		return nil, err
	}
	config["secret"] = jwtSecret
	servicesTracer, err := tracerConfig(o)
	if err != nil {
		return nil, err
	}
	nginxTracer := maps.Clone(servicesTracer)
	nginxTracer["service_name"] = "nginx-web-server"

	data := map[string]any{}
	// JSON is YAML too.
	for name, contents := range map[string]any{
		"service-config.json": config, "jaeger-config.yml": servicesTracer, "jaeger-config.json": nginxTracer,
	} {
		encoded, err := json.MarshalIndent(contents, "", "  ")
		if err != nil {
			return nil, err
		}
		data[name] = secretValue(encoded)
	}
	return data, nil
}

// peer is an entry of service-config.json, with upstream's own pool settings.
func peer(host string, port int) map[string]any {
	return map[string]any{"addr": host, "port": port, "connections": 512, "timeout_ms": 10000, "keepalive_ms": 10000}
}

// serviceConfig translates the stores ConfigMap, so that upstream's services follow every topology.
func serviceConfig(o spec.Deployment, stores map[string]any) (map[string]any, error) {
	config := map[string]any{"ssl": map[string]any{"enabled": false}}
	for _, service := range services {
		entry := peer(service, 9090)
		// Ids are made from this interface's MAC address.
		entry["netif"] = "eth0"
		config[service] = entry
	}

	var missing []string
	store := func(name, setting string) map[string]any {
		variable := strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_" + setting
		address, _ := stores[variable].(string)
		if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
			address = rest
		}
		// The services paste addr into a URI, so it keeps any user:password@.
		colon := strings.LastIndex(address, ":")
		port, err := strconv.Atoi(address[colon+1:])
		if colon < 0 || err != nil {
			missing = append(missing, variable)
			return peer("", 0)
		}
		return peer(address[:colon], port)
	}

	for _, database := range databases {
		config[database+"-mongodb"] = store(database, "MONGODB_URI")
	}
	for _, keyspace := range keyspaces {
		replicated := o.Redis == spec.RedisReplicated && keyspace == "home-timeline"
		entry := store(keyspace, "REDIS_URL")
		entry["use_cluster"], entry["use_replica"] = flag(o.RedisClusters() > 0), flag(replicated)
		config[keyspace+"-redis"] = entry
		if replicated {
			config["redis-primary"], config["redis-replica"] = store(keyspace, "REDIS_URL"), store(keyspace, "REDIS_REPLICAS")
		}
	}
	for _, cache := range caches {
		entry := store(cache, "MEMCACHED_ADDR")
		entry["binary_protocol"] = flag(o.Memcached != spec.MemcachedMcrouter)
		if o.Memcached == spec.MemcachedSpread {
			// The services hand "--SERVER=addr:port" to libmemcached, which hashes keys over every server listed.
			entry["addr"] = strings.TrimSuffix(strings.Join(memcachedServers(o, cache), " --SERVER="), ":11211")
		}
		config[cache+"-memcached"] = entry
	}
	// url-shorten-service aborts without this entry, but never connects to it.
	config["url-shorten-memcached"] = config["user-memcached"]

	if len(missing) > 0 {
		return nil, fmt.Errorf("the stores ConfigMap has no host and port in %s", strings.Join(missing, ", "))
	}
	return config, nil
}

func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}

// tracerConfig configures the Jaeger client, which speaks only to an agent's UDP port.
func tracerConfig(o spec.Deployment) (map[string]any, error) {
	// With tracing off the client still resolves its agent's name, and nginx's handlers still need a tracer.
	host, sampling := "127.0.0.1", 0.0
	if o.OTLPEndpoint != "" {
		endpoint, err := url.Parse(o.OTLPEndpoint)
		if err != nil {
			return nil, err
		}
		host, sampling = endpoint.Hostname(), o.TraceSampling
	}
	// Version 0.4.2 of the client replaces a 0 with 0.001, whatever the sampler, so "const" with 0 would trace every
	// request. This share is less than one in all the 2^64 trace ids.
	const never = 1e-30
	return map[string]any{
		"disabled": false,
		"sampler":  map[string]any{"type": "probabilistic", "param": max(sampling, never)},
		"reporter": map[string]any{
			"localAgentHostPort": net.JoinHostPort(host, "6831"), "queueSize": 1000000, "bufferFlushInterval": 10, "logSpans": false,
		},
	}, nil
}
