package knee

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// ErrNoValidTrial means that the trials say nothing about the application.
var ErrNoValidTrial = errors.New("no trial was valid, so there is no knee")

// Observation is what a search needs to know of a finished trial.
type Observation struct {
	Rate int `json:"rate"`
	// DurationS is the planned length, even if the trial was aborted.
	DurationS int            `json:"duration_s"`
	Verdict   record.Verdict `json:"verdict"`
	// Phase is optional. Without it the phase is derived from the trials before this one.
	Phase record.Phase `json:"phase,omitempty"`
	// LatencyMS is the latency at the SLA's percentile. The other strategies go by Verdict; a sweep also uses this and the fields below.
	LatencyMS   *float64 `json:"latency_ms,omitempty"`
	AchievedRPS *float64 `json:"achieved_rps,omitempty"`
	// Lost is set when the failed and unanswered requests alone are over the SLA's budget.
	Lost bool `json:"lost,omitempty"`
}

// Step is the next trial to run or, if Done, the knee.
type Step struct {
	Done      bool         `json:"done"`
	Rate      int          `json:"rate,omitempty"`
	DurationS int          `json:"duration_s,omitempty"`
	Phase     record.Phase `json:"phase,omitempty"`
	Knee      *record.Knee `json:"knee,omitempty"`
	// Notes are about the caller's history.
	Notes []string `json:"notes,omitempty"`
}

// strategy is a search that has been told the trials so far.
type strategy interface {
	// next returns the next trial, or a Step that is Done and has no knee yet.
	next() Step
	knee() (record.Knee, error)
}

// Next returns the step that follows trials, which are in the order they ran.
// They need not be the ones that Next suggested. The error is ErrNoValidTrial if the search ends with nothing.
func Next(config spec.Search, trials []Observation) (Step, error) {
	if err := errors.Join(config.Validate()...); err != nil {
		return Step{}, err
	}
	search, err := replay(config.WithDefaults(), trials)
	if err != nil {
		return Step{}, err
	}
	if step := search.next(); !step.Done {
		return step, nil
	}
	knee, err := search.knee()
	if err != nil {
		return Step{}, err
	}
	noteErrorFloor(&knee, trials, config.SLA)
	return Step{Done: true, Knee: &knee}, nil
}

// Estimate returns the knee that trials support, whether or not the search has ended.
// For a sweep it needs only the SLA, Aggregate and Rule; with no SLA, Worst goes by the trials' own verdicts.
func Estimate(config spec.Search, trials []Observation) (record.Knee, error) {
	filled := config.WithDefaults()
	found := config.Validate()
	if filled.Strategy == spec.Sweep {
		found = filled.ValidateSweepRule()
	}
	if err := errors.Join(found...); err != nil {
		return record.Knee{}, err
	}
	search, err := replay(filled, trials)
	if err != nil {
		return record.Knee{}, err
	}
	knee, err := search.knee()
	noteErrorFloor(&knee, trials, config.SLA)
	return knee, err
}

func replay(config spec.Search, trials []Observation) (strategy, error) {
	for i, t := range trials {
		if err := t.validate(); err != nil {
			return nil, fmt.Errorf("trial %d: %w", i+1, err)
		}
	}
	switch config.Strategy {
	case spec.Bracket:
		return replayBracket(config, trials), nil
	case spec.Sweep:
		return replaySweep(config, trials), nil
	default:
		return replayAdaptive(config, trials), nil
	}
}

func (t Observation) validate() error {
	switch {
	case t.Verdict != record.Pass && t.Verdict != record.Fail && t.Verdict != record.Invalid:
		return fmt.Errorf("unknown verdict %q: use pass, fail or invalid", t.Verdict)
	case t.Phase != "" && t.Phase != record.Probe && t.Phase != record.Deciding:
		return fmt.Errorf("unknown phase %q: use probe or deciding", t.Phase)
	case t.Rate < 1 || t.Rate > spec.RateLimit:
		return fmt.Errorf("the rate must be from 1 to %d, not %d", spec.RateLimit, t.Rate)
	case t.DurationS < 0:
		return fmt.Errorf("the duration %d s is negative", t.DurationS)
	case t.LatencyMS != nil && (!finite(*t.LatencyMS) || *t.LatencyMS < 0):
		return fmt.Errorf("%v ms is not a latency", *t.LatencyMS)
	case t.AchievedRPS != nil && (!finite(*t.AchievedRPS) || *t.AchievedRPS < 0):
		return fmt.Errorf("%v requests/s is not a throughput", *t.AchievedRPS)
	}
	return nil
}

// String describes the step in a line, with a line for each note.
func (s Step) String() string {
	line, notes := fmt.Sprintf("Next: %d requests/s for %d s (%s)", s.Rate, s.DurationS, s.Phase), s.Notes
	if s.Knee != nil {
		line, notes = "Knee: "+s.Knee.String(), slices.Concat(s.Knee.Notes, s.Notes)
	}
	return strings.Join(append([]string{line}, notes...), "\nNote: ")
}
