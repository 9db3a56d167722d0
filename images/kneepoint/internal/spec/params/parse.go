// Package params reads a workflow's parameters into a plan, and names every one that is wrong.
package params

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// Parse reads parameters, with the template's defaults for those not given. It names every problem, not the first.
func Parse(given map[string]string) (spec.Plan, Problems) { return ParseFor(nil, given) }

// ParseFor is Parse once the folder that app names has been read. own is nil for a built-in application.
func ParseFor(own *spec.Own, given map[string]string) (spec.Plan, Problems) {
	r := newReader(Parameters(), given)
	r.own = own
	p := r.common()
	p.Reset, p.WarmupS, p.ShareNodes = r.flag("reset"), r.seconds("warmup", 0), r.flag("share-nodes")
	p.Reset = p.Reset && (own == nil || own.Reset != spec.ResetNone)
	p.FlameGraph, p.Outside = r.flag("flame-graph"), r.values["load-from"] == "outside"
	if timeout := r.seconds("client-timeout", time.Second); p.Outside {
		p.ClientTimeoutS = timeout
	}
	p.Data, p.MinKneeRPS = r.data(), r.rate("min-knee")
	p.TimeLimitS = int(read(r, "time-limit", within(parseLongDuration, time.Minute, spec.MaxTimeLimit)).Seconds())
	if id := r.values["resume"]; id != "" {
		if err := CheckRunID(id); err != nil {
			r.report(fmt.Errorf("resume: %w", err))
		}
	}
	p.Load = r.load(p)
	p.Search = r.search(p.Load)
	p.LoadImage = p.Deployment.Image(r.image(p.Load.Generator + "-image"))
	p.DeployImage = p.Deployment.KneepointImage
	if p.Deployment.NeedsHelm() {
		p.DeployImage = p.Deployment.Image(r.image("helm-image"))
	}

	p.Assign("run")
	r.report(checkOwn(p)...)
	// What couldn't be read has been reported, and would now be reported as missing too.
	unreadable := slices.Clone(r.problems)
	for _, problem := range slices.Concat(p.Load.Validate(), p.Search.Validate()) {
		if !slices.ContainsFunc(unreadable, func(known error) bool { return parameterOf(known) == parameterOf(problem) }) {
			r.report(problem)
		}
	}
	if len(r.problems) == 0 {
		r.report(checkSoundness(p)...)
	}
	return p, r.problems
}

func parameterOf(problem error) string {
	name, _, _ := strings.Cut(problem.Error(), ":")
	return name
}

func (r *reader) data() spec.Data {
	return spec.Data{
		Graph:        read(r, "graph", parseGraph),
		Users:        r.count("users", spec.MinUsers, spec.MaxUsers),
		PostsPerUser: r.count("posts-per-user", 0, spec.MaxPostsPerUser),
		Concurrency:  r.count("seed-concurrency", 1, spec.MaxConcurrency),
		Seed:         uint64(r.count("seed", 0, units.MaxCount)),
	}
}

func (r *reader) load(p spec.Plan) spec.Load {
	config := spec.Load{
		Generator:    r.values["generator"],
		Workload:     cmp.Or(p.Deployment.Application().Mix, r.values["workload"]),
		Users:        p.Data.Users,
		Seed:         p.Data.Seed,
		Pages:        r.values["pages"],
		PostsPerUser: p.Data.PostsPerUser,
		Threads:      r.count("threads", 1, units.MaxCount),
		Distribution: r.values["arrivals"],
		Pods:         r.count("load-pods", 1, spec.MaxLoadPods),
		// A sweep aggregates percentiles, which a trial that was cut short doesn't have.
		Abort: r.flag("abort") && spec.Strategy(r.values["search"]) != spec.Sweep,
		SLA: spec.SLA{
			LatencyMS:   float64(read(r, "sla", units.ParseDuration)) / float64(time.Millisecond),
			Percentile:  read(r, "sla-percentile", units.ParsePercentile),
			ErrorBudget: read(r, "error-budget", spec.ParseErrorBudget),
		},
	}
	if strings.HasSuffix(r.values["connections"], "%") {
		config.ConnectionShare = read(r, "connections", units.ParseShare)
	} else {
		config.Connections = r.count("connections", 1, units.MaxCount)
	}
	config.Requests = r.requests(config, p.Deployment.Own)
	return config
}

func (r *reader) search(load spec.Load) spec.Search {
	config := spec.Search{
		Strategy:          spec.Strategy(r.values["search"]),
		StartRPS:          r.rate("start-rate"),
		MaxRPS:            r.rate("max-rate"),
		RateStep:          load.RateStep(),
		DurationS:         r.seconds("duration", time.Second),
		MaxInvalid:        r.count("invalid-repeats", 0, 10),
		DecidingTrials:    r.count("deciding-trials", spec.MinDecidingTrials, spec.MaxTrials),
		MaxTrials:         r.count("bracket-trials", 1, spec.MaxTrials),
		Rates:             read(r, "rates", ParseRates),
		Repeats:           r.count("repeats", 1, spec.MaxTrials),
		Aggregate:         spec.Aggregate(r.values["aggregate"]),
		Rule:              spec.Rule(r.values["rule"]),
		StopAfterFailures: r.count("stop-after-failures", 0, spec.MaxTrials),
		SLA:               load.SLA,
	}
	if lanes := r.count("lanes", 1, spec.MaxDeployments); lanes > 1 {
		config.Lanes = lanes
	}
	if precision := read(r, "precision", units.ParseShare); config.Strategy == spec.Adaptive {
		config.Precision = precision
	}
	config.ProbeDurationS = min(r.seconds("probe-duration", time.Second), config.DurationS)
	if config.MaxRPS == 0 {
		config.MaxRPS = spec.MaxRate
		if slices.ContainsFunc(config.Rates, func(rate int) bool { return rate > spec.MaxRate }) {
			r.report(fmt.Errorf("rates: the limit is %d requests a second", spec.MaxRate))
		}
	}
	return config
}

// common reads what every template has.
func (r *reader) common() spec.Plan {
	return spec.Plan{
		Parameters:       r.values,
		Keep:             r.flag("keep"),
		RolloutTimeoutS:  r.seconds("rollout-timeout", time.Second),
		NodeSelector:     r.selector("node-selector"),
		LoadNodeSelector: r.selector("load-node-selector"),
		Monitoring:       r.monitoring(),
		Power:            r.power(),
		System:           r.system(),
		Deployment:       r.deployment(),
	}
}
