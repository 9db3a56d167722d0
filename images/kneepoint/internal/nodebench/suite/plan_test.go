package suite_test

import (
	"errors"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func parseNodes(assignments ...string) (nodebench.Plan, params.Problems) {
	values, _ := params.ParseAssignments(assignments)
	_, benchmarks, problems := suite.ParsePlan(values, func(name string) (string, error) {
		if name != "mine" {
			return "", errors.New("not found")
		}
		return "{suite: mine, tests: [{name: own, image: 'example.com/tool:latest', command: [x], pattern: (x), metric: m, unit: u, better: more}]}", nil
	})
	return benchmarks, problems
}

func TestNodeBenchmarksDefaultToTheStudysMethod(t *testing.T) {
	got, problems := parseNodes("registry=mirror.example.com", "suites=sysbench-cpu, wrk2")
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	if got.Iterations != 15 || len(got.Modes) != 3 || got.SlowThreshold != 0.1 || len(got.Tests) != 2 || got.Tests[0].Seconds != 60 || got.Tests[1].Seconds != 30 {
		t.Fatalf("%+v", got)
	}
	if images := strings.Join(got.Tests[0].Images(), " "); !strings.HasPrefix(images, "mirror.example.com/deathstarbench/") || !strings.Contains(images, " kneepoint.local/toolbox:") {
		t.Errorf("only the third party's image should come from the mirror: %s", images)
	}
}

func TestEveryProblemOfNodeBenchmarksIsNamed(t *testing.T) {
	_, problems := parseNodes("suites=mine,nope,memtier", "custom-suites=mine", "iterations=0", "thread-modes=two", "test-duration=1.5s",
		"iteration=3", "sla=1s", "memtier-image=redis/memtier_benchmark", "tolerations=a=b:c")
	for _, want := range []string{
		`suites: "nope"`, "custom-suites: \"example.com/tool:latest\" is not pinned", "iterations:", "thread-modes:", "test-duration:",
		"did you mean iterations?", "sla: there is no such", "memtier-image:", "tolerations:",
	} {
		if !strings.Contains(problems.Error(), want) {
			t.Errorf("no %q in %v", want, problems)
		}
	}
	if _, problems := parseNodes("custom-suites=absent", "suites=mine"); len(problems) != 1 {
		t.Error(problems)
	}
}

func checkDefaults(defaults map[string]string) params.Problems {
	shared, nodesOnly := params.SplitDefaults(defaults)
	_, problems := params.Parse(shared)
	_, _, nodeProblems := suite.ParsePlan(nodesOnly, nil)
	return append(problems, nodeProblems...)
}

// One default of a cluster's install is set on every template that has the parameter.
func TestSharedParametersHaveTheSameDefaults(t *testing.T) {
	for _, parameter := range params.NodeParameters() {
		if other, shared := params.Defaults()[parameter.Name]; (shared && other != parameter.Default) || parameter.Description == "" {
			t.Errorf("%+v, against %q", parameter, other)
		}
	}
	if problems := checkDefaults(map[string]string{"toolbox-image": "example.com/toolbox:1", "sla": "1s"}); len(problems) > 0 {
		t.Error(problems)
	}
	if problems := checkDefaults(map[string]string{"iterations": "many"}); len(problems) != 1 {
		t.Error(problems)
	}
}
