package result

import (
	"slices"

	"kneepoint/images/kneepoint/internal/search"
)

// With fewer deciding trials, an adaptive search's fit would mostly repeat its probes, which overstate the knee.
const leastDecidingTrials = 3

// ProvisionalKnee is the knee of a run that is going, or nil if its trials are too few.
func (r Result) ProvisionalKnee() *search.Knee {
	config, trials := r.Plan.Search.WithDefaults(), r.History()
	if next, err := search.Next(config, trials); err == nil && config.Strategy == search.Sweep {
		// A rate has no verdict until all its repeats have run.
		trials = slices.DeleteFunc(trials, func(t search.Trial) bool { return t.Rate == next.Rate })
	}
	knee, err := search.Estimate(config, trials)
	if err != nil || (config.Strategy == search.Adaptive && knee.Trials < leastDecidingTrials) {
		return nil
	}
	return &knee
}
