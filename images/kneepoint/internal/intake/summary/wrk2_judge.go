package summary

import (
	"cmp"
	"fmt"
	"math"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// judge works on the whole run, as wrk2's counters do. The share of late
// replies comes from the histogram, which starts after the lead-in.
func (r *wrk2Run) judge(o *record.Outcome, options Options) {
	o.Generator = record.Generator{Name: "wrk2", Fork: string(r.fork), Threads: r.threads, Connections: r.connections}
	o.AchievedRPS = r.achieved
	r.completeLatency()
	r.latency.describe(o)
	problems := r.problems(options)
	if ms := o.SLAPercentileMS; len(problems) == 1 && r.completed == nil && ms != nil && *ms > options.SLA.LatencyMS {
		// An excerpt cannot show a pass, but no count could undo this.
		o.Overrule(record.Fail)
		o.Because(record.ReasonMissedSLA, fmt.Sprintf("p%g was %g ms, over the limit of %s", options.SLA.Percentile, *ms, options.SLA.Latency()))
		return
	}
	if o.Invalidate(record.ReasonUndecided, problems...); o.Verdict == record.Invalid {
		return
	}
	completed, runS := *r.completed, r.runS()
	o.Spec.DurationS = runS
	if o.AchievedRPS == nil {
		o.AchievedRPS = new(float64(completed) / r.ranS)
	}

	unanswered, doubts := r.unanswered(o, options)
	broken := wrk2.Broken(r.socketErrors, unanswered.least, options.SLA.AllowedLost(completed+unanswered.least), completed)
	tally{replies: completed, failed: exactly(r.statusErrors + broken), late: r.late(options.SLA), unanswered: unanswered}.decide(o)
	if o.Verdict == record.Pass {
		o.Invalidate(record.ReasonUndecided, doubts...)
	}
	switch {
	case r.samples != nil:
		knee.RequireSamples(o, *r.samples)
	case runS > spec.WRK2LeadInS:
		knee.RequireSamples(o, int64(float64(completed)*(runS-spec.WRK2LeadInS)/runS))
	default:
		knee.RequireSamples(o, completed)
	}
	o.Warnings = append(o.Warnings, r.warnings(o)...)
}

// late bounds the slow replies that weren't errors too. wrk2's histogram holds both, and doesn't say which are which.
func (r *wrk2Run) late(sla spec.SLA) bounds {
	late := r.latency.above(sla.LatencyMS, *r.completed)
	late.least = max(0, late.least-r.statusErrors)
	late.remedy = countEachRequest
	if !r.latency.detailed {
		late.remedy = "run wrk2 with -L, and give the whole of its percentile spectrum"
	}
	return late
}

func (r *wrk2Run) completeLatency() {
	r.latency.detailed = r.samples != nil && len(r.latency.points) > 20
	if r.fork == wrk2.DSB && r.thirdColumnMS != nil && r.latency.at(99) == nil {
		r.latency.add(99, *r.thirdColumnMS)
	}
	if r.fork == wrk2.Giltene || r.fork == wrk2.Kinvolk {
		r.maxMS = cmp.Or(r.maxMS, r.thirdColumnMS)
	}
	if r.maxMS != nil {
		r.latency.add(100, *r.maxMS)
	}
	// With no samples wrk2 prints zeros, which are not latencies.
	if r.latency.slowestMS() == 0 || (r.samples != nil && *r.samples == 0) {
		r.latency = percentiles{}
	}
}

// runS is how long requests were sent for. wrk2 takes whole seconds, can take
// two more to stop, and prints times of a minute or more rounded.
func (r *wrk2Run) runS() float64 {
	if r.shortestS > 0 {
		return (r.shortestS + r.longestS) / 2
	}
	ranS := r.ranS
	if r.ranS > 50 && r.achieved != nil && *r.achieved > 0 {
		ranS = float64(*r.completed) / *r.achieved
	}
	if r.askedS > 0 && ranS < r.askedS+2.5 {
		return min(ranS, r.askedS)
	}
	return max(min(ranS, 1), math.Floor(ranS+0.05))
}

// problems finds what makes the counts meaningless.
func (r *wrk2Run) problems(options Options) (problems []string) {
	add := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }
	if r.complaint != "" {
		add("wrk2 did not load or run its script, and goes on with plain GETs when that happens: %s", clip(r.complaint))
	}
	if r.plainWrk {
		add("this is plain wrk's report: it holds no rate, and its percentiles leave queueing out; use wrk2")
	} else if r.fork == wrk2.Giltene && !r.surelyWrk2 {
		add("this looks like plain wrk's report, as it has neither wrk2's calibration lines nor its histogram: wrk holds no rate, and leaves queueing out; use wrk2 with -L")
	}
	if r.commandRate > 0 && r.commandRate != options.Rate {
		add("the command in the file asks for %d/s, not the %d/s given; check --rate", r.commandRate, options.Rate)
	}
	if err := r.fork.CheckRate(options.Rate, r.threads); err != nil {
		add("%v", err)
	}
	switch {
	case r.unreadable > 0:
		add("line %d is not as wrk2 prints it, so its figures cannot be trusted", r.unreadable)
	case r.completed == nil || r.ranS == 0:
		add(`the report has no "N requests in" line, so unanswered requests cannot be counted; give the whole of wrk2's output`)
	case r.achieved == nil:
		add(`the report ends before its "Requests/sec" line, so its error counts may be missing; give the whole of wrk2's output`)
	case math.Abs(*r.achieved*r.ranS-float64(*r.completed)) > 0.02*float64(*r.completed)+0.01*r.ranS+1:
		add("the report does not add up: %d requests in %g s is not %g/s", *r.completed, r.ranS, *r.achieved)
	case float64(*r.completed) > 1.05*float64(options.Rate)*r.ranS+4*math.Sqrt(float64(*r.completed))+float64(r.connections):
		add("%s", wrongRate(*r.achieved, options.Rate))
	case r.fork == wrk2.DSB && r.arrivals(options) != Poisson && float64(r.connections)/float64(options.Rate) > 0.1*r.runS():
		add("the dsb fork sent nothing for the first %.1f s of %.4g s (connections / rate), so the rate was not offered; use fewer connections or a longer run",
			float64(r.connections)/float64(options.Rate), r.runS())
	}
	return problems
}

