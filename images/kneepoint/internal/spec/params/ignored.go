package params

import (
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

// uses says that some parameters have an effect only with certain values of another, their chooser.
type uses struct {
	chooser    string
	values     []string
	parameters []string
}

var conditionalParameters = []uses{
	{"search", []string{"adaptive"}, []string{"probe-duration", "deciding-trials"}},
	{"search", []string{"bracket"}, []string{"bracket-trials"}},
	{"search", []string{"sweep"}, []string{"rates", "repeats", "aggregate", "rule", "stop-after-failures"}},
	{"search", []string{"adaptive", "bracket"}, []string{"start-rate", "abort"}},
	{"generator", []string{"wrk2"}, []string{"connections", "wrk2-image"}},
	{"generator", []string{"k6"}, []string{"abort", "k6-image"}},
	{"app", []string{"calibration"}, []string{"calibration-capacity"}},
	{"app", []string{"builtin"}, []string{"socialnetwork-image"}},
	{"app", []string{"upstream"}, []string{"upstream-source"}},
	{"app", []string{"builtin", "upstream"}, []string{
		"workload", "pages", "graph", "users", "posts-per-user", "seed-concurrency", "stores", "mongodb", "redis", "redis-replicas",
		"memcached", "memcached-count", "nginx-workers", "trace-sampling", "otlp-endpoint", "jaeger-url", "traces-per-trial", "helm-image", "charts",
	}},
	{"workload", []string{"mixed", "read-home-timeline", "read-user-timeline"}, []string{"pages"}},
	{"graph", []string{spec.SyntheticGraph}, []string{"users"}},
	{"stores", []string{"bitnami"}, []string{"helm-image", "charts"}},
	{"redis", []string{"replicated"}, []string{"redis-replicas"}},
	{"memcached", []string{"spread", "mcrouter"}, []string{"memcached-count"}},
}

// ignored names the submitted parameters that the plan's choices leave unused. That is no reason to refuse them, as a
// profile may hold the parameters of two searches.
func ignored(p spec.Plan, submitted map[string]string) (notes []string) {
	if p.NodeBenchmarks != nil {
		return nil
	}
	defaults := Defaults()
	// Argo's UI submits every parameter, so there a default is no wish.
	wholeForm := fillsIn(Form(), submitted)
	named := map[string]bool{}
	for _, use := range conditionalParameters {
		chosen := p.Parameters[use.chooser]
		if slices.Contains(use.values, chosen) {
			continue
		}
		var unused []string
		for _, name := range use.parameters {
			if value := strings.TrimSpace(submitted[name]); value != "" && !named[name] && (!wholeForm || value != defaults[name]) {
				unused, named[name] = append(unused, name), true
			}
		}
		if len(unused) > 0 {
			notes = append(notes, fmt.Sprintf("%s=%s ignores %s, which only %s=%s uses.",
				use.chooser, chosen, strings.Join(unused, ", "), use.chooser, strings.Join(use.values, " or ")))
		}
	}
	return notes
}
