package intake

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// leaveUndecided records that the trial about to be added can't answer the SLA, and why.
func (e *evidence) leaveUndecided(why string) {
	e.undecided, e.whyUndecided = append(e.undecided, len(e.trials)), cmp.Or(e.whyUndecided, why)
}

// assuming returns the trials to go by, with a verdict for those that are undecided.
func (e evidence) assuming(verdict record.Verdict) []knee.Observation {
	trials := slices.Clone(e.trials)
	for _, i := range e.undecided {
		t := &trials[i]
		t.Verdict, t.Lost, t.AchievedRPS, t.LatencyMS = verdict, false, nil, nil
		if verdict == record.Pass {
			t.LatencyMS = new(e.config.SLA.LatencyMS)
		}
	}
	return slices.DeleteFunc(trials, func(t knee.Observation) bool { return e.withoutProbes && t.Phase == record.Probe })
}

// estimate gives the knee, or only a bound if it depends on the undecided trials.
// Leaving them out would drop failures and keep passes, and failing them would give the old knee again.
func (e evidence) estimate() (record.Knee, error) {
	worst, err := knee.Estimate(e.config, e.assuming(record.Fail))
	if err != nil || len(e.undecided) == 0 {
		return worst, err
	}
	best, err := knee.Estimate(e.config, e.assuming(record.Pass))
	if err != nil || best.String() == worst.String() {
		return worst, err
	}
	bound := record.Knee{Method: worst.Method, Trials: worst.Trials - len(e.undecided)}
	switch {
	case worst.Low != nil:
		bound.Bound, bound.RPS = record.AtLeast, max(1, math.Floor(*worst.Low))
		bound.Low = new(bound.RPS)
	case best.High != nil:
		bound.Bound, bound.RPS = record.Below, math.Ceil(*best.High)
		bound.High = new(bound.RPS)
	default:
		return bound, fmt.Errorf("no trial settles this SLA, so run again with it (%s)", e.whyUndecided)
	}
	bound.Notes = []string{fmt.Sprintf("%d trial(s) can't answer this SLA and are shown as invalid, so this is only a bound: run again with it for the knee (%s).",
		len(e.undecided), e.whyUndecided)}
	return bound, nil
}