func (r *wrk2Run) arrivals(options Options) string {
	if r.fork == wrk2.Giltene || r.fork == wrk2.Kinvolk {
		return Fixed
	}
	return cmp.Or(options.Arrivals, r.commandArrivals)
}

// dueBy is the number of requests due in the run's first seconds.
func (r *wrk2Run) dueBy(seconds float64, options Options) float64 {
	if r.threads == 0 || r.connections < r.threads {
		return max(0, seconds) * float64(options.Rate)
	}
	thread := wrk2.Thread{
		Fork: cmp.Or(r.fork, wrk2.DSB), Rate: float64(options.Rate) / float64(r.threads),
		Connections: r.connections / r.threads, Poisson: r.arrivals(options) == Poisson,
	}
	if r.threads == 1 || r.longestS <= r.shortestS {
		return float64(r.threads) * thread.DueBy(seconds)
	}
	var due float64
	for i := range r.threads {
		due += thread.DueBy(seconds + (r.longestS-r.shortestS)*(float64(i)/float64(r.threads-1)-0.5))
	}
	return due
}

// unanswered is the shortfall of replies that neither flight, chance nor a late start explains. Doubts rule out a pass.
// Whatever explains a shortfall explains any smaller one, so that fewer replies never give a better verdict.
func (r *wrk2Run) unanswered(o *record.Outcome, options Options) (unanswered bounds, doubts []string) {
	slaS := options.SLA.Latency().Seconds()
	inFlightS := wrk2.InFlightS(r.latency.slowestMS()/1000, slaS)
	if len(r.latency.points) == 0 && r.thirdColumnMS != nil {
		inFlightS = wrk2.InFlightS(*r.thirdColumnMS/1000, slaS)
	}
	due := r.dueBy(r.runS(), options)
	young := due - r.dueBy(r.runS()-inFlightS, options)
	completed, chance := float64(*r.completed), 3*math.Sqrt(due)
	arrivals := r.arrivals(options)
	if arrivals == Fixed {
		chance = 0
	}
	allowed := float64(min(options.SLA.Allowed(int64(due)), options.SLA.AllowedLost(int64(due))))

	if r.sent != nil {
		sent := float64(*r.sent)
		if r.afterLateStart(due-young-sent, young, options) > chance+float64(options.SLA.Allowed(int64(due))) {
			doubts = append(doubts, fmt.Sprintf("wrk2 sent only %d of about %.0f requests: the generator was the limit, or --rate is not the run's", *r.sent, due))
		}
		return exactly(int64(max(0, min(sent, due+chance)-completed-young-3*math.Sqrt(young)))), doubts
	}
	short := max(0, due-young-completed)
	missing := r.afterLateStart(short, young, options)
	if short-missing > allowed {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%.0f requests are missing from the first %d s only, which is put down to wrk2 starting late", short-missing, spec.WRK2LeadInS))
	}
	switch {
	case missing > chance:
		return exactly(int64(missing)), nil
	case arrivals != Poisson:
		return bounds{most: int64(missing), remedy: fmt.Sprintf(
			"%.0f requests are missing, which is chance with -D exp and a failure without: say which with --arrivals exp or fixed", missing)}, nil
	case missing > allowed:
		o.Warnings = append(o.Warnings, fmt.Sprintf("%.0f requests fewer than the rate implies were answered, which is put down to the chance of -D exp; wrk2's -r would settle it", missing))
	}
	return bounds{}, nil
}

