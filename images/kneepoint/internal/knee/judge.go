package knee

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Judge merges what the load pods saw and gives the verdict. The order of parts does not matter.
func Judge(trial record.TrialSpec, parts []record.Part) record.Outcome {
	trial.Pods = max(trial.Pods, 1)
	parts = slices.SortedStableFunc(slices.Values(parts), func(a, b record.Part) int { return cmp.Compare(a.Index, b.Index) })
	outcome := record.Outcome{Spec: trial, OfferedRPS: float64(trial.Rate)}

	var problems []string
	for _, err := range trial.SLA.Validate() {
		problems = append(problems, err.Error())
	}
	problems = append(problems, attendanceProblems(trial, parts)...)
	problems = append(problems, merge(&outcome, parts)...)

	Decide(&outcome)
	outcome.Invalidate(record.ReasonLoadPod, problems...)
	if outcome.Verdict == record.Invalid {
		return outcome
	}
	problems = coverageProblems(trial, parts)
	shortages := shortages(outcome, parts)
	outcome.Warnings = record.AppendNew(outcome.Warnings, generatorWarnings(outcome, parts)...)
	if len(problems)+len(shortages) == 0 {
		RequireSamples(&outcome, outcome.Due)
	}
	outcome.Invalidate(record.ReasonLoadPod, problems...)
	for _, short := range shortages {
		outcome.Invalidate(record.ReasonGenerator, short.reason)
		outcome.RanOut = record.AppendNew(outcome.RanOut, short.of)
	}
	if hidden := trial.SLA.HiddenOverload(trial.DurationS); outcome.Verdict == record.Pass && !trial.Probe && hidden > spec.TolerableOverload {
		outcome.Warnings = append(outcome.Warnings, fmt.Sprintf("a trial of %g s can hide an overload of %.0f%% inside a limit of %s",
			trial.DurationS, 100*hidden, trial.SLA.Latency()))
	}
	return outcome
}

// merge adds up the parts, and returns the problems that they report.
func merge(o *record.Outcome, parts []record.Part) (problems []string) {
	var total record.Part
	var achieved float64
	measured := 0
	for i, part := range parts {
		for _, problem := range part.Problems {
			problems = append(problems, aboutPod(o.Spec, part, problem))
		}
		if err := Absorb(&total, part); err != nil {
			problems = append(problems, aboutPod(o.Spec, part, err.Error()))
		}
		if window := part.End.Sub(part.Start); window > 0 {
			achieved += float64(part.Replies) / window.Seconds()
			measured++
		}
		if part.Client != nil {
			o.Clients = append(o.Clients, *part.Client)
		}
		if i == 0 || cpuUse(part.Generator) > cpuUse(o.Generator) {
			o.Generator = part.Generator
		}
	}
	o.Start, o.End, o.Aborted = total.Start, total.End, total.Aborted
	o.Counts, o.Pacing, o.Histogram, o.Warnings = total.Counts, total.Pacing, total.Histogram, total.Warnings
	o.Errors, o.RanOut, o.Requests, o.Timeline = total.Errors, total.RanOut, total.Requests, total.Timeline
	if measured == o.Spec.Pods {
		o.AchievedRPS = &achieved
	}
	latencies, err := DecodeHistogram(o.Histogram)
	if err = cmp.Or(err, describeRequests(o)); err != nil {
		return append(problems, err.Error())
	}
	describeLatency(o, latencies)
	return problems
}

// attendanceProblems checks that each pod reported exactly once.
func attendanceProblems(trial record.TrialSpec, parts []record.Part) (problems []string) {
	reports := map[int]int{}
	for _, part := range parts {
		reports[part.Index]++
		if part.Index < 0 || part.Index >= trial.Pods {
			problems = append(problems, fmt.Sprintf("load pod %d reported, but the trial has pods 0 to %d", part.Index, trial.Pods-1))
		}
	}
	for index := range trial.Pods {
		switch {
		case reports[index] == 0:
			problems = append(problems, fmt.Sprintf("load pod %d left no result: it was evicted, ran out of memory or never started; see its events", index))
		case reports[index] > 1:
			problems = append(problems, fmt.Sprintf("load pod %d reported %d times", index, reports[index]))
		}
	}
	return problems
}

