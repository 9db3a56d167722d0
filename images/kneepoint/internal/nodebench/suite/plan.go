package suite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// ParsePlan reads the parameters of the node-benchmarks template. readSuites returns the text in a ConfigMap.
// It is nil where there is no cluster, and a plan with custom suites then has no tests.
func ParsePlan(given map[string]string, readSuites func(configMap string) (string, error)) (spec.Plan, nodebench.Plan, params.Problems) {
	p, options, problems := params.ParseNodes(given)
	modes := lo.Filter(nodebench.Modes, func(mode string, _ int) bool { return slices.Contains(options.Modes, mode) })
	if len(modes) == 0 || !lo.Every(modes, options.Modes) {
		problems = append(problems, fmt.Errorf("thread-modes: %q is not a list of %s", p.Parameters["thread-modes"], strings.Join(nodebench.Modes, ", ")))
	}
	benchmarks := nodebench.Plan{
		Method:    nodebench.Method{Modes: modes, Iterations: options.Iterations, HangS: options.HangS, StartS: p.RolloutTimeoutS},
		NodeCount: options.NodeCount, BaselineNode: options.BaselineNode, SlowThreshold: options.SlowThreshold,
	}
	if p.Parameters["custom-suites"] != "" && (options.CustomSuites == "" || readSuites == nil) {
		return p, benchmarks, problems
	}
	tests, err := chooseTests(options, readSuites)
	if err != nil {
		problems = append(problems, err)
	}
	for _, test := range tests {
		test = test.WithImages(func(name string) string {
			image, err := testImage(p, name)
			if err != nil {
				problems = append(problems, err)
			}
			return image
		})
		test.Seconds = cmp.Or(options.TestSeconds, test.Seconds)
		benchmarks.Tests = append(benchmarks.Tests, test)
	}
	// Tests share images, so a bad one is found many times.
	return p, benchmarks, lo.UniqBy(problems, error.Error)
}

// chooseTests returns the tests that it knows even if a name is unknown, so that their problems are named too.
func chooseTests(options params.NodeOptions, readSuites func(string) (string, error)) ([]nodebench.Test, error) {
	var custom []nodebench.Test
	if options.CustomSuites != "" {
		text, err := readSuites(options.CustomSuites)
		if err == nil {
			custom, err = Read(text)
		}
		if err != nil {
			return nil, fmt.Errorf("custom-suites: %w", err)
		}
	}
	tests, err := Select(append(Builtin(), custom...), options.Suites)
	if err == nil && len(tests) == 0 {
		err = errors.New("the list names nothing")
	}
	if err != nil {
		return tests, fmt.Errorf("suites: %w", err)
	}
	return tests, nil
}

// testImage resolves the name of an image parameter, or checks a suite's own image.
func testImage(p spec.Plan, name string) (string, error) {
	image, source := name, "custom-suites"
	if given, isParameter := p.Parameters[name+"-image"]; isParameter {
		image, source = given, name+"-image"
	}
	if err := params.CheckPinned(image); err != nil && image != "" {
		return "", fmt.Errorf("%s: %w", source, err)
	}
	if name == "toolbox" || image == "" {
		return image, nil
	}
	return p.Deployment.Image(image), nil
}
