package spec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// Strategy is a way of choosing rates.
type Strategy string

// The strategies.
const (
	// Adaptive locates the knee with short probes, then places full trials by a Bayesian fit.
	Adaptive Strategy = "adaptive"
	// Bracket doubles or halves, then bisects. It is quick and gives no confidence interval.
	Bracket Strategy = "bracket"
	// Sweep runs listed rates in rising order, as the published studies did.
	Sweep Strategy = "sweep"
)

// Aggregate is how a sweep combines the latencies of one rate's repeats.
type Aggregate string

// The aggregates.
const (
	Geomean Aggregate = "geomean"
	Worst   Aggregate = "worst"
)

// Rule is how a sweep picks its knee among the rates that passed.
type Rule string

// The rules.
const (
	// FirstBreak takes the highest passing rate below the lowest failing one.
	FirstBreak Rule = "first-break"
	// HighestPass takes the highest passing rate, whatever failed below it.
	HighestPass Rule = "highest-pass"
)

// Defaults for the fields of a Search that are left zero. The benchmark template shows the same ones.
const (
	DefaultStrategy       = Adaptive
	DefaultProbeDurationS = 20
	DefaultDecidingTrials = 16
	DefaultMaxTrials      = 6
	DefaultRepeats        = 1
	DefaultAggregate      = Geomean
	DefaultRule           = FirstBreak
	// DefaultMaxInvalid is set by callers, as zero means no repeats.
	DefaultMaxInvalid = 2
)

// Limits on any Search, such as one that a script drives. A workflow's run has the tighter ones of limits.go too.
const (
	// RateLimit caps every rate when MaxRPS is not set.
	RateLimit = units.MaxCount
	// TrialLimit caps the trials that a Search may plan.
	TrialLimit = 1000
	// HistoryLimit caps the trials that a file may hold.
	HistoryLimit = 10_000

	DurationLimitS     = 7 * 24 * 3600
	InvalidRepeatLimit = 20
	// MinDecidingTrials leaves room for a pass and a failure.
	MinDecidingTrials = 2
	// LeastDecidingTrials is the fewest on which a search that is stopped early may give a knee.
	LeastDecidingTrials = 4
	// MostDecidingTrials ends a search that has not reached its precision.
	MostDecidingTrials = 100

	LaneLimit         = 16
	FinestPrecision   = 0.005
	CoarsestPrecision = 0.5
)

// Search describes a search. A strategy ignores the fields of the others.
type Search struct {
	Strategy Strategy `json:"strategy,omitempty"`
	// StartRPS is the first rate of an adaptive or bracket search.
	StartRPS int `json:"start_rps,omitempty"`
	// MaxRPS caps every rate offered; a sweep skips rates above it. Zero sets no cap.
	MaxRPS int `json:"max_rps,omitempty"`
	// RateStep divides every rate offered. It defaults to 1.
	RateStep int `json:"rate_step,omitempty"`
	// DurationS is the length of a deciding trial.
	DurationS int `json:"duration_s,omitempty"`
	// MaxInvalid is how many times an invalid trial is repeated at one rate. Zero never repeats.
	MaxInvalid int `json:"max_invalid"`

	// Lanes is how many trials may run at once, each on its own like group of nodes. Zero means one.
	Lanes int `json:"lanes,omitempty"`

	// Precision, if set, takes the place of DecidingTrials: the search ends once its interval's half-width is within
	// this share of the knee.
	Precision float64 `json:"precision,omitempty"`
	// ProbeDurationS is the length of an adaptive search's probes, at most DurationS.
	ProbeDurationS int `json:"probe_duration_s,omitempty"`
	// DecidingTrials is how many valid full-length trials an adaptive search runs after its probes.
	// With lanes it is rounded to whole rounds.
	DecidingTrials int `json:"deciding_trials,omitempty"`

	// MaxTrials is how many valid trials a bracket search runs at most.
	MaxTrials int `json:"max_trials,omitempty"`

	// Rates are a sweep's rates, in rising order.
	Rates []int `json:"rates,omitempty"`
	// Repeats is how many valid trials a sweep runs at each rate.
	Repeats   int       `json:"repeats,omitempty"`
	Aggregate Aggregate `json:"aggregate,omitempty"`
	Rule      Rule      `json:"rule,omitempty"`
	// StopAfterFailures ends a sweep once this many rates in a row have failed. Zero never does.
	StopAfterFailures int `json:"stop_after_failures,omitempty"`
	// SLA gives a sweep its latency limit. The other strategies use each trial's verdict.
	SLA SLA `json:"sla,omitzero"`
}

