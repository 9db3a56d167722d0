package spec

import corev1 "k8s.io/api/core/v1"

// Values of Options.App.
const (
	AppBuiltin     = "builtin"
	AppUpstream    = "upstream"
	AppCalibration = "calibration"
)

// Values of Options.Stores.
const (
	StoresOfficial = "official"
	StoresBitnami  = "bitnami"
)

// Topologies: values of Options.MongoDB, Options.Redis and Options.Memcached.
const (
	Standalone        = "standalone"
	MongoDBSharded    = "sharded"
	RedisCluster      = "cluster"
	RedisOneCluster   = "one-cluster"
	RedisReplicated   = "replicated"
	MemcachedSpread   = "spread"
	MemcachedMcrouter = "mcrouter"
)

// Deployment are the choices that shape a deployment. Start from Defaults or FromParameters.
type Deployment struct {
	Namespace string `json:"namespace"`
	RunID     string `json:"run_id,omitempty"`
	// WorkflowNamespace is the only other namespace whose pods may call the front end and the keeper. Empty means kneepoint.
	WorkflowNamespace string `json:"-"`

	App                 string `json:"app"`
	CalibrationCapacity int    `json:"calibration_capacity"`

	// Nodes is the number of measured nodes.
	Nodes int `json:"nodes"`
	// NodeNames are the kubernetes.io/hostname values that measured pods are pinned to: none, or Nodes of them.
	NodeNames []string `json:"node_names,omitempty"`
	// LoadNodeNames are where the keeper runs. On a cluster that is too small they may overlap NodeNames.
	LoadNodeNames []string            `json:"load_node_names,omitempty"`
	Tolerations   []corev1.Toleration `json:"tolerations,omitempty"`

	Stores         string `json:"stores"`
	MongoDB        string `json:"mongodb"`
	Redis          string `json:"redis"`
	RedisReplicas  int    `json:"redis_replicas"`
	Memcached      string `json:"memcached"`
	MemcachedCount int    `json:"memcached_count"`

	// Replicas overrides the replica count of workloads, by name.
	Replicas map[string]int `json:"replicas,omitempty"`
	// NginxWorkers is nginx's worker_processes; 0 means one for each CPU of the node.
	NginxWorkers int `json:"nginx_workers,omitempty"`
	// Resources overrides the requests and limits of each named workload's main container.
	Resources map[string]corev1.ResourceRequirements `json:"resources,omitempty"`

	// KneepointImage and SocialNetworkImage name this project's images; empty keeps the manifests' names.
	KneepointImage     string `json:"kneepoint_image,omitempty"`
	SocialNetworkImage string `json:"socialnetwork_image,omitempty"`
	// Images replaces images, by the last part of their name (mongo, redis, openresty-thrift).
	Images map[string]string `json:"images,omitempty"`
	// Registry takes the place of the registry host of every third-party image that Images doesn't replace.
	Registry   string `json:"registry,omitempty"`
	PullSecret string `json:"pull_secret,omitempty"`

	ClusterDomain string  `json:"cluster_domain"`
	TraceSampling float64 `json:"trace_sampling"`
	// OTLPEndpoint receives traces over OTLP/HTTP; empty turns tracing off. Upstream's services send to UDP port 6831
	// of the same host.
	OTLPEndpoint string `json:"otlp_endpoint,omitempty"`

	// Overlay is the user's kustomize component, applied last: https://host/repo.git//dir?ref=REF, or a local directory.
	Overlay string `json:"overlay,omitempty"`
	// OverlayCommit, which PinOverlay sets, is the commit of a git overlay that Render uses, wherever its ref has moved.
	OverlayCommit string `json:"overlay_commit,omitempty"`
	// UpstreamSource holds upstream's Lua: the URL of a .tar.gz of its repository, or a local checkout.
	UpstreamSource string `json:"upstream_source,omitempty"`
	// Charts holds Bitnami's charts: a chart repository's URL, or a local directory of unpacked charts.
	Charts string `json:"charts,omitempty"`
}

// DefaultDeployment returns the options of the builtin application on one node, with standalone stores.
func DefaultDeployment() Deployment {
	return Deployment{
		Namespace:           "socialnetwork",
		App:                 AppBuiltin,
		CalibrationCapacity: 1000,
		Nodes:               1,
		Stores:              StoresOfficial,
		MongoDB:             Standalone,
		Redis:               Standalone,
		RedisReplicas:       2,
		Memcached:           Standalone,
		MemcachedCount:      3,
		ClusterDomain:       "cluster.local",
		TraceSampling:       0.01,
		OTLPEndpoint:        "http://jaeger.monitoring.svc:4318",
	}
}

// NeedsHelm reports whether Render will run the helm program, which it looks for on PATH.
func (o Deployment) NeedsHelm() bool {
	return o.App != AppCalibration && o.Stores == StoresBitnami
}

// MergesTimelines reports whether a user's home and own timelines are one set in Redis, so that each shows both.
func (o Deployment) MergesTimelines() bool { return o.App == AppUpstream && o.Redis == RedisOneCluster }

// RedisClusters is the number of Redis clusters. Upstream gives both timelines the same key, so it takes two to keep
// them apart.
func (o Deployment) RedisClusters() int {
	switch {
	case o.Redis == RedisCluster && o.App == AppUpstream:
		return 2
	case o.Redis == RedisCluster || o.Redis == RedisOneCluster:
		return 1
	}
	return 0
}
