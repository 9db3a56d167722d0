// Package compare sets systems against a baseline: throughput, latency, watts, dollars and racks.
// It refuses runs that were not measured alike, and carries the knees' doubt into every ratio that rests on them.
package compare

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
)

// MaxSystems is the most in one comparison.
const MaxSystems = 1000

const secondsPerHour = 3600

// Options shape a comparison. Only Rack is required.
type Options struct {
	// Baseline is a system's name, run or file. It defaults to the first system.
	Baseline  string
	Overrides Overrides
	Rack      RackLimits
	// AtRate is where to compare latencies, and TargetRPS a rate to size each system for.
	AtRate, TargetRPS int
	// AllowedLoss turns on the gate.
	AllowedLoss *float64
	// Force compares runs that were not measured alike.
	Force bool
}

// Comparison is the systems, in the order given.
type Comparison struct {
	Baseline   string     `json:"baseline"`
	Systems    []System   `json:"systems"`
	CommonRate *int       `json:"common_rate"`
	Currency   string     `json:"currency"`
	Rack       RackLimits `json:"rack_limits"`
	TargetRPS  int        `json:"target_rps,omitempty"`
	Scaling    []Scaling  `json:"scaling,omitempty"`
	Contrasts  []Contrast `json:"differences,omitempty"`
	// Forced means that the runs were not measured alike.
	Forced bool       `json:"forced,omitempty"`
	Gate   *knee.Gate `json:"gate,omitempty"`
	Notes  []string   `json:"notes,omitempty"`
	// Findings are the answer, in sentences.
	Findings []string `json:"findings,omitempty"`
	// ProfileNotes say which systems' profiles are missing or blurred.
	ProfileNotes []string `json:"profile_notes,omitempty"`
}

// Compare sets the systems against the baseline. See Comparison.Err for what the result itself amounts to.
func Compare(systems []System, options Options) (Comparison, error) {
	c := Comparison{Systems: slices.Clone(systems), Rack: options.Rack, TargetRPS: options.TargetRPS}
	base, err := c.prepare(options)
	if err != nil {
		return c, err
	}
	c.findContrasts()
	if err := c.checkFairness(options); err != nil {
		return c, err
	}
	if err := c.findCommonRate(options.AtRate); err != nil {
		return c, err
	}
	c.noteInputs()
	for _, s := range c.withKnees() {
		s.setAgainst(base)
		s.fillRack(c.Rack)
		if s.exact() {
			s.RequestsPerDollar = knee.Quotient(new(s.Knee.RPS*secondsPerHour), s.PricePerHour)
		}
	}
	for _, s := range c.withKnees() {
		s.matchRack(base)
		if c.TargetRPS > 0 {
			s.meetTarget(float64(c.TargetRPS))
		}
	}
	c.findScaling()
	c.Findings = append(c.findings(base), c.compareProfiles(base)...)
	if options.AllowedLoss != nil {
		c.applyGate(base, *options.AllowedLoss)
	}
	return c, nil
}

// prepare settles names and prices, and returns the baseline.
func (c *Comparison) prepare(options Options) (base *System, err error) {
	switch {
	case len(c.Systems) == 0:
		return nil, errors.New("there is no system to compare")
	case len(c.Systems) > MaxSystems:
		return nil, fmt.Errorf("the limit is %d systems in a comparison, and the files hold %d", MaxSystems, len(c.Systems))
	case len(c.Systems) == 1 && options.AllowedLoss != nil:
		return nil, errors.New("--fail-on-regression needs a baseline and at least one other system")
	}
	for i, s := range c.Systems {
		c.Systems[i].Notes, c.Systems[i].VsBaseline.Difference = slices.Clone(s.Notes), knee.Unknown
	}
	makeNamesUnique(c.Systems)
	if err := errors.Join(options.Overrides.apply(c.Systems), c.Rack.validate()); err != nil {
		return nil, err
	}
	// An override may have given two systems one name.
	makeNamesUnique(c.Systems)
	if c.Currency, err = sharedCurrency(c.Systems); err != nil {
		return nil, err
	}
	if base, err = findBaseline(c.Systems, options.Baseline); err != nil {
		return nil, err
	}
	if c.Baseline = base.Name; base.saved != nil && !base.hasOutcome {
		return nil, fmt.Errorf("the baseline %w", noKnee(*base))
	}
	return base, nil
}

func (c *Comparison) noteInputs() {
	runs := c.runs()
	if len(runs) > 0 && slices.ContainsFunc(c.Systems, func(s System) bool { return s.saved == nil && s.method == "" }) {
		c.note("A CSV row doesn't say how it was measured, so nothing checks that it is like the runs. " +
			"Its p99 is set against a run's at the knee, and its watts are the whole machine's unless power_scope says otherwise.")
	}
	for i, s := range runs {
		if twin := slices.IndexFunc(runs[:i], func(o *System) bool { return o.Run == s.Run && o.saved.WorkflowUID == s.saved.WorkflowUID }); twin >= 0 {
			s.note("This is the same run as %s.", runs[twin].Name)
		}
	}
}

// where returns the wanted systems themselves, not copies.
func where(systems []System, wanted func(System) bool) []*System {
	return lo.Filter(lo.ToSlicePtr(systems), func(s *System, _ int) bool { return wanted(*s) })
}

func (c Comparison) withKnees() []*System {
	return where(c.Systems, func(s System) bool { return s.Knee != nil })
}

// runs are the systems that came from runs and have figures.
func (c Comparison) runs() []*System {
	return where(c.Systems, func(s System) bool { return s.hasOutcome })
}

func (c *Comparison) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}
