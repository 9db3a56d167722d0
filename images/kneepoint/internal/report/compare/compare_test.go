package compare_test

import (
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

var (
	wall     = record.Meter{Source: "ipmi", Scope: record.WholeMachine}
	rapl     = record.Meter{Source: "rapl", Scope: record.CPUPackage}
	estimate = record.Meter{Source: "estimate", Scope: record.WholeMachine, Estimated: true}
)

func TestLatencyIsComparedAtACommonRate(t *testing.T) {
	aborted := failed(300, 50)
	aborted.Aborted = true
	invalid := passed(200, 9000)
	invalid.Verdict = record.Invalid
	type trials = []record.Trial
	for name, c := range map[string]struct {
		a, b  trials
		at    int
		ratio float64
		words string
	}{
		"the highest that both passed": {trials{passed(100, 5), passed(200, 40), failed(300, 3000)}, trials{passed(100, 5), passed(200, 10), passed(300, 20)}, 0, 4, "p99 at 200/s"},
		"repeats":                      {trials{passed(200, 10), passed(200, 40), invalid}, trials{passed(200, 10)}, 0, 2, "10 to 40"},
		"not one that also failed":     {trials{passed(100, 6), passed(200, 9), failed(200, 3000)}, trials{passed(100, 2), passed(200, 9)}, 0, 3, "p99 at 100/s"},
		"full length before probes":    {trials{passed(100, 6), probe(passed(200, 9), 20)}, trials{passed(100, 3), probe(passed(200, 9), 20)}, 0, 2, "p99 at 100/s"},
		"probes alone":                 {trials{probe(passed(100, 6), 20), passed(190, 9)}, trials{probe(passed(100, 3), 20), passed(210, 9)}, 0, absent, "latencies are not compared"},
		"no shared rate":               {trials{passed(190, 10), passed(210, 10)}, trials{passed(200, 10)}, 0, absent, "latencies are not compared"},
		"a chosen rate that failed":    {trials{passed(100, 5), failed(300, 3000)}, trials{passed(100, 5), passed(300, 30)}, 300, 100, "p99 at 300/s"},
		"a chosen rate cut short":      {trials{passed(300, 10), aborted}, trials{passed(300, 30)}, 300, absent, "a: It has no p99 at 300"},
	} {
		comparison := must(t, with(func(o *compare.Options) { o.AtRate = c.at }), run("a", bracket(200, 300), c.a...), run("b", bracket(200, 300), c.b...))
		wantFigure(t, name, comparison.Systems[1].VsBaseline.Latency.Value, c.ratio)
		wantWords(t, comparison, c.words)
	}
	_, err := try(t, with(func(o *compare.Options) { o.AtRate = 150 }), run("a", bracket(200, 300), passed(200, 5)))
	if err == nil || !strings.Contains(err.Error(), "offered [200]") {
		t.Errorf("a rate that nothing ran: %v", err)
	}
}

func TestALatencyRatioCarriesItsTrialsScatter(t *testing.T) {
	knee := fitted(190, 200, 210)
	for name, c := range map[string]struct {
		a, b      record.Result
		low, high float64
		drawn     bool
	}{
		// Logs of ln 2 on each side of their mean, with Student's 4.303 for two degrees of freedom.
		"repeats": {
			run("a", knee, passed(100, 10), passed(100, 20), passed(100, 40)), run("b", knee, passed(100, 10), passed(100, 10)), 0.35746, 11.19, true,
		},
		"one trial among others near the knee": {
			run("a", knee, passed(190, 20), passed(200, 10), failed(210, 40)), run("b", knee, passed(190, 10), passed(195, 10)), 0.10134, 39.47, true,
		},
		"one trial each": {run("a", knee, passed(100, 20)), run("b", knee, passed(100, 10)), absent, absent, false},
	} {
		comparison := must(t, usual, c.a, c.b)
		got := comparison.Systems[1].VsBaseline
		wantFigure(t, name, got.Latency.Value, 2)
		wantFigure(t, name+", low", got.Ranges["latency"].Low, c.low)
		wantFigure(t, name+", high", got.Ranges["latency"].High, c.high)
		bars := comparison.Page().Sections[0].Blocks[2].(page.Bars)
		if drawn := slices.ContainsFunc(bars.Groups, func(g page.Group) bool { return g.Label == "p99" }); drawn != c.drawn {
			t.Errorf("%s: drawn is %v", name, drawn)
		}
	}
}

func TestTheLeadersOfSeveralSystems(t *testing.T) {
	wantWords(t, must(t, usual, "name,rps,watts,price_per_hour\nold,100,100,1\nfast,400,800,8\nthrifty,200,100,4\nunpriced,300,,"),
		"The leader, and its closest rival: fast serves 1.33 times as much as unpriced",
		"of the 3 that can be ranked for a dollar, and its closest rival: old serves 2 times as much as fast for a dollar",
		"thrifty serves 2 times as much as old for a watt", "fast serves 4 times as much as old")
	wantWords(t, must(t, usual, "name,rps,bound\na,100,\nb,400,\ncapped,50,at-least"), "leaves the lead open: b serves at most 8 times as much as capped")
}

func TestRequestsPerWattPairsATrialsOwnRateAndWatts(t *testing.T) {
	c := must(t, usual, metered("a", fitted(950, 1000, 1050), 950, 500, wall), metered("b", fitted(950, 1000, 1050), 1045, 250, wall))
	b := c.Systems[1]
	wantFigure(t, "requests per watt", &b.Power.RequestsPerWatt, 4.18)
	wantFigure(t, "ratio", b.VsBaseline.PerWatt.Value, 2.2)
	if r := b.VsBaseline.Ranges["per_watt"]; *r.Low >= 2 || *r.High < *b.VsBaseline.PerWatt.Value {
		t.Errorf("%v to %v should span the ratio at the trials and at the knees", *r.Low, *r.High)
	}
	wantFigure(t, "servers per rack, by power", c.Systems[0].Rack.ServersPerRack, 24)
	wantFigure(t, "servers per rack, by space", b.Rack.ServersPerRack, 38)
	wantFigure(t, "kW to match", b.Rack.KWToMatch, 6)
	wantWords(t, c, "24 (23 to 26)", "taken to be 1U")
}

func TestWattsThatCannotBeCompared(t *testing.T) {
	knee := bracket(1000, 1100)
	for name, c := range map[string]struct {
		a, b           record.Result
		ratio, perRack float64
		words          string
	}{
		"wall against package": {metered("a", knee, 1000, 500, wall), metered("b", knee, 1000, 100, rapl), absent, absent, "not divided"},
		"two packages":         {metered("a", knee, 1000, 200, rapl), metered("b", knee, 1000, 100, rapl), 2, absent, "racks need those of the whole machine"},
		"an estimate":          {metered("a", knee, 1000, 500, estimate), metered("b", knee, 1000, 1000, wall), 0.5, 12, "0.5 [0.455 to 0.55] (estimate)"},
		"not at its knee":      {metered("a", knee, 1000, 500, wall), metered("b", atLeast(300), 300, 400, wall), absent, absent, "only between exact knees"},
		"far from the knee":    {metered("a", knee, 1000, 500, wall), metered("b", knee, 500, 400, wall), absent, absent, "no latency or power at the knee"},
		"no meter":             {metered("a", knee, 1000, 500, wall), run("b", knee, passed(1000, 5)), absent, absent, "Requests/s per watt"},
	} {
		comparison := must(t, with(func(o *compare.Options) { o.Force = true }), c.a, c.b)
		b := comparison.Systems[1]
		wantFigure(t, name, b.VsBaseline.PerWatt.Value, c.ratio)
		wantFigure(t, name+", servers per rack", b.Rack.ServersPerRack, c.perRack)
		if estimated := c.a.Power.Estimated; b.VsBaseline.PerWattEstimated != estimated || b.Rack.Estimated != estimated {
			t.Errorf("%s: the marks of an estimate are wrong in %+v", name, b)
		}
		wantWords(t, comparison, c.words)
	}
}

func TestRacks(t *testing.T) {
	c := must(t, with(func(o *compare.Options) { o.TargetRPS = 10000 }), "name,rps,watts,servers,units_per_server,price_per_hour\n"+
		"exact fit,300,1200,3,1,6\ntall,300,100,1,4,\ndense,100,100,1,0.5,\nhungry,100,13000,1,1,\nunmetered,50,,1,2,")
	for i, want := range [][5]float64{
		{30, 30, 1, 12, 100}, {9, 10, 10.0 / 9, 1, 34}, {76, 30, 30.0 / 76, 3, 100}, {0, 30, absent, 390, 100}, {absent, 60, absent, absent, 200},
	} {
		s := c.Systems[i]
		for j, got := range []*float64{s.Rack.ServersPerRack, s.Rack.ServersToMatch, s.Rack.RacksToMatch, s.Rack.KWToMatch, &s.Target.Servers} {
			wantFigure(t, s.Name, got, want[j])
		}
	}
	wantFigure(t, "the target's price", c.Systems[0].Target.PricePerHour, 200)
	wantFigure(t, "the target's kW", c.Systems[0].Target.KW, 40)
}

func onNodes(r record.Result, nodes int, system spec.System) record.Result {
	r.Plan.Deployment.Nodes, r.Plan.System = nodes, system
	return r
}

func TestARunsPriceIsOneNodes(t *testing.T) {
	a := onNodes(run("run-a", bracket(1000, 1100)), 1, spec.System{Name: "small", PricePerHour: 2})
	b := onNodes(run("run-b", bracket(3000, 3100)), 3, spec.System{Name: "large", PricePerHour: 2})
	got := must(t, usual, a, b).Systems[1]
	wantFigure(t, "price", got.PricePerHour, 6)
	wantFigure(t, "requests per dollar", got.RequestsPerDollar, 1_800_000)
	wantFigure(t, "value", got.VsBaseline.ThroughputValue.Value, 1)

	c := must(t, with(func(o *compare.Options) {
		o.Baseline = "x=y"
		o.Overrides = compare.Overrides{Names: []string{"run-b=x=y"}, Prices: []string{"5", "x=y=$0.50/h"}, Units: []string{"file1=2U"}}
	}), a, b)
	wantFigure(t, "the price given to all", c.Systems[0].PricePerHour, 5)
	wantFigure(t, "the price given to one", c.Systems[1].PricePerHour, 1.5)
	wantFigure(t, "the ratio to the renamed baseline", c.Systems[0].VsBaseline.Price.Value, 0.3)
	wantFigure(t, "units", c.Systems[0].Rack.ServersBySpace, 19)
	wantFigure(t, "the other's units", c.Systems[1].UnitsPerServer, absent)
}

func TestSystemsThatShareAName(t *testing.T) {
	named := func(id string, nodes int, rps float64) record.Result {
		return onNodes(run(id, fitted(rps*0.98, rps, rps*1.02)), nodes, spec.System{Name: "altra"})
	}
	for _, c := range []struct {
		inputs  []any
		want    string
		scaling int
	}{
		{[]any{named("a", 3, 2400), named("b", 1, 1000)}, "altra (3-node), altra (1-node)", 1},
		{[]any{named("a", 1, 1000), named("b", 1, 1000), named("c", 2, 1800)}, "altra (a), altra (b), altra (c)", 0},
		{[]any{named("a", 1, 1000), named("a", 1, 900)}, "altra (file1), altra (file2)", 0},
		{[]any{"name,rps,servers\nx,1,1\nx,2,2\ny,3,3"}, "x (1-node), x (2-node), y", 1},
		{[]any{run("a", bracket(10, 11)), onNodes(run("b", atLeast(15)), 2, spec.System{})}, "a, b", 1},
	} {
		comparison := must(t, usual, c.inputs...)
		var names []string
		for _, s := range comparison.Systems {
			names = append(names, s.Name)
		}
		if got := strings.Join(names, ", "); got != c.want || len(comparison.Scaling) != c.scaling {
			t.Errorf("got %s with %d scaling group(s), want %s with %d", got, len(comparison.Scaling), c.want, c.scaling)
		}
	}

	c := must(t, usual, named("a", 3, 2400), named("b", 1, 1000))
	wantFigure(t, "efficiency", c.Scaling[0].Sizes[1].Efficiency, 0.8)
	wantWords(t, c, "2.4 (2.33 to 2.47)", ", on 3 servers against 1")
	if _, err := try(t, with(func(o *compare.Options) { o.Baseline = "altra" }), named("a", 3, 2400), named("b", 1, 1000)); err == nil || !strings.Contains(err.Error(), "fits 2 systems") {
		t.Errorf("an ambiguous baseline: %v", err)
	}
	other := named("c", 2, 1800)
	other.Hardware["node1"] = record.Hardware{CPUModel: "EPYC"}
	if c := must(t, usual, named("b", 1, 1000), other); c.Scaling != nil {
		t.Errorf("different CPUs were taken for one system: %+v", c.Scaling)
	}
}

func TestRunsMeasuredDifferentlyAreRefused(t *testing.T) {
	withParameter := func(name, value string) record.Result {
		r := run("b", bracket(10, 11))
		var problems params.Problems
		if r.Plan, problems = params.Parse(map[string]string{name: value}); problems != nil {
			t.Fatal(problems)
		}
		return r
	}
	for _, c := range [][3]string{
		{"app", "upstream", "application"}, {"workload", "compose-post", "workload"}, {"sla", "1s", "SLA"}, {"sla-percentile", "99.9", "SLA"},
		{"error-budget", "0.1%", "SLA"}, {"duration", "1m", "trial length"}, {"generator", "k6", "generator"}, {"pages", "upstream", "pages read"},
	} {
		other := withParameter(c[0], c[1])
		if _, err := try(t, usual, run("a", bracket(10, 11)), other); process.ExitCodeOf(err) != process.Invalid || !strings.Contains(err.Error(), "- "+c[2]+": a has") {
			t.Errorf("%s: got %v", c[0], err)
		}
		wantWords(t, must(t, with(func(o *compare.Options) { o.Force = true }), run("a", bracket(10, 11)), other), "was forced. The runs differ in "+c[2])
	}
	for _, c := range [][2]string{{"sla", "2000ms"}, {"error-budget", "1%"}, {"duration", "300s"}, {"start-rate", "7"}} {
		if got := must(t, usual, run("a", bracket(10, 11)), withParameter(c[0], c[1])).Contrasts; got != nil {
			t.Errorf("%v changes nothing that matters, but gave %v", c, got)
		}
	}
	wantWords(t, must(t, usual, run("a", bracket(10, 11)), withParameter("mongodb", "sharded")), "mongodb     standalone  sharded")
}

func TestPagesAndForksAreMethods(t *testing.T) {
	measured := func(name, workload, pages, fork string) record.Result {
		r := run(name, bracket(10, 11), passed(10, 5))
		r.Plan.Load.Workload, r.Plan.Load.Pages, r.Trials[0].Generator.Fork = workload, pages, fork
		return r
	}
	for _, c := range []struct{ workload, pagesA, pagesB, forkB, refusal string }{
		{"mixed", "", "existing", "dsb", "pages read: a has upstream; b has existing"},
		{"mixed", "", "upstream", "dsb", ""},
		{"compose-post", "upstream", "existing", "dsb", ""},
		{"mixed", "existing", "existing", "giltene", "wrk2's fork: a has dsb; b has giltene"},
	} {
		_, err := try(t, usual, measured("a", c.workload, c.pagesA, "dsb"), measured("b", c.workload, c.pagesB, c.forkB))
		if (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestDifferencesThatMisleadAreListed(t *testing.T) {
	a, b := run("a", bracket(10, 11)), run("b", bracket(10, 11))
	a.Hardware["node1"] = record.Hardware{ThreadsPerCore: 2, L3Domains: 1, Hypervisor: "none", IdleDriver: "intel_idle", Boost: "on", MTU: 1500, Governor: "performance"}
	b.Hardware["node1"] = record.Hardware{ThreadsPerCore: 1, L3Domains: 2, Hypervisor: "kvm", IdleDriver: "haltpoll", Boost: "off", MTU: 1500}
	b.Hardware["node2"] = record.Hardware{MTU: 9000}
	b.Nodes.Measured = append(b.Nodes.Measured, record.Node{Name: "node2", Architecture: "amd64", CPUs: 32})
	c := must(t, usual, a, b)
	wantWords(t, c, "known to mislead: threads per core, L3 domains, hypervisor, idle driver, boost, MTU.", "1500 / 9000", "b: These may differ too, as the nodes didn't show them: governor.")
	if slices.ContainsFunc(c.Contrasts, func(d compare.Contrast) bool { return d.Effect == "" }) {
		t.Errorf("something alike is listed: %v", c.Contrasts)
	}
}

func TestNamesStayText(t *testing.T) {
	c := must(t, usual, "name,rps,watts\n=1+1,10,5\n\"<script>alert(1)</script>|\x07\n*x*\",20,5")
	for format, unwanted := range map[compare.Format]string{compare.HTML: "<script", compare.Markdown: "</script>|", compare.CSV: "\n=1+1", compare.Text: "\x07"} {
		if text := render(t, c, format); strings.Contains(text, unwanted) || !strings.Contains(text, "alert") {
			t.Errorf("%s has %q, or lost the name:\n%s", format, unwanted, text)
		}
	}
}

func TestTheCSVComparesAlikeWhenReadAgain(t *testing.T) {
	first := must(t, usual, metered("=a", fitted(950, 1000, 1050), 950, 500, estimate), metered("b", fitted(1900, 2000, 2100), 2100, 600, wall),
		metered("c", atLeast(3000), 3000, 100, rapl), metered("d", bracket(500, 600), 500, 100, wall))
	again := must(t, usual, render(t, first, compare.CSV))
	for i, s := range first.Systems {
		got, want := again.Systems[i].VsBaseline, s.VsBaseline
		if again.Systems[i].Name != s.Name || shown(got.Throughput) != shown(want.Throughput) || shown(got.PerWatt) != shown(want.PerWatt) ||
			got.PerWattEstimated != want.PerWattEstimated {
			t.Errorf("%s: got %v, want %v", s.Name, got, want)
		}
	}
}

func TestTheCSVNeverSetsLatenciesOfDifferentRatesAgainstEachOther(t *testing.T) {
	first := must(t, usual, run("a", bracket(15, 400), passed(15, 10)), run("b", bracket(30, 400), passed(30, 100)))
	wantFigure(t, "latency", must(t, usual, render(t, first, compare.CSV)).Systems[1].VsBaseline.Latency.Value, absent)
}

func TestSimulatedWattsAndTracingAreShown(t *testing.T) {
	lab, traced := metered("lab", bracket(1000, 1100), 1000, 200, rapl), metered("traced", bracket(1000, 1100), 1000, 200, rapl)
	lab.Nodes.Lab, lab.Plan.Deployment.OTLPEndpoint, traced.Plan.Deployment.OTLPEndpoint = true, "", "http://jaeger:4318"
	c := must(t, usual, traced, lab)
	if wantWords(t, c, "simulated", "tracing"); !c.Systems[1].VsBaseline.PerWattEstimated {
		t.Error("the ratio per watt is not marked")
	}
}

func shown(r knee.Ratio) [4]string {
	return [4]string{page.Maybe(r.Value), page.Maybe(r.Range.Low), page.Maybe(r.Range.High), page.Maybe(r.Range.Confidence)}
}
