package params

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"kneepoint/images/kneepoint/internal/nodebench/score"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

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

// ParseNodeBenchmarks is Parse for the node-benchmarks template. readSuites returns the text in a ConfigMap.
// It is nil where there is no cluster, and a plan with custom suites then has no tests.
func ParseNodeBenchmarks(given map[string]string, readSuites func(configMap string) (string, error)) (spec.Plan, Problems) {
	values, problems := complete(NodeParameters(), given)
	r := &reader{values: values, problems: problems}
	p := spec.Plan{
		Parameters:       values,
		Keep:             r.flag("keep"),
		RolloutTimeoutS:  r.seconds("rollout-timeout", time.Second),
		NodeSelector:     r.selector("node-selector"),
		LoadNodeSelector: r.selector("load-node-selector"),
		Monitoring:       r.monitoring(),
		Power:            r.power(),
		System:           r.system(),
		Deployment:       r.deployment(),
	}
	p.NodeBenchmarks = &spec.NodeBenchmarks{
		Method: score.Method{
			Modes:      read(r, "thread-modes", parseModes),
			Iterations: r.count("iterations", 1, maxIterations),
			HangS:      r.seconds("hang-timeout", time.Second),
			StartS:     p.RolloutTimeoutS,
		},
		Tests:         r.tests(p.Deployment, readSuites),
		NodeCount:     r.count("node-count", 1, MaxNodeTests),
		BaselineNode:  values["baseline-node"],
		SlowThreshold: read(r, "slow-threshold", units.ParseShare),
	}
	return p, r.problems
}

func (r *reader) tests(options spec.Deployment, readSuites func(string) (string, error)) []score.Test {
	known, seconds := suite.Builtin(), r.seconds("test-duration", time.Second)
	if r.values["custom-suites"] != "" {
		name := read(r, "custom-suites", objectName("ConfigMap"))
		if name == "" || readSuites == nil {
			return nil
		}
		text, err := readSuites(name)
		var custom []score.Test
		if err == nil {
			custom, err = suite.Read(text)
		}
		if err != nil {
			r.report(fmt.Errorf("custom-suites: %w", err))
			return nil
		}
		known = append(known, custom...)
	}
	tests, err := suite.Select(known, splitList(r.values["suites"]))
	if err == nil && len(tests) == 0 {
		err = fmt.Errorf("%q names nothing", r.values["suites"])
	}
	if err != nil {
		r.report(fmt.Errorf("suites: %w", err))
	}
	for i, test := range tests {
		tests[i] = test.WithImages(func(name string) string { return r.testImage(options, name) })
		tests[i].Seconds = cmp.Or(seconds, test.Seconds)
	}
	return tests
}

// testImage resolves the name of an image parameter, or checks a suite's own image.
func (r *reader) testImage(options spec.Deployment, name string) string {
	image, source := name, "custom-suites"
	if _, isParameter := r.values[name+"-image"]; isParameter {
		image, source = r.image(name+"-image"), name+"-image"
	}
	if image == "" {
		return ""
	}
	if err := checkPinned(image); err != nil {
		r.report(fmt.Errorf("%s: %w", source, err))
	}
	if name == "toolbox" {
		return image
	}
	return options.Image(image)
}

func splitList(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func parseModes(text string) ([]string, error) {
	asked := splitList(text)
	if len(asked) == 0 || slices.ContainsFunc(asked, func(mode string) bool { return !slices.Contains(score.Modes, mode) }) {
		return nil, fmt.Errorf("%q is not a list of %s", text, strings.Join(score.Modes, ", "))
	}
	return slices.DeleteFunc(slices.Clone(score.Modes), func(mode string) bool { return !slices.Contains(asked, mode) }), nil
}

// CheckDefaults checks a cluster's own defaults, each against a template that has the parameter.
func CheckDefaults(defaults map[string]string) Problems {
	shared, nodesOnly := maps.Clone(defaults), map[string]string{}
	for _, parameter := range NodeParameters() {
		_, inBenchmark := Defaults()[parameter.Name]
		if value, given := defaults[parameter.Name]; given && !inBenchmark {
			nodesOnly[parameter.Name] = value
			delete(shared, parameter.Name)
		}
	}
	_, problems := Parse(shared)
	_, nodeProblems := ParseNodeBenchmarks(nodesOnly, nil)
	return append(problems, nodeProblems...)
}
