package spec

import (
	"path"
	"strconv"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
)

// Deployment is the choices that shape what is deployed.
type Deployment struct {
	Namespace string `json:"namespace"`
	RunID     string `json:"run_id,omitempty"`
	// WorkflowNamespace is the only other namespace whose pods may call the application. Empty means kneepoint.
	WorkflowNamespace string `json:"-"`
	// Barrier adds the start barrier, which several load pods need, and any client outside the cluster.
	Barrier bool `json:"-"`

	App                 string `json:"app"`
	CalibrationCapacity int    `json:"calibration_capacity"`
	// Own is set if App names the folder of a user's own application.
	Own *Own `json:"own,omitempty"`

	// Nodes is the number of measured nodes.
	Nodes int `json:"nodes"`
	// NodeNames are the kubernetes.io/hostname values that measured pods are pinned to: none, or Nodes of them.
	NodeNames []string `json:"node_names,omitempty"`
	// LoadNodeNames are where the unmeasured pods run. On a cluster that is too small they may overlap NodeNames.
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
	// Images replaces images, by the last part of their name .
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

// choices has the parameters on which an application's choices may depend.
func (d Deployment) choices() map[string]string {
	return map[string]string{
		"app": d.App, "nodes": strconv.Itoa(d.Nodes), "stores": d.Stores, "mongodb": d.MongoDB, "redis": d.Redis, "memcached": d.Memcached,
	}
}

// TraceTag tells a deployment's traces from those of other runs, and of its run's other lanes.
func (d Deployment) TraceTag() string {
	if lane, isLane := strings.CutPrefix(d.Namespace, NamespaceOf(d.RunID)); isLane && d.RunID != "" {
		return d.RunID + lane
	}
	return d.RunID
}

// NeedsHelm reports whether rendering runs the helm program.
func (d Deployment) NeedsHelm() bool {
	return len(d.Application().Deploy.Charts) > 0 || (d.Own != nil && d.Own.Helm)
}

// Image returns the image to run in place of one that a manifest names, after the replacements and the mirror.
func (d Deployment) Image(image string) string {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return image
	}
	name := shortName(named)
	switch {
	case d.Images[name] != "":
		return d.Images[name]
	case name == "kneepoint" && d.KneepointImage != "":
		return d.KneepointImage
	case name == "socialnetwork" && d.SocialNetworkImage != "":
		return d.SocialNetworkImage
	case name == "kneepoint" || name == "socialnetwork" || d.Registry == "":
		return image
	}
	return strings.TrimSuffix(d.Registry, "/") + strings.TrimPrefix(named.String(), reference.Domain(named))
}

func shortName(named reference.Named) string {
	owner, name := path.Split(reference.Path(named))
	if owner == "bitnamilegacy/" {
		return "bitnami-" + name
	}
	return strings.TrimPrefix(name, "docker-")
}