// afterLateStart is what remains of a shortfall that is no more than a late start causes. The histogram begins after
// the lead-in, so the share that is missing from it was lost whenever wrk2 started.
func (r *wrk2Run) afterLateStart(short, young float64, options Options) float64 {
	rate := float64(options.Rate)
	if r.samples == nil || r.threads == 0 || r.runS() <= spec.WRK2LeadInS+1 || short > wrk2.LongestStartDelayS*rate {
		return short
	}
	windowS := r.runS() - spec.WRK2LeadInS - float64(r.connections/r.threads)*r.fork.ConnectGapS()
	inWindow := windowS*rate - young
	if inWindow <= 0 {
		return short
	}
	return min(short, max(0, 1-float64(*r.samples)/inWindow)*rate*r.runS())
}

func (r *wrk2Run) warnings(o *record.Outcome) (warnings []string) {
	warn := func(when bool, format string, args ...any) {
		if when {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	rate, slowestMS := o.Spec.Rate, r.latency.slowestMS()
	warn(r.runS() <= spec.WRK2LeadInS, "a run of %d s or less never calibrates, so its percentiles include the warm-up", spec.WRK2LeadInS)
	warn(slowestMS > 0 && r.calibrationMS > 2*slowestMS,
		"latency averaged %.0f ms in the first %d s, which wrk2 leaves out of its percentiles", r.calibrationMS, spec.WRK2LeadInS)
	warn(len(r.latency.points) == 1, "the report has a single latency figure; run wrk2 with -L for the distribution")
	warn(r.timeouts > 0, "wrk2 counted %d timeouts, which are idle or slow connections and not requests", r.timeouts)
	warn(r.socketErrors > 0, "wrk2 had %d socket errors: the application closed or refused connections", r.socketErrors)
	warn(r.threads > 0 && rate%r.threads != 0, "%d/s is not a multiple of the %d threads, which the dsb fork would round down", rate, r.threads)
	warn(o.Verdict == record.Fail && o.Late > o.Allowed && r.connections > 0 && float64(r.connections) < float64(rate)*o.Spec.SLA.LatencyMS/1000,
		"%d connections carry %d/s only while a request takes under %.0f ms; if one takes longer on the idle server, they were the limit",
		r.connections, rate, 1000*float64(r.connections)/float64(rate))
	return warnings
}
