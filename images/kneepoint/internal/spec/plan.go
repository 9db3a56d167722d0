// Package spec holds what a run was asked to do, as plain types that are saved with its result.
package spec

import "fmt"

// Plan is everything that the parameters decide. It is saved with the result.
type Plan struct {
	// Parameters are the values that the rest was read from, defaults included.
	Parameters map[string]string `json:"parameters"`

	Deployment Deployment `json:"deployment"`
	Data       Data       `json:"data"`
	Load       Load       `json:"load"`
	Search     Search     `json:"search"`
	Monitoring Monitoring `json:"monitoring"`
	Power      Power      `json:"power,omitzero"`
	System     System     `json:"system,omitzero"`
	// MinKneeRPS is the lowest knee with which the workflow succeeds, or 0 for any.
	MinKneeRPS int `json:"min_knee_rps,omitempty"`

	// TimeLimitS is how long the run may keep its nodes, or 0 for as long as it needs.
	TimeLimitS int `json:"time_limit_s,omitempty"`

	// FlameGraph adds a profiled trial after the search.
	FlameGraph bool `json:"flame_graph,omitempty"`
	// Outside has clients outside the cluster send the load, for which each trial waits up to ClientTimeoutS.
	Outside        bool `json:"outside,omitempty"`
	ClientTimeoutS int  `json:"client_timeout_s,omitempty"`

	Reset           bool `json:"reset"`
	WarmupS         int  `json:"warmup_s"`
	Keep            bool `json:"keep"`
	RolloutTimeoutS int  `json:"rollout_timeout_s"`

	NodeSelector     string `json:"node_selector,omitempty"`
	LoadNodeSelector string `json:"load_node_selector,omitempty"`
	ShareNodes       bool   `json:"share_nodes,omitempty"`
	LoadImage        string `json:"load_image"`
	DeployImage      string `json:"deploy_image"`
}

// Sources of a graph, other than a URL.
const (
	SyntheticGraph  = "synthetic"
	ConfigMapPrefix = "configmap:"
)

// Data is what is seeded.
type Data struct {
	Graph string `json:"graph"`
	// Users is the size of a synthetic graph.
	Users        int    `json:"users"`
	PostsPerUser int    `json:"posts_per_user"`
	Concurrency  int    `json:"concurrency"`
	Seed         uint64 `json:"seed"`
}

// Monitoring is where figures are sent and read. Secrets are named, never held.
type Monitoring struct {
	PrometheusURL    string `json:"prometheus_url"`
	PrometheusSecret string `json:"prometheus_secret,omitempty"`
	PushgatewayURL   string `json:"pushgateway_url"`
	GrafanaURL       string `json:"grafana_url,omitempty"`
	GrafanaSecret    string `json:"grafana_secret,omitempty"`
	// GrafanaLink is Grafana's address in a browser.
	GrafanaLink string `json:"grafana_link,omitempty"`
	// JaegerURL is empty when no traces are to be read.
	JaegerURL      string `json:"jaeger_url,omitempty"`
	JaegerLink     string `json:"jaeger_link,omitempty"`
	ArgoLink       string `json:"argo_link,omitempty"`
	TracesPerTrial int    `json:"traces_per_trial,omitempty"`
}

// Power is how watts are to be had.
type Power struct {
	// Source is auto, none, or one kind of sensor.
	Source string `json:"source"`
	IdleS  int    `json:"idle_s"`
	// IdleWatts and PeakWatts are one node's, for an estimate. Both are given, or both are 0.
	IdleWatts float64 `json:"idle_watts,omitempty"`
	PeakWatts float64 `json:"peak_watts,omitempty"`
}

// System is what a comparison needs to know and can't measure. What wasn't given is zero.
type System struct {
	Name string `json:"name,omitempty"`
	// PricePerHour and UnitsPerServer are one node's.
	PricePerHour   float64 `json:"price_per_hour,omitempty"`
	UnitsPerServer float64 `json:"units_per_server,omitempty"`
}

// Barrier is the start barrier, in a run's namespace.
var Barrier = Service{Service: "barrier", Port: 8080}

// The Services and NetworkPolicies that open a run's target and barrier to clients outside the cluster.
const (
	OutsideTarget  = "kneepoint-outside"
	OutsideBarrier = "kneepoint-outside-barrier"
)

// NamespaceOf names a run's namespace.
func NamespaceOf(run string) string { return "kp-" + run }

// Assign gives the plan its run, and with it a namespace. The load goes there, unless the target already runs.
func (p *Plan) Assign(run string) {
	p.Deployment.RunID = run
	p.AssignLane(1)
}

// AssignLane points an assigned plan at one lane's namespace. The first lane has the run's own.
func (p *Plan) AssignLane(lane int) {
	p.Deployment.Namespace = NamespaceOf(p.Deployment.RunID)
	if lane > 1 {
		p.Deployment.Namespace += fmt.Sprint("-lane-", lane)
	}
	if target := p.Deployment.Application().Target; target.Port != 0 {
		p.Load.TargetURL = target.URL(p.Deployment.Namespace)
		p.Load.GateURL = Barrier.URL(p.Deployment.Namespace) + "/gate/"
	}
}
