package knee

import (
	"fmt"
	"math"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// fitLeeway is the ratio by which a fitted knee may lie outside the rates between which its noisy trials put it.
// In simulation the adaptive search stays within 1% of them.
const fitLeeway = 1.02

// CheckSaved looks for a plain contradiction. To differ from today's fit is none, as another release may weigh the same trials differently.
func CheckSaved(r record.Result) error {
	knee := r.Knee
	if knee == nil {
		return nil
	}
	low, high := lo.FromPtrOr(knee.Low, knee.RPS), lo.FromPtrOr(knee.High, knee.RPS)
	switch {
	case low <= 0 || knee.RPS <= 0:
		return fmt.Errorf("its knee of %s is not above zero", knee)
	case knee.RPS < low || knee.RPS > high:
		return fmt.Errorf("its knee of %g/s is outside its own interval, %g to %g", knee.RPS, low, high)
	case knee.SafeRPS != nil && *knee.SafeRPS > knee.RPS:
		return fmt.Errorf("its safe rate of %g/s is above its knee of %g", *knee.SafeRPS, knee.RPS)
	case len(r.Trials) == 0:
		return nil
	}

	highestPass, failAbove := upperEdge(r)
	passBelow, lowestMiss := lowerEdge(r)
	tooHigh, tooLow := knee.RPS > highestPass, knee.RPS < passBelow
	if knee.Confidence != nil {
		ceiling, floor := max(highestPass, failAbove), passBelow
		if floor == 0 && !math.IsInf(lowestMiss, 1) {
			floor = lowestMiss
		}
		tooHigh = highestPass == 0 || knee.RPS > ceiling*fitLeeway
		tooLow = knee.RPS < floor/fitLeeway
	}
	switch {
	case knee.Bound == record.Exact && math.IsInf(lowestMiss, 1):
		return fmt.Errorf("its knee of %s contradicts its trials, of which none failed", knee)
	case (tooHigh || tooLow) && knee.Confidence != nil && fitsAgain(r):
		return nil
	case tooHigh && knee.Bound != record.Below:
		return fmt.Errorf("its knee of %s contradicts its trials, of which none passed above %g/s", knee, highestPass)
	case tooLow && knee.Bound != record.AtLeast:
		return fmt.Errorf("its knee of %s contradicts its trials, of which none failed below %g/s", knee, min(lowestMiss, highestPass))
	}
	return nil
}

// fitsAgain reports that the search gives the saved knee, which the probes can pull past a few deciding trials.
func fitsAgain(r record.Result) bool {
	again, err := Estimate(r.Plan.Search, History(r))
	return err == nil && again.Bound == r.Knee.Bound && max(again.RPS/r.Knee.RPS, r.Knee.RPS/again.RPS) <= fitLeeway
}

// upperEdge returns the highest rate that passed, and the next above it that failed at full length. A missing one is zero.
func upperEdge(r record.Result) (highestPass, failAbove float64) {
	for _, t := range r.Trials {
		if t.Verdict == record.Pass {
			highestPass = max(highestPass, float64(t.Rate))
		}
	}
	for _, t := range r.Trials {
		if rate := float64(t.Rate); t.Verdict == record.Fail && t.Phase != record.Probe && rate > highestPass && (failAbove == 0 || rate < failAbove) {
			failAbove = rate
		}
	}
	return highestPass, failAbove
}

// lowerEdge returns the lowest rate that may count as failed, or infinity, and the next below it that passed at full length, or zero.
func lowerEdge(r record.Result) (passBelow, lowestMiss float64) {
	lowestMiss = math.Inf(1)
	for _, t := range r.Trials {
		if t.Verdict == record.Fail || (t.Verdict == record.Pass && sweepMayOverrule(r, t)) {
			lowestMiss = min(lowestMiss, float64(t.Rate))
		}
	}
	for _, t := range r.Trials {
		if rate := float64(t.Rate); t.Verdict == record.Pass && t.Phase != record.Probe && rate < lowestMiss {
			passBelow = max(passBelow, rate)
		}
	}
	return passBelow, lowestMiss
}

// sweepMayOverrule is true of a pass whose figures are not plainly good, since a sweep goes by those too.
func sweepMayOverrule(r record.Result, t record.Trial) bool {
	const plainlyServed = 0.97
	return r.Knee.Method == spec.Sweep && (t.Lost || t.SLAPercentileMS == nil || *t.SLAPercentileMS > r.Plan.Search.SLA.LatencyMS ||
		(t.AchievedRPS != nil && *t.AchievedRPS < plainlyServed*float64(t.Rate)))
}
