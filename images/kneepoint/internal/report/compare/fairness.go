package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// The kinds of Contrast.
const (
	// KindMethod makes knees mean different things, and is refused unless forced.
	KindMethod   = "method"
	KindHardware = "hardware"
	KindSetting  = "setting"
)

// Contrast is a way in which the runs differ.
type Contrast struct {
	What string `json:"what"`
	Kind string `json:"kind"`
	// Values are by system, and lack those that didn't record this.
	Values map[string]string `json:"values"`
	// Effect is set if the difference is known to mislead.
	Effect string `json:"effect,omitempty"`
}

var methods = []struct {
	what string
	of   func(record.Result) string
}{
	{"application", func(r record.Result) string { return r.Plan.Deployment.AppName() }},
	{"workload", func(r record.Result) string { return r.Plan.Load.Workload + describeMix(r.Plan.Load) }},
	{"SLA", func(r record.Result) string { return describeSLA(r.Plan.Load.SLA) }},
	{"trial length", func(r record.Result) string { return (time.Duration(r.Plan.Search.DurationS) * time.Second).String() }},
	{"generator", func(r record.Result) string { return r.Plan.Load.Generator }},
	{"pages read", func(r record.Result) string { return r.Plan.Load.PageDraw() }},
}

// addContrast fills in the values of the systems that know a fact, and adds the contrast if those differ.
func (c *Comparison) addContrast(contrast Contrast, systems []*System, of func(*System) []string) Contrast {
	contrast.Values = map[string]string{}
	var all []string
	for _, s := range systems {
		// A run whose own nodes differ has several values.
		if values := distinct(of(s)); len(values) > 0 {
			slices.Sort(values)
			contrast.Values[s.Name], all = strings.Join(values, " / "), append(all, values...)
		}
	}
	if len(distinct(all)) > 1 {
		c.Contrasts = append(c.Contrasts, contrast)
	}
	return contrast
}

func (c *Comparison) findContrasts() {
	runs := c.runs()
	unrecorded := map[*System][]string{}
	add := func(contrast Contrast, of func(record.Result) []string) {
		contrast = c.addContrast(contrast, runs, func(s *System) []string { return of(*s.saved) })
		for _, s := range runs {
			if contrast.Effect != "" && len(contrast.Values) > 0 && contrast.Values[s.Name] == "" {
				unrecorded[s] = append(unrecorded[s], contrast.What)
			}
		}
	}
	for _, method := range methods {
		add(Contrast{What: method.what, Kind: KindMethod}, func(r record.Result) []string { return []string{method.of(r)} })
	}
	// The dsb fork times a request from its sending, and the others from when it was due.
	add(Contrast{What: "wrk2's fork", Kind: KindMethod}, describeGenerators(forkOf))
	for _, fact := range facts.Nodes {
		add(Contrast{What: fact.What, Kind: KindHardware, Effect: fact.Effect}, func(r record.Result) []string {
			return describeNodes(r, r.Nodes.Measured, fact.reader())
		})
	}
	add(Contrast{What: "load nodes", Kind: KindHardware}, describeSenders)
	add(Contrast{What: "clients' round trip", Kind: KindHardware}, describeRoundTrip)
	add(Contrast{What: "generator's version", Kind: KindSetting}, describeGenerators(func(g record.Generator) string { return g.Version }))
	add(Contrast{What: "tracing", Kind: KindSetting}, func(r record.Result) []string {
		if r.Plan.Deployment.App == "" {
			return nil
		}
		return []string{lo.Ternary(r.Plan.Deployment.OTLPEndpoint != "", "on", "off")}
	})
	for _, name := range facts.Settings {
		add(Contrast{What: name, Kind: KindSetting}, func(r record.Result) []string {
			if value, saved := r.Plan.Parameters[name]; saved {
				return []string{cmp.Or(value, "(empty)")}
			}
			return nil
		})
	}
	for _, s := range runs {
		if len(s.saved.Hardware) == 0 && len(runs) > 1 {
			s.note("The run didn't record its CPUs, so differences in SMT, caches, hypervisor and the like can't be seen.")
		} else if len(unrecorded[s]) > 0 {
			s.note("These may differ too, as the nodes didn't show them: %s.", strings.Join(unrecorded[s], ", "))
		}
	}
}

