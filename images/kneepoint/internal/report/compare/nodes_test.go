package compare_test

import (
	"math"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// scored is a run whose nodes a, b... have the given speeds, and latencies of 1,000 over their speed.
func scored(t *testing.T, name string, price, watts float64, speeds ...float64) nodebench.Result {
	t.Helper()
	p, benchmarks, problems := suite.ParsePlan(map[string]string{"suites": "ab,wrk2", "system-name": name}, nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	p.System.PricePerHour = price
	run := nodebench.Result{Benchmarks: benchmarks}
	run.Result = record.Result{SchemaVersion: 1, Run: "run-" + name, Status: record.Complete, Plan: p, Power: &record.Meter{Scope: record.WholeMachine}}
	for i, speed := range speeds {
		node := string(rune('a' + i))
		run.Nodes.Measured = append(run.Nodes.Measured, record.Node{Name: node, Architecture: "amd64"})
		for j, mean := range []float64{speed, 1000 / speed} {
			s := nodebench.New(benchmarks.Tests[j], "", node)
			s.Measure([]float64{mean * 0.99, mean, mean * 1.01})
			s.Cost(watts, price)
			run.Scores = append(run.Scores, s)
		}
	}
	run.Slow = nodebench.FindSlow(run.Scores, run.Twins(), 0.1)
	return run
}

func compareScored(t *testing.T, options compare.Options, all ...record.Saved) (compare.NodeComparison, error) {
	t.Helper()
	var systems []compare.System
	for _, run := range all {
		text, _ := record.JSON(run)
		found, err := compare.Read(run.Common().Run+".json", string(text), units.Either)
		if err != nil {
			t.Fatal(err)
		}
		systems = append(systems, found...)
	}
	options.Rack = compare.RackLimits{KW: 12, Units: 42}
	return compare.Nodes(systems, options)
}

func TestNodeScoresAreNormalisedToTheChosenSystem(t *testing.T) {
	c, err := compareScored(t, compare.Options{Baseline: "intel"}, scored(t, "arm", 1, 100, 198, 202, 90), scored(t, "intel", 2, 400, 100))
	if err != nil {
		t.Fatal(err)
	}
	rate, latency := c.Systems[0].Scores[0], c.Systems[0].Scores[1]
	for name, pair := range map[string][2]float64{
		"ratio": {*rate.Ratio, 2}, "per dollar": {*rate.PerDollarRatio, 4}, "per watt": {*rate.PerWattRatio, 8}, "latency": {*latency.Ratio, 2},
	} {
		if math.Abs(pair[0]-pair[1]) > 0.001 {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	if rate.Remark != "c is slow and left out" || rate.Difference != knee.Higher || latency.Difference != knee.Higher || latency.PerDollar != nil {
		t.Errorf("%+v %+v", rate, latency)
	}
	for format, want := range map[compare.Format]string{
		compare.Text: "c is slow", compare.HTML: "<svg", compare.Markdown: "against intel", compare.CSV: "arm,ab,,requests/s,more,200,", compare.JSON: `"ratio": 2`,
	} {
		if out, err := compare.Render(c, format); !strings.Contains(string(out), want) {
			t.Errorf("%s lacks %q (%v): %.1500s", format, want, err, out)
		}
	}
}

func TestEachKindOfNodeInARunIsASystem(t *testing.T) {
	mixed := scored(t, "mixed", 1, 0, 100, 50)
	mixed.Nodes.Measured[1].Architecture, mixed.Slow = "arm64", nil
	c, err := compareScored(t, compare.Options{Overrides: compare.Overrides{Prices: []string{"mixed (b)=0.5"}}}, mixed)
	if err != nil || len(c.Systems) != 2 {
		t.Fatal(c.Systems, err)
	}
	if a, b := c.Systems[0].Scores[0], c.Systems[1].Scores[0]; *b.Ratio != 0.5 || *b.PerDollar != 100 || a.PerDollar != nil || c.Contrasts[0].What != "architecture" {
		t.Errorf("%+v %+v %+v", a, b, c.Contrasts)
	}
}

func TestWattsOfDifferentScopesAreNotDivided(t *testing.T) {
	other := scored(t, "other", 0, 50, 100)
	other.Power.Scope = record.CPUPackage
	if c, err := compareScored(t, compare.Options{}, scored(t, "base", 0, 100, 100), other); err != nil || c.Systems[1].Scores[0].PerWattRatio != nil {
		t.Error(c.Systems, err)
	}
}

func TestExitCodesOfNodeComparisons(t *testing.T) {
	shorter, failed := scored(t, "new", 0, 0, 100), scored(t, "new", 0, 0, 100)
	shorter.Benchmarks.Tests[0].Seconds = 1
	failed.Scores[0].Status, failed.Scores[0].Summary = nodebench.Failed, nil
	for name, c := range map[string]struct {
		run   record.Saved
		force bool
		want  process.ExitCode
	}{
		"unchanged":      {run: scored(t, "new", 0, 0, 99.5)},
		"slower":         {run: scored(t, "new", 0, 0, 80), want: process.Regression},
		"maybe slower":   {run: scored(t, "new", 0, 0, 96.5), want: process.Inconclusive},
		"a failed test":  {run: failed, want: process.Invalid},
		"another method": {run: shorter, want: process.Invalid},
		"forced":         {run: shorter, force: true},
		"a knee":         {run: record.Result{SchemaVersion: 1, Run: "knee"}, want: 1},
	} {
		compared, err := compareScored(t, compare.Options{AllowedLoss: new(0.03), Force: c.force}, scored(t, "old", 0, 0, 100), c.run)
		if err == nil {
			err = compared.Err()
		}
		if process.ExitCodeOf(err) != c.want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTwinsFollowInstanceTypeAndZone(t *testing.T) {
	run := scored(t, "arm", 0, 0, 100, 50)
	a, b := &run.Nodes.Measured[0], &run.Nodes.Measured[1]
	a.InstanceType, a.CPUs, b.InstanceType, b.CPUs = "large", 64, "large", 32
	if slow := run.FindSlow(); len(slow) != 2 || slow[0].Node != "b" {
		t.Errorf("a node that lost half its CPUs: %+v", slow)
	}
	if b.Zone = "far"; len(run.FindSlow()) > 0 {
		t.Errorf("network tests of another zone: %+v", run.FindSlow())
	}
}

func TestAMajorityOfSlowNodesStillDescribesItsKind(t *testing.T) {
	c, err := compareScored(t, compare.Options{}, scored(t, "arm", 0, 0, 200, 50, 50))
	if err != nil || math.Abs(c.Systems[0].Scores[0].Summary.Mean-100) > 0.001 {
		t.Error(c.Systems, err)
	}
}

func TestClientsOfDifferentSizesAreNotAlike(t *testing.T) {
	small, large := scored(t, "small", 0, 0, 100), scored(t, "large", 0, 0, 100)
	small.Scores[0].Threads, large.Scores[0].Threads = 8, 64
	if _, err := compareScored(t, compare.Options{}, small, large); process.ExitCodeOf(err) != process.Invalid || !strings.Contains(err.Error(), ": ab (") {
		t.Error(err)
	}
}

func withMTUs(run nodebench.Result, ofNodes ...[]float64) nodebench.Result {
	for i, values := range ofNodes {
		s := nodebench.New(nodebench.Test{Name: "path-mtu", Unit: "bytes", Better: nodebench.Neither}, "", run.Nodes.Measured[i].Name)
		s.Measure(values)
		s.Cost(100, 1)
		run.Scores = append(run.Scores, s)
	}
	run.Slow = run.FindSlow()
	return run
}

func TestAnMTUIsShownButNeverAveragedRankedOrPriced(t *testing.T) {
	jumbo := withMTUs(scored(t, "jumbo", 1, 100, 100), []float64{9000, 9000})
	mixed := withMTUs(scored(t, "mixed", 1, 100, 100, 100, 100), []float64{9000, 9000}, []float64{1500, 1500}, []float64{9000, 1500})
	varied := mixed.Scores[len(mixed.Scores)-1]
	if varied.Summary.Mean != 1500 || varied.Summary.HasInterval() || varied.Watts != nil || varied.PerDollar != nil || len(mixed.Slow) > 0 ||
		mixed.Remark(varied) != "varies from 1500 to 9000, and the lowest is given" {
		t.Errorf("%+v, and flagged are %+v", varied, mixed.Slow)
	}
	c, err := compareScored(t, compare.Options{AllowedLoss: new(0.1)}, jumbo, mixed)
	if err != nil || c.Err() != nil {
		t.Fatal(err, c.Err())
	}
	if f := c.Systems[1].Scores[1]; f.Summary.Mean != 1500 || f.Ratio != nil || f.PerDollar != nil || f.PerWatt != nil || !strings.Contains(f.Remark, "varies") {
		t.Errorf("%+v", f)
	}
	if out, _ := compare.Render(c, compare.Markdown); !strings.Contains(string(out), "path-mtu is 1500 bytes, and the baseline's is 9000") {
		t.Errorf("%s", out)
	}
}
