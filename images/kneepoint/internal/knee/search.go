package knee

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// ErrNoValidTrial means that the trials say nothing about the application.
var ErrNoValidTrial = errors.New("no trial was valid, so there is no knee")

// Step is the next round of trials to run or, if Done, the knee.
type Step struct {
	Done bool `json:"done"`
	Rate int  `json:"rate,omitempty"`
	// Rates is set if the search has several lanes, and has a trial for each of the first so many. Rate is its first.
	Rates     []int        `json:"rates,omitempty"`
	DurationS int          `json:"duration_s,omitempty"`
	Phase     record.Phase `json:"phase,omitempty"`
	Knee      *record.Knee `json:"knee,omitempty"`
	// Notes are about the caller's history.
	Notes []string `json:"notes,omitempty"`
}

// strategy is a search that has been told the trials so far.
type strategy interface {
	// add tells it of trials that ran at once.
	add(round []Observation)
	// next returns the next round, or a Step that is Done and has no knee yet.
	next() Step
	knee() (record.Knee, error)
	lanes() laneComparison
}

// Next returns the step that follows trials, which are in the order they ran.
// Those of one round are together, in the order of their lanes.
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
	var search strategy
	switch config.Strategy {
	case spec.Bracket:
		search = newBracket(config)
	case spec.Sweep:
		search = newSweep(config)
	default:
		search = newAdaptive(config)
	}
	for len(trials) > 0 {
		length := roundLength(config, trials, search)
		search.add(trials[:length])
		trials = trials[length:]
	}
	return search, nil
}

// String describes the step in a line, with a line for each note.
func (s Step) String() string {
	rates := strings.Join(lo.Map(s.offered(), func(rate, _ int) string { return strconv.Itoa(rate) }), ", ")
	line, notes := fmt.Sprintf("Next: %s requests/s for %d s (%s)", rates, s.DurationS, s.Phase), s.Notes
	if s.Knee != nil {
		line, notes = "Knee: "+s.Knee.String(), slices.Concat(s.Knee.Notes, s.Notes)
	}
	return strings.Join(append([]string{line}, notes...), "\nNote: ")
}

// between is the knee shown by a passing rate and a higher failing one, either of which may be missing (zero).
func between(pass, fail int) record.Knee {
	switch {
	case fail == 0:
		return record.Knee{RPS: float64(pass), Low: new(float64(pass)), Bound: record.AtLeast}
	case pass == 0:
		return record.Knee{RPS: float64(fail), High: new(float64(fail)), Bound: record.Below}
	default:
		return record.Knee{RPS: float64(pass), Low: new(float64(pass)), High: new(float64(fail)), Bound: record.Exact}
	}
}
