package bench

import (
	"errors"
	"fmt"
	"math"

	"kneepoint/images/kneepoint/internal/spec"
)

const minCoverage = 0.92

// target returns an error if a scenario's figures miss it.
type target func(scenario, figures) error

func check(row, figure string, got, least, most float64) error {
	if got >= least && got <= most {
		return nil
	}
	return fmt.Errorf("missed a target: %s: %s is %.4g, and must be from %.4g to %.4g", row, figure, got, least, most)
}

func within(figure string, least, most float64, of func(figures) float64) target {
	return func(s scenario, f figures) error { return check(s.name, figure, of(f), least, most) }
}

var (
	noBounds     = within("the number of bounds", 0, 0, func(f figures) float64 { return float64(f.bounds) })
	covers       = within("coverage on the worst curve", minCoverage, 1, func(f figures) float64 { return f.leastCoverage })
	coversPooled = within("coverage", minCoverage, 1, func(f figures) float64 { return f.coverage })
	unbiased     = within("bias", -0.005, 0.005, func(f figures) float64 { return f.bias })
)

func loadWithin(seconds float64) target {
	return within("the slower generator's load", 0, seconds, func(f figures) float64 { return max(f.k6.loadS, f.wrk2.loadS) })
}

func clockWithin(seconds float64) target {
	return within("the slower generator's time on the clock", 0, seconds, func(f figures) float64 { return max(f.k6.clockS, f.wrk2.clockS) })
}

func errorWithin(share float64) target {
	return within("RMS error", 0, share, func(f figures) float64 { return f.rms })
}

func halfWidthWithin(share float64) target {
	return within("half-width", 0, share, func(f figures) float64 { return f.halfWidth })
}

func falseAlarmsWithin(share float64) target {
	return within("the share that named a sound lane", 0, share, func(f figures) float64 { return f.falseAlarms })
}

func namedIn(share float64) target {
	return within("the share that named the slow lanes", share, 1, func(f figures) float64 { return f.named })
}

// asPlanned holds spec.SearchLength to within a fifth, or one round.
func asPlanned(s scenario, f figures) error {
	effort := spec.SearchLength(s.config)
	near := func(figure string, got float64, planned, leeway int) error {
		room := math.Max(0.2*float64(planned), float64(leeway))
		return check(s.name, figure, got, float64(planned)-room, float64(planned)+room)
	}
	return errors.Join(near("rounds", f.rounds, effort.ExpectedRounds, 1), near("trials", f.trials, effort.ExpectedTrials, s.config.Lanes))
}

func halfWidthAsPlanned(s scenario, f figures) error {
	return check(s.name, "half-width over the expected", f.halfWidth/s.config.ExpectedHalfWidth(int(math.Round(f.deciding))), 0.88, 1.12)
}
