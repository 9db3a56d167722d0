package trial

import (
	"cmp"
	"fmt"
	"slices"
)

// Judge merges what the load pods saw and gives the verdict. The order of parts does not matter.
func Judge(spec Spec, parts []Part) Outcome {
	spec.Pods = max(spec.Pods, 1)
	parts = slices.SortedStableFunc(slices.Values(parts), func(a, b Part) int { return cmp.Compare(a.Index, b.Index) })
	outcome := Outcome{Spec: spec, OfferedRPS: float64(spec.Rate)}

	var problems []string
	for _, err := range spec.SLA.Validate() {
		problems = append(problems, err.Error())
	}
	problems = append(problems, attendanceProblems(spec, parts)...)
	problems = append(problems, outcome.merge(parts)...)

	outcome.Decide()
	outcome.Invalidate(problems...)
	if outcome.Verdict == Invalid {
		return outcome
	}
	problems = coverageProblems(spec, parts)
	for _, short := range shortages(outcome, parts) {
		problems, outcome.RanOut = append(problems, short.reason), appendNew(outcome.RanOut, short.of)
	}
	outcome.Warnings = appendNew(outcome.Warnings, generatorWarnings(outcome, parts)...)
	if len(problems) == 0 {
		outcome.RequireSamples(outcome.Due)
	}
	outcome.Invalidate(problems...)
	if hidden := spec.SLA.HiddenOverload(spec.DurationS); outcome.Verdict == Pass && !spec.Probe && hidden > TolerableOverload {
		outcome.Warnings = append(outcome.Warnings, fmt.Sprintf("a trial of %g s can hide an overload of %.0f%% inside a limit of %s",
			spec.DurationS, 100*hidden, spec.SLA.Latency()))
	}
	return outcome
}

// merge adds up the parts, and returns the problems that they report.
func (o *Outcome) merge(parts []Part) (problems []string) {
	var total Part
	var achieved float64
	measured := 0
	for i, part := range parts {
		for _, problem := range part.Problems {
			problems = append(problems, aboutPod(o.Spec, part, problem))
		}
		if err := total.Absorb(part); err != nil {
			problems = append(problems, aboutPod(o.Spec, part, err.Error()))
		}
		if window := part.End.Sub(part.Start); window > 0 {
			achieved += float64(part.Replies) / window.Seconds()
			measured++
		}
		if i == 0 || part.Generator.busy() > o.Generator.busy() {
			o.Generator = part.Generator
		}
	}
	o.Start, o.End, o.Aborted = total.Start, total.End, total.Aborted
	o.Counts, o.Pacing, o.Histogram, o.Warnings = total.Counts, total.Pacing, total.Histogram, total.Warnings
	o.Errors, o.RanOut = total.Errors, total.RanOut
	if measured == o.Spec.Pods {
		o.AchievedRPS = &achieved
	}
	latencies, err := DecodeHistogram(o.Histogram)
	if err != nil {
		return append(problems, err.Error())
	}
	o.describeLatency(latencies)
	return problems
}

// attendanceProblems checks that each pod reported exactly once.
func attendanceProblems(spec Spec, parts []Part) (problems []string) {
	reports := map[int]int{}
	for _, part := range parts {
		reports[part.Index]++
		if part.Index < 0 || part.Index >= spec.Pods {
			problems = append(problems, fmt.Sprintf("load pod %d reported, but the trial has pods 0 to %d", part.Index, spec.Pods-1))
		}
	}
	for index := range spec.Pods {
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
func coverageProblems(spec Spec, parts []Part) (problems []string) {
	rate := 0
	earliest, latest := parts[0].StartLagMS, parts[0].StartLagMS
	for _, part := range parts {
		rate += part.Rate
		earliest, latest = min(earliest, part.StartLagMS), max(latest, part.StartLagMS)
		if window := part.End.Sub(part.Start).Seconds(); !part.Aborted && window < 0.9*spec.DurationS {
			problems = append(problems, aboutPod(spec, part, fmt.Sprintf("only %.1f s of %g s were measured", window, spec.DurationS)))
		}
	}
	if rate != spec.Rate {
		problems = append(problems, fmt.Sprintf("the load pods offered %d/s in all, not %d/s", rate, spec.Rate))
	}
	if allowedMS := max(250, 0.05*spec.DurationS*1000); latest-earliest > allowedMS {
		problems = append(problems, fmt.Sprintf("the load pods started %.0f ms apart, where %.0f ms is allowed; give the load nodes more CPU or lengthen the trial",
			latest-earliest, allowedMS))
	}
	return problems
}

func aboutPod(spec Spec, part Part, message string) string {
	if spec.Pods == 1 {
		return message
	}
	return fmt.Sprintf("load pod %d: %s", part.Index, message)
}
