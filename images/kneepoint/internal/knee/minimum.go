package knee

import (
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
)

// CheckMinimum returns nil if the run has no min-knee, or reaches it. Its errors carry an exit code.
func CheckMinimum(run record.Result) error {
	minimum, knee := float64(run.Plan.MinKneeRPS), run.Knee
	switch {
	case minimum == 0:
		return nil
	case knee == nil:
		return process.Invalid.Errorf("min-knee: the run is %s, and has no knee to hold against %.0f/s", run.Status, minimum)
	case knee.Bound != record.Below && knee.RPS >= minimum:
		return nil
	case knee.Bound == record.AtLeast:
		return process.Inconclusive.Errorf("min-knee: the knee is %s, and no trial shows whether it reaches %.0f: see max-rate, rates and the run's notes", knee, minimum)
	case knee.Bound == record.Below && knee.RPS > minimum:
		return process.Inconclusive.Errorf("min-knee: the knee is %s, and no trial shows whether it reaches %.0f: offer lower rates", knee, minimum)
	case knee.Bound == record.Exact && knee.High != nil && *knee.High > minimum:
		return process.Inconclusive.Errorf("min-knee: the knee is %s: under %.0f, but by less than this search can resolve", knee, minimum)
	}
	return process.Regression.Errorf("min-knee: the knee is %s, which misses the lowest acceptable, %.0f", knee, minimum)
}