// coverageProblems checks that the pods offered the whole rate, together, for the whole time.
func coverageProblems(trial record.TrialSpec, parts []record.Part) (problems []string) {
	rate := 0
	earliest, latest := parts[0].StartLagMS, parts[0].StartLagMS
	for _, part := range parts {
		rate += part.Rate
		earliest, latest = min(earliest, part.StartLagMS), max(latest, part.StartLagMS)
		if window := part.End.Sub(part.Start).Seconds(); !part.Aborted && window < 0.9*trial.DurationS {
			problems = append(problems, aboutPod(trial, part, fmt.Sprintf("only %.1f s of %g s were measured", window, trial.DurationS)))
		}
	}
	if rate != trial.Rate {
		problems = append(problems, fmt.Sprintf("the load pods offered %d/s in all, not %d/s", rate, trial.Rate))
	}
	if allowedMS := max(250, 0.05*trial.DurationS*1000); latest-earliest > allowedMS {
		problems = append(problems, fmt.Sprintf("the load pods started %.0f ms apart, where %.0f ms is allowed; give the load nodes more CPU or lengthen the trial",
			latest-earliest, allowedMS))
	}
	return problems
}

func aboutPod(trial record.TrialSpec, part record.Part, message string) string {
	if trial.Pods == 1 {
		return message
	}
	return fmt.Sprintf("load pod %d: %s", part.Index, message)
}

func addCounts(c *record.Counts, other record.Counts) {
	c.Due += other.Due
	c.Late += other.Late
	c.Failed += other.Failed
	c.Unanswered += other.Unanswered
	c.Unserved += other.Unserved
}

func addPacing(p *record.Pacing, other record.Pacing) {
	p.HeldBack += other.HeldBack
	p.NoRoom += other.NoRoom
	p.Delayed += other.Delayed
	p.Burst += other.Burst
	p.Unsent += other.Unsent
}

// Absorb adds the counts, histogram and findings of load that ran beside this part's.
func Absorb(p *record.Part, other record.Part) error {
	histogram, err := mergeEncoded(p.Histogram, other.Histogram)
	if err != nil {
		return err
	}
	if p.Requests, err = addRequests(p.Requests, other.Requests); err != nil {
		return err
	}
	p.Histogram, p.Timeline = histogram, addTimelines(p.Timeline, other.Timeline)
	addCounts(&p.Counts, other.Counts)
	addPacing(&p.Pacing, other.Pacing)
	p.Errors = record.AddErrors(p.Errors, other.Errors)
	p.Rate += other.Rate
	p.Replies += other.Replies
	p.Aborted = p.Aborted || other.Aborted
	p.Spinning = p.Spinning || other.Spinning
	if p.Start.IsZero() || (!other.Start.IsZero() && other.Start.Before(p.Start)) {
		p.Start = other.Start
	}
	if other.End.After(p.End) {
		p.End = other.End
	}
	if p.IdleLatencyMS == nil || (other.IdleLatencyMS != nil && *other.IdleLatencyMS < *p.IdleLatencyMS) {
		p.IdleLatencyMS = other.IdleLatencyMS
	}
	p.Problems = record.AppendNew(p.Problems, other.Problems...)
	p.RanOut = record.AppendNew(p.RanOut, other.RanOut...)
	p.Warnings = record.AppendNew(p.Warnings, other.Warnings...)
	return nil
}

// Unserved is the backlog among the outstanding requests. A server that keeps
// up has rate x latency in flight, taken at its quicker replies since a growing
// queue lengthens the rest, and a little more after a passing hiccup.
func Unserved(outstanding int64, rate float64, latencies *Histogram, sla spec.SLA) int64 {
	inFlightMS := min(sla.LatencyMS/4, 50) + lo.FromPtr(latencies.PercentileMS(10))
	return max(0, outstanding-int64(rate*inFlightMS/1000)-1)
}
