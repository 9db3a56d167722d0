package knee

import (
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// With fewer deciding trials, an adaptive search's fit would mostly repeat its probes, which overstate the knee.
const leastDecidingTrials = 3

// Observations returns the trials as a search would see them, without the disrupted.
func Observations(trials []record.Trial) []Observation {
	return lo.FilterMap(trials, func(t record.Trial, _ int) (Observation, bool) { return Observed(t), len(t.Disruptions) == 0 })
}

// History returns the trials that the search sees.
func History(r record.Result) []Observation {
	return lo.FilterMap(r.Trials, func(t record.Trial, i int) (Observation, bool) { return Observed(t), r.Steers(i) })
}

// Observed is the trial as the search sees it.
func Observed(t record.Trial) Observation {
	// Late and lost requests can exceed the budget together while neither does alone.
	// The percentile then looks fine, and a sweep must not take it at its word.
	flattering := t.Verdict == record.Fail && t.SLAPercentileMS != nil && *t.SLAPercentileMS <= t.Spec.SLA.LatencyMS
	return Observation{
		Rate:        t.Rate,
		DurationS:   t.DurationS,
		Verdict:     t.Verdict,
		Phase:       t.Phase,
		Lane:        t.Lane,
		LatencyMS:   t.SLAPercentileMS,
		AchievedRPS: t.AchievedRPS,
		Lost:        t.Lost || flattering,
	}
}

// Provisional is the knee of a run that is going, or nil if its trials are too few.
func Provisional(r record.Result) *record.Knee {
	config, trials := r.Plan.Search.WithDefaults(), History(r)
	if next, err := Next(config, trials); err == nil && config.Strategy == spec.Sweep {
		// A rate has no verdict until all its repeats have run.
		trials = slices.DeleteFunc(trials, func(t Observation) bool { return slices.Contains(next.offered(), t.Rate) })
	}
	knee, err := Estimate(config, trials)
	if err != nil || (config.Strategy == spec.Adaptive && knee.Trials < leastDecidingTrials) {
		return nil
	}
	return new(r.InOwnUnit(knee))
}
