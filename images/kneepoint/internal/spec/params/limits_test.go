package params_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/graph"
	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/seed"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func TestEachLimitIsReachedAndThenRefusedByName(t *testing.T) {
	for _, c := range []struct{ name, most, over, with, limit string }{
		{"start-rate", "1M", "1000001", "", "1000000"},
		{"max-rate", "1M", "1000001", "", "1000000"},
		{"rates", "1k,1M", "1k,1000001", "search=sweep", "1000000"},
		{"calibration-capacity", "1M", "1000001", "app=calibration", "1000000"},
		{"bracket-trials", "500", "501", "search=bracket", "500"},
		{"repeats", "500", "501", "search=sweep rates=1k", "500"},
		{"duration", "6h", "6h1s", "", "6h"},
		{"load-pods", "64", "65", "", "64"},
		{"users", "500000", "500001", "", "500000"},
		{"posts-per-user", "1000", "1001", "", "1000"},
		{"traces-per-trial", "10000", "10001", "", "10000"},
	} {
		values, _ := params.ParseAssignments(append(strings.Fields(c.with), c.name+"="+c.most))
		mustParse(t, values)
		values[c.name] = c.over
		if _, problems := params.Parse(values); len(problems) != 1 || !names(problems, c.name) || !strings.Contains(problems.Error(), " "+c.limit) {
			t.Errorf("%s=%s gives %v", c.name, c.over, problems)
		}
	}
}

func TestTheManualStatesTheLimits(t *testing.T) {
	text, err := os.ReadFile("../../../../../docs/parameters.md")
	if err != nil {
		t.Fatal(err)
	}
	for format, limit := range map[string]int{
		"| Rate | %s requests/s":    spec.MaxRate,
		"| Trials in a run | %s |":  spec.MaxTrials,
		"| Graph | %s users":        graph.MaxUsers,
		"%s lines of edges":         graph.MaxEdgeLines,
		"%s posts a user":           seed.MaxPostsPerUser,
		"| File | %s MiB":           textfile.MaxBytes >> 20,
		"| Parameter file | %s KiB": params.MaxFileBytes >> 10,
		"| Parameters | %s in":      params.MaxArguments,
		"each of up to %s KiB":      params.MaxValueBytes >> 10,
		"| Trials in a file | %s":   spec.HistoryLimit,
		"comparison | %s |":         compare.MaxSystems,
		"%s MiB in one reply":       traces.MaxReplyBytes >> 20,
	} {
		if want := fmt.Sprintf(format, page.Number(float64(limit))); !strings.Contains(string(text), want) {
			t.Errorf("docs/parameters.md lacks %q", want)
		}
	}
}