// WithDefaults returns c with its zero fields filled in.
func (c Search) WithDefaults() Search {
	c.Strategy = cmp.Or(c.Strategy, DefaultStrategy)
	c.RateStep = cmp.Or(c.RateStep, 1)
	switch c.Strategy {
	case Adaptive:
		c.ProbeDurationS = min(cmp.Or(c.ProbeDurationS, DefaultProbeDurationS), c.DurationS)
		c.DecidingTrials = cmp.Or(c.DecidingTrials, DefaultDecidingTrials)
	case Bracket:
		c.MaxTrials = cmp.Or(c.MaxTrials, DefaultMaxTrials)
	case Sweep:
		c.Repeats = cmp.Or(c.Repeats, DefaultRepeats)
		c.Aggregate = cmp.Or(c.Aggregate, DefaultAggregate)
		c.Rule = cmp.Or(c.Rule, DefaultRule)
	}
	return c
}

// Validate returns every problem with c, each as a *ParameterError.
func (c Search) Validate() []error {
	var p Checks
	p.within("duration", c.DurationS, 1, DurationLimitS)
	p.within("max-rate", c.MaxRPS, 0, RateLimit)
	p.within("rate-step", c.RateStep, 0, RateLimit)
	p.within("invalid-repeats", c.MaxInvalid, 0, InvalidRepeatLimit)
	p.within("lanes", c.Lanes, 0, LaneLimit)
	p.Require(c.Precision == 0 || (c.Precision >= FinestPrecision && c.Precision <= CoarsestPrecision), "precision",
		"must be from %g%% to %g%%, not %.4g%%", 100*FinestPrecision, 100*CoarsestPrecision, 100*c.Precision)
	p.Require(c.MaxRPS <= 0 || c.MaxRPS >= c.RateStep, "max-rate", "%d is below the rate step %d, so no rate can be offered", c.MaxRPS, c.RateStep)
	switch filled := c.WithDefaults(); filled.Strategy {
	case Adaptive:
		p.within("start-rate", c.StartRPS, 1, RateLimit)
		p.within("probe-duration", c.ProbeDurationS, 0, DurationLimitS)
		p.within("deciding-trials", filled.DecidingTrials, MinDecidingTrials, TrialLimit)
	case Bracket:
		p.within("start-rate", c.StartRPS, 1, RateLimit)
		p.within("bracket-trials", filled.MaxTrials, 1, TrialLimit)
	case Sweep:
		p = append(p, filled.validateSweepPlan()...)
		p = append(p, filled.ValidateSweepRule()...)
	default:
		p.Blame("search", fmt.Errorf("unknown strategy %q: use adaptive, bracket or sweep", c.Strategy))
	}
	return p
}

func (c Search) validateSweepPlan() []error {
	var p Checks
	p.within("repeats", c.Repeats, 1, TrialLimit)
	p.within("stop-after-failures", c.StopAfterFailures, 0, TrialLimit)
	if len(c.Rates) == 0 {
		p.Blame("rates", errors.New("a sweep needs some, such as 5000..18000/500 or 1k,2k"))
		return p
	}
	p.within("rates", slices.Min(c.Rates), 1, RateLimit)
	p.Require(len(c.OfferedRates()) > 0, "max-rate", "every rate of the sweep is above %d", c.MaxRPS)
	p.Require(len(c.Rates)*c.Repeats <= TrialLimit, "repeats", "%d rates with %d repeats are more than %d trials", len(c.Rates), c.Repeats, TrialLimit)
	for i := 1; i < len(c.Rates); i++ {
		if c.Rates[i] <= c.Rates[i-1] {
			p.Blame("rates", fmt.Errorf("must rise, but %d follows %d", c.Rates[i], c.Rates[i-1]))
			break
		}
	}
	odd, found := lo.Find(c.Rates, func(rate int) bool { return rate%c.RateStep != 0 })
	p.Require(!found, "rates", "%d is not a multiple of the rate step %d, so the generator would round it", odd, c.RateStep)
	return p
}

// ValidateSweepRule checks only what it takes to pick a knee from trials that have run.
func (c Search) ValidateSweepRule() []error {
	var p Checks
	p.Require(c.Aggregate == Geomean || c.Aggregate == Worst, "aggregate", "use geomean or worst, not %q", c.Aggregate)
	p.Require(c.Rule == FirstBreak || c.Rule == HighestPass, "rule", "use first-break or highest-pass, not %q", c.Rule)
	hasLimit := c.SLA.LatencyMS > 0 && c.SLA.LatencyMS <= math.MaxFloat64
	p.Require(hasLimit || (c.SLA.LatencyMS == 0 && c.Aggregate == Worst), "sla", "a sweep needs a latency limit above zero")
	return p
}
