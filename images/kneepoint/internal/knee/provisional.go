package knee

import (
	"slices"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// With fewer deciding trials, an adaptive search's fit would mostly repeat its probes, which overstate the knee.
const leastDecidingTrials = 3

// Provisional is the knee of a run that is going, or nil if its trials are too few.
func Provisional(r record.Result) *record.Knee {
	config, trials := r.Plan.Search.WithDefaults(), History(r)
	if next, err := Next(config, trials); err == nil && config.Strategy == spec.Sweep {
		// A rate has no verdict until all its repeats have run.
		trials = slices.DeleteFunc(trials, func(t Observation) bool { return t.Rate == next.Rate })
	}
	knee, err := Estimate(config, trials)
	if err != nil || (config.Strategy == spec.Adaptive && knee.Trials < leastDecidingTrials) {
		return nil
	}
	return &knee
}
