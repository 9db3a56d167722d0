package report

import (
	"fmt"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
)

func answer(run record.Result) []page.Block {
	return []page.Block{headline(run), atKnee(run), minimum(run), bottleneck(run)}
}

func headline(run record.Result) page.Headline {
	k := run.Knee
	line := page.Headline{Label: "Knee at " + run.Plan.Load.SLA.String(), Unit: run.Plan.Load.Unit() + "s/s"}
	if k == nil {
		line.Value, line.Unit, line.Detail = "No knee", "(partial run)", soFar(run)
		return line
	}
	line.Value = page.Number(k.RPS)
	switch {
	case k.Bound == record.AtLeast:
		line.Value, line.Detail = "At least "+line.Value, "The search found no rate that is too high."
	case k.Bound == record.Below:
		line.Value, line.Detail = "Below "+line.Value, "The search found no rate that meets the SLA."
	case k.Low == nil || k.High == nil:
	case k.Confidence != nil:
		line.Detail = fmt.Sprintf("%s interval %s, from %s. At the knee a trial passes half the time",
			page.Percent(*k.Confidence), page.Span(k.Low, k.High), page.Count(k.Trials, "deciding trial"))
		if k.SafeRPS != nil {
			line.Detail += ", so plan with the safe rate, " + page.Number(*k.SafeRPS) + "/s"
		}
		line.Detail += "."
	default:
		line.Detail = fmt.Sprintf("%s passed and %s failed, in a %s of %s. So near a failure, a repeat may fail too: only an adaptive search gives a safe rate.",
			page.Number(*k.Low), page.Number(*k.High), methodName(k.Method), page.Count(k.Trials, "valid trial"))
	}
	return line
}

func methodName(method spec.Strategy) string {
	if method == spec.Sweep {
		return "sweep"
	}
	return string(method) + " search"
}

// soFar says what an unfinished run's trials show, without making a knee of it.
func soFar(run record.Result) string {
	if len(run.Trials) == 0 {
		return "No trial was recorded."
	}
	passed, failed := byRate(withVerdict(run, record.Pass)), byRate(withVerdict(run, record.Fail))
	passes, failures := "none passed", "none failed"
	if len(passed) > 0 {
		passes = "the highest rate that passed was " + page.Number(passed[len(passed)-1].Rate) + "/s"
	}
	if len(failed) > 0 {
		failures = "the lowest rate that failed was " + page.Number(failed[0].Rate) + "/s"
	}
	return fmt.Sprintf("In %s, %s, and %s.", page.Count(len(run.Trials), "trial"), passes, failures)
}

func withVerdict(run record.Result, verdict record.Verdict) []record.Trial {
	return record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict == verdict })
}

func atKnee(run record.Result) (stats page.Stats) {
	if run.Knee == nil || run.Knee.Bound == record.Below {
		return nil
	}
	add := func(label string, value *float64, unit, detail string) {
		if value != nil {
			stats = append(stats, page.Stat{Label: label, Value: page.Number(*value) + unit, Detail: detail})
		}
	}
	add("Safe rate", run.Knee.SafeRPS, "/s", "expected to pass 9 trials in 10")
	add(percentile(run), knee.LatencyAtKnee(run), " ms", howCombined(run))
	if cpu := knee.FigureAtKnee(run, record.Trial.CPUMSPerRequest); cpu != nil {
		add("CPU per "+run.Plan.Load.Unit(), &cpu.Value, " ms", basis(*cpu))
	}
	if watts := knee.FigureAtKnee(run, record.Trial.Watts); watts != nil && run.Power != nil {
		add(estimated(run, "Power"), &watts.Value, " W", basis(*watts)+", "+scopeName(run.Power.Scope))
		add(estimated(run, counted(run)+"/s per watt"), new(watts.RPS/watts.Value), "", "at "+page.Number(watts.RPS)+"/s, "+scopeName(run.Power.Scope))
	}
	if price := run.PricePerHour(); price > 0 {
		label := counted(run) + " per dollar"
		if run.Knee.Bound == record.AtLeast {
			label += ", at least"
		}
		add(label, new(run.Knee.RPS*3600/price), "", fmt.Sprintf("at the given $%.6g an hour, all nodes", price))
	}
	return stats
}

// basis says what a figure at the knee rests on.
func basis(e knee.Figure) string {
	text := fmt.Sprintf("at %s/s, from %s", page.Number(e.RPS), page.Count(e.Trials, "trial"))
	if e.Low == nil {
		return text
	}
	return page.Span(e.Low, e.High) + ", " + text
}

// howCombined says how the latency at the knee comes from its trials.
func howCombined(run record.Result) string {
	trials := knee.LatencyTrials(run)
	each := record.Measured(trials, func(t record.Trial) *float64 { return t.SLAPercentileMS })
	how := "median"
	switch {
	case len(each) == 0:
		return ""
	case len(trials) == 1:
		return fmt.Sprintf("at %s/s, from 1 trial", page.Number(trials[0].Rate))
	case run.Knee.LatencyMS != nil && run.Plan.Search.Aggregate == spec.Worst:
		how = "worst"
	case run.Knee.LatencyMS != nil:
		how = "geometric mean"
	}
	return fmt.Sprintf("%s of %d trials, which gave %s to %s", how, len(trials), page.Number(slices.Min(each)), page.Number(slices.Max(each)))
}

func minimum(run record.Result) page.Block {
	if run.Plan.MinKneeRPS == 0 {
		return nil
	}
	if err := knee.CheckMinimum(run); err != nil {
		return page.Callout{Title: "The gate was not passed", Tone: page.Bad, Text: err.Error() + "."}
	}
	return page.Text(fmt.Sprintf("This reaches the lowest acceptable knee, %s %ss/s.", page.Number(run.Plan.MinKneeRPS), run.Plan.Load.Unit()))
}

func bottleneck(run record.Result) page.Block {
	if run.Diagnosis == nil {
		return page.Note("The bottleneck was not diagnosed in this run.")
	}
	return page.Callout{Title: "Bottleneck", Text: run.Diagnosis.Sentence}
}

func evidence(run record.Result) []page.Block {
	if run.Diagnosis == nil {
		return nil
	}
	return []page.Block{page.List(run.Diagnosis.Evidence)}
}
