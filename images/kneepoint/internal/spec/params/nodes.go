package params

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// NodeBenchmarks is the template's name.
const NodeBenchmarks = "node-benchmarks"

const (
	maxIterations = 100
	// MaxNodeTests is counted over all nodes, and keeps a workflow's status inside what Argo can store.
	MaxNodeTests = 1000
)

var nodeForm = sync.OnceValue(func() []Parameter { return formOf("node-benchmarks.yaml") })

// NodeParameters is Parameters for the node-benchmarks template.
var NodeParameters = sync.OnceValue(func() []Parameter {
	taken := slices.Concat(nodeOnlySettings, sharedSettings)
	return slices.Concat(nodeForm(), settingsWhere(func(name string) bool { return slices.Contains(taken, name) }))
})

func splitList(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// NodeOptions are the parameters that only the node-benchmarks template has. Package suite turns them into tests.
type NodeOptions struct {
	Suites, Modes                             []string
	CustomSuites, BaselineNode                string
	Iterations, NodeCount, TestSeconds, HangS int
	SlowThreshold                             float64
}

// ParseNodes is Parse for the node-benchmarks template.
func ParseNodes(given map[string]string) (spec.Plan, NodeOptions, Problems) {
	r := newReader(NodeParameters(), given)
	p, options := r.common(), NodeOptions{
		Suites:        splitList(r.values["suites"]),
		Modes:         splitList(r.values["thread-modes"]),
		CustomSuites:  read(r, "custom-suites", objectName("ConfigMap")),
		BaselineNode:  r.values["baseline-node"],
		Iterations:    r.count("iterations", 1, maxIterations),
		NodeCount:     r.count("node-count", 1, MaxNodeTests),
		TestSeconds:   r.seconds("test-duration", time.Second),
		HangS:         r.seconds("hang-timeout", time.Second),
		SlowThreshold: read(r, "slow-threshold", units.ParseShare),
	}
	read(r, "resume", func(id string) (string, error) { return id, CheckRunID(id) })
	return p, options, r.problems
}

// SplitDefaults sorts a cluster's own defaults into those that the benchmark template has, and those of node-benchmarks alone.
func SplitDefaults(defaults map[string]string) (shared, nodesOnly map[string]string) {
	shared, nodesOnly = maps.Clone(defaults), map[string]string{}
	for _, parameter := range NodeParameters() {
		_, inBenchmark := Defaults()[parameter.Name]
		if value, given := defaults[parameter.Name]; given && !inBenchmark {
			nodesOnly[parameter.Name] = value
			delete(shared, parameter.Name)
		}
	}
	return shared, nodesOnly
}
