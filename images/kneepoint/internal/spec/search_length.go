package spec

import "slices"

// MaxExtraTrials bounds the deciding trials that make up for misplaced ones.
const MaxExtraTrials = 12

// usualProbes is what locating takes from a start within a factor of two or so of the knee.
const usualProbes = 6

// Effort is how long a search is. Load times assume no aborts, and leave out warm-ups and resets.
type Effort struct {
	// ExpectedTrials includes ExpectedProbes. For a sweep it assumes no early stop.
	ExpectedTrials int `json:"expected_trials"`
	ExpectedProbes int `json:"expected_probes"`
	ExpectedLoadS  int `json:"expected_load_s"`
	// MostTrials is never exceeded, even if every trial is repeated for being invalid.
	MostTrials int `json:"most_trials"`
	MostLoadS  int `json:"most_load_s"`
}

// SearchLength returns the effort that a valid search asks for.
func SearchLength(config Search) Effort {
	c := config.WithDefaults()
	var probes, mostProbes, full, mostFull int
	switch c.Strategy {
	case Adaptive:
		probes, mostProbes = usualProbes, MaxProbes
		full, mostFull = c.DecidingTrials, c.DecidingTrials+MaxExtraTrials+MaxUnofferableRates
	case Bracket:
		full, mostFull = c.MaxTrials, c.MaxTrials+MaxUnofferableRates
	case Sweep:
		full = len(c.OfferedRates()) * c.Repeats
		mostFull = full
	}
	attempts := 1 + c.MaxInvalid
	return Effort{
		ExpectedTrials: probes + full,
		ExpectedProbes: probes,
		ExpectedLoadS:  probes*c.ProbeDurationS + full*c.DurationS,
		MostTrials:     attempts * (mostProbes + mostFull),
		MostLoadS:      attempts * (mostProbes*c.ProbeLength(c.RateStep) + mostFull*c.DurationS),
	}
}

// ProbeLength lengthens a probe whose rate would give too few samples for the SLA's percentile.
func (c Search) ProbeLength(rate int) int {
	if len(c.SLA.Validate()) > 0 {
		return c.ProbeDurationS
	}
	return max(c.ProbeDurationS, int(min(int64(c.DurationS), 2*c.SLA.MinSamples()/int64(rate))))
}

// MaxProbes bounds the short trials that locate a knee.
const MaxProbes = 32

// MaxUnofferableRates bounds how many rates may use up their invalid repeats before a search gives up.
const MaxUnofferableRates = 4

// OfferedRates are the sweep's rates up to MaxRPS.
func (c Search) OfferedRates() []int {
	return slices.DeleteFunc(slices.Clone(c.Rates), func(rate int) bool { return c.MaxRPS > 0 && rate > c.MaxRPS })
}
