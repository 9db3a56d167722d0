package deploy

import (
	"fmt"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// Parameter is a workflow parameter, and a flag of `kneepoint render`, that sets one of the Options.
type Parameter struct {
	Name        string
	Description string
	set         func(*spec.Deployment, string) error
}

// Parameters lists the parameters that FromParameters reads.
func Parameters() []Parameter {
	return []Parameter{
		{"app", "Application: builtin, upstream (DeathStarBench's images) or calibration",
			field(asText, func(o *spec.Deployment) *string { return &o.App })},
		{"calibration-capacity", "Requests per second that app=calibration can serve",
			field(units.ParseRate, func(o *spec.Deployment) *int { return &o.CalibrationCapacity })},
		{"nodes", "Number of measured nodes",
			field(asWhole, func(o *spec.Deployment) *int { return &o.Nodes })},
		{"tolerations", "Taints that the pods tolerate, as in dedicated=bench:NoSchedule,spot",
			func(o *spec.Deployment, text string) (err error) {
				o.Tolerations, err = parseTolerations(text)
				return err
			}},
		{"stores", "Source of the stores: official (images) or bitnami (charts)",
			field(asText, func(o *spec.Deployment) *string { return &o.Stores })},
		{"mongodb", "MongoDB topology: standalone, or sharded with a shard and a router for each node",
			field(asText, func(o *spec.Deployment) *string { return &o.MongoDB })},
		{"redis", "Redis topology: standalone, cluster, one-cluster (in which upstream merges its timelines), or replicated (the home timeline on a primary with read replicas)",
			field(asText, func(o *spec.Deployment) *string { return &o.Redis })},
		{"redis-replicas", "Read replicas of redis=replicated",
			field(asWhole, func(o *spec.Deployment) *int { return &o.RedisReplicas })},
		{"memcached", "Memcached topology: standalone, spread or mcrouter",
			field(asText, func(o *spec.Deployment) *string { return &o.Memcached })},
		{"memcached-count", "Servers in each cache of memcached=spread or mcrouter",
			field(asWhole, func(o *spec.Deployment) *int { return &o.MemcachedCount })},
		{"replicas", "Replica counts other than one a node, as in home-timeline-service=18,post-storage-memcached=3",
			func(o *spec.Deployment, text string) (err error) { o.Replicas, err = parseReplicas(text); return err }},
		{"nginx-workers", "nginx worker processes in each front end, or auto for one a CPU",
			field(asWorkers, func(o *spec.Deployment) *int { return &o.NginxWorkers })},
		{"resources", "Requests and limits, as in post-storage-mongodb.limits.cpu=200m,nginx-thrift.requests.memory=1Gi",
			func(o *spec.Deployment, text string) (err error) { o.Resources, err = parseResources(text); return err }},
		{"images", "Replacement images by short name, as in mongo=example.com/mongo:7.0.14",
			func(o *spec.Deployment, text string) (err error) { o.Images, err = parseImages(text); return err }},
		{"registry", "Mirror that holds the third-party images, as in registry.example.com/mirror",
			field(asText, func(o *spec.Deployment) *string { return &o.Registry })},
		{"pull-secret", "Name of the image pull Secret",
			field(asText, func(o *spec.Deployment) *string { return &o.PullSecret })},
		{"cluster-domain", "DNS domain of the cluster",
			field(asText, func(o *spec.Deployment) *string { return &o.ClusterDomain })},
		{"trace-sampling", "Share of requests that are traced, as in 0.1 or 10%",
			field(asShare, func(o *spec.Deployment) *float64 { return &o.TraceSampling })},
		{"otlp-endpoint", "URL that receives traces over OTLP/HTTP, or none",
			field(asEndpoint, func(o *spec.Deployment) *string { return &o.OTLPEndpoint })},
		{"overlay", "Your own kustomize component, as in https://example.com/team/repo.git//tuning?ref=v1",
			field(asText, func(o *spec.Deployment) *string { return &o.Overlay })},
		{"upstream-source", "URL of a .tar.gz of DeathStarBench's pinned commit, for a closed network",
			field(asText, func(o *spec.Deployment) *string { return &o.UpstreamSource })},
		{"charts", "URL of a mirror of Bitnami's chart repository, for a closed network",
			field(asText, func(o *spec.Deployment) *string { return &o.Charts })},
	}
}

// FromParameters reads Options from parameters' text. A parameter that is absent, empty or unreadable keeps its
// default, so that Validate can go on to report the other problems. Names that aren't in Parameters are ignored.
func FromParameters(values map[string]string) (spec.Deployment, []error) {
	options := spec.DefaultDeployment()
	var problems []error
	for _, parameter := range Parameters() {
		text := strings.TrimSpace(values[parameter.Name])
		if text == "" {
			continue
		}
		if err := parameter.set(&options, text); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", parameter.Name, err))
		}
	}
	return options, problems
}

func field[T any](parse func(string) (T, error), pick func(*spec.Deployment) *T) func(*spec.Deployment, string) error {
	return func(o *spec.Deployment, text string) error {
		value, err := parse(text)
		if err == nil {
			*pick(o) = value
		}
		return err
	}
}

func asText(text string) (string, error) { return text, nil }

func asWhole(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number", text)
	}
	return number, nil
}

// asShare also takes a bare 1, which OpenTelemetry's users write for "every request".
func asShare(text string) (float64, error) {
	if text == "1" {
		return 1, nil
	}
	return units.ParseShare(text)
}

func asWorkers(text string) (int, error) {
	if text == "auto" {
		return 0, nil
	}
	workers, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is neither a whole number nor auto", text)
	}
	return workers, nil
}

func asEndpoint(text string) (string, error) {
	if text == "none" {
		return "", nil
	}
	return text, nil
}
