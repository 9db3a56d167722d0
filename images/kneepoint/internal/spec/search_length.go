package spec

import (
	"math"
	"slices"
)

// MaxExtraTrials bounds the deciding trials that make up for misplaced ones.
const MaxExtraTrials = 12

// usualProbeRounds is what locating takes from a start within a factor of two or so of the knee.
func usualProbeRounds(lanes int) int {
	switch {
	case lanes == 1:
		return 6
	case lanes == 2:
		return 4
	case lanes <= 8:
		return 3
	}
	return 2
}

// The half-width of the interval is about halfWidthOfOne times the deciding trials to the power of -halfWidthDecay.
// These were fitted to the simulation at 3% noise, and make bench-search checks them.
const (
	halfWidthOfOne = 0.215
	halfWidthDecay = 0.68
	widerIfStopped = 1.13
	widerWithLanes = 1.33
)

// Effort is how long a search is. Load times are summed over the lanes, assume no aborts, and leave out warm-ups and resets.
type Effort struct {
	// ExpectedTrials includes ExpectedProbes. For a sweep it assumes no early stop, and for a precision, 3% noise.
	ExpectedTrials int
	ExpectedProbes int
	// ExpectedRounds includes ExpectedProbeRounds. A round is the trials that run at once.
	ExpectedRounds      int
	ExpectedProbeRounds int
	// MostTrials is never exceeded, even if every trial is repeated for being invalid.
	MostTrials int
	MostLoadS  int
}

// SearchLength returns the effort that a valid search asks for.
func SearchLength(config Search) Effort {
	c, lanes := config.WithDefaults(), config.LaneCount()
	var probeRounds, mostProbes, full, rounds, mostFull int
	switch c.Strategy {
	case Adaptive:
		probeRounds, mostProbes = usualProbeRounds(lanes), c.MostProbes()
		full, mostFull = c.PlannedTrials(), c.DecidingTrials+MaxExtraTrials
		if c.Precision > 0 {
			full, mostFull = c.trialsForPrecision(), MostDecidingTrials
		}
		rounds = roundsFor(full, lanes)
		full, mostFull = rounds*lanes, mostFull+MaxUnofferableRates*lanes
	case Bracket:
		full, mostFull = c.MaxTrials, (c.MaxTrials+MaxUnofferableRates)*min(lanes, c.MaxTrials)
		// The first round leaves half of the trials for bisecting.
		rounds = 1 + roundsFor(full-min(lanes, (full+1)/2), lanes)
	case Sweep:
		full = len(c.OfferedRates()) * c.Repeats
		if c.StopAfterFailures > 0 {
			lanes = min(lanes, c.StopAfterFailures*c.Repeats)
		}
		rounds, mostFull = roundsFor(full, lanes), full*min(lanes, c.Repeats)
	}
	probes, attempts := probeRounds*lanes, 1+c.MaxInvalid
	return Effort{
		ExpectedTrials:      probes + full,
		ExpectedProbes:      probes,
		ExpectedRounds:      probeRounds + rounds,
		ExpectedProbeRounds: probeRounds,
		MostTrials:          attempts * (mostProbes + mostFull),
		MostLoadS:           attempts * (mostProbes*c.ProbeLength(c.RateStep) + mostFull*c.DurationS),
	}
}

// LaneCount is Lanes, with zero read as one.
func (c Search) LaneCount() int { return max(1, c.Lanes) }

// PlannedTrials is DecidingTrials, less a last round that would be under half full. Such a round takes as long as any other.
func (c Search) PlannedTrials() int {
	trials, lanes := c.WithDefaults().DecidingTrials, c.LaneCount()
	if rest := trials % lanes; 2*rest < lanes && trials-rest >= LeastDecidingTrials {
		return trials - rest
	}
	return trials
}

func roundsFor(trials, lanes int) int { return (trials + lanes - 1) / lanes }

// ExpectedHalfWidth is the usual half-width of an adaptive search's interval, as a share of the knee, at 3% noise.
func (c Search) ExpectedHalfWidth(decidingTrials int) float64 {
	halfWidth := halfWidthOfOne * math.Pow(float64(max(1, decidingTrials)), -halfWidthDecay)
	switch {
	case c.Lanes > 1:
		return halfWidth * widerWithLanes
	case c.Precision > 0 || decidingTrials < c.WithDefaults().DecidingTrials:
		return halfWidth * widerIfStopped
	}
	return halfWidth
}

// trialsForPrecision is how many deciding trials the search's precision usually takes.
func (c Search) trialsForPrecision() int {
	trials := LeastDecidingTrials
	for trials < MostDecidingTrials && c.ExpectedHalfWidth(trials) > c.Precision {
		trials++
	}
	return trials
}

// InStudy is the search of one variant of a study, for SearchLength. A study's precision is that of a ratio,
// which holds the errors of two knees.
func (c Search) InStudy() Search {
	c.Precision /= math.Sqrt2
	return c
}

// ProbeLength lengthens a probe whose rate would give too few samples for the SLA's percentile.
func (c Search) ProbeLength(rate int) int {
	if len(c.SLA.Validate()) > 0 {
		return c.ProbeDurationS
	}
	return max(c.ProbeDurationS, int(min(int64(c.DurationS), 2*c.SLA.MinSamples()/int64(rate))))
}

// MostProbes bounds the short trials that locate a knee: 32 with one lane, and over 16 rounds with any number.
func (c Search) MostProbes() int { return 16 * (1 + c.LaneCount()) }

// MaxUnofferableRates bounds how many rates may use up their invalid repeats before a search gives up.
const MaxUnofferableRates = 4

// OfferedRates are the sweep's rates up to MaxRPS.
func (c Search) OfferedRates() []int {
	return slices.DeleteFunc(slices.Clone(c.Rates), func(rate int) bool { return c.MaxRPS > 0 && rate > c.MaxRPS })
}