// checkFairness refuses runs that were not measured alike, or marks the comparison if it is forced.
func (c *Comparison) checkFairness(options Options) error {
	mustMatch := func(what string, of func(System) string) {
		c.addContrast(Contrast{What: what, Kind: KindMethod}, c.withKnees(), func(s *System) []string { return []string{of(*s)} })
	}
	gated := options.AllowedLoss != nil
	marked := slices.IndexFunc(c.Systems, func(s System) bool { return s.forced })
	// Runs alone have been checked fact by fact, and the rows of a forced comparison are known to differ.
	if marked < 0 && c.some(func(s System) bool { return s.saved == nil && s.method != "" }) {
		mustMatch("method", func(s System) string { return s.method })
	}
	if gated {
		// To compare sizes or data sets is fair, but under a gate either could hide a loss.
		mustMatch("number of nodes", func(s System) string { return count(s.Servers) })
		mustMatch("data set", func(s System) string { return s.dataSet })
	}
	var lines []string
	for _, contrast := range c.Contrasts {
		if contrast.Kind != KindMethod {
			continue
		}
		var values []string
		for _, s := range c.Systems {
			if value := contrast.Values[s.Name]; value != "" {
				values = append(values, s.Name+" has "+value)
			}
		}
		lines = append(lines, "\n  - "+escape.Line(contrast.What+": "+strings.Join(values, "; ")))
	}
	if marked >= 0 && gated {
		lines = append(lines, "\n  - "+escape.Line(c.Systems[marked].File)+" comes from a forced comparison")
	}
	if c.Forced = len(lines) > 0 || marked >= 0; len(lines) == 0 || options.Force {
		return nil
	}
	return process.Invalid.Errorf("the runs were not measured alike, so their knees mean different things (--force compares them anyway):%s", strings.Join(lines, ""))
}

// describeMethod is all that must be alike in two runs, in one line.
func describeMethod(run record.Result) string {
	var parts []string
	for _, method := range methods {
		parts = append(parts, method.what+" "+method.of(run))
	}
	for _, fork := range distinct(describeGenerators(forkOf)(run)) {
		parts = append(parts, "fork "+fork)
	}
	return escape.Line(strings.Join(parts, "; "))
}

// describeMix is empty unless the mix differs from what the workload's name says.
func describeMix(c spec.Load) string {
	usual := spec.Load{Workload: c.Workload}
	if usual.Requests = usual.Types(); c.Requests == nil || c.DescribeRequests() == usual.DescribeRequests() {
		return ""
	}
	return " (" + c.DescribeRequests() + ")"
}

func forkOf(g record.Generator) string { return g.Fork }

// describeData is empty for an application that has none. The graph goes by its digest, as a file may move or change.
func describeData(run record.Result) string {
	const digestLength = len("sha256:") + 12
	if run.Data == nil || run.Data.Graph.Digest == "" {
		return ""
	}
	graph := run.Data.Graph
	return escape.Line(fmt.Sprintf("%d users with %d posts each in graph %.*s", graph.Users, run.Plan.Data.PostsPerUser, digestLength, graph.Digest))
}

// describeSenders gives the machines that sent the load, which need not be nodes.
func describeSenders(run record.Result) (values []string) {
	if !run.Plan.Outside {
		return describeNodes(run, run.Nodes.Load, node.shape)
	}
	for _, t := range run.Trials {
		for _, client := range t.Clients {
			values = append(values, escape.Line(fmt.Sprintf("outside the cluster, %s, %d CPUs", client.Architecture, client.CPUs)))
		}
	}
	return values
}

// describeRoundTrip gives the median to the millisecond, so that noise is not taken for a difference.
func describeRoundTrip(run record.Result) []string {
	trips := lo.FlatMap(run.Trials, func(t record.Trial, _ int) []float64 {
		return lo.Map(t.Clients, func(client record.Client, _ int) float64 { return client.RoundTripMS })
	})
	if slices.Sort(trips); len(trips) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("about %.0f ms", trips[len(trips)/2])}
}

// describeGenerators gives a fact about the generator of each valid trial of a run.
func describeGenerators(describe func(record.Generator) string) func(record.Result) []string {
	return func(run record.Result) (values []string) {
		for _, t := range run.Trials {
			if t.Verdict != record.Invalid {
				values = append(values, escape.Line(describe(t.Generator)))
			}
		}
		return values
	}
}

// describeSLA names the error budget only if it isn't the percentile's own, which may also have been written out.
func describeSLA(sla spec.SLA) string {
	share := func(budget float64) string { return strconv.FormatFloat(100*budget, 'g', 6, 64) + "%" }
	switch {
	case sla.ErrorBudget == spec.NoErrors:
		return sla.String() + " and no errors"
	case share(sla.LossBudget()) != share(sla.Budget()):
		return sla.String() + " and errors under " + share(sla.LossBudget())
	}
	return sla.String()
}

func count(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
