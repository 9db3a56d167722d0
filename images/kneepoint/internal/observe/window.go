package observe

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/common/model"
)

const (
	// A counter may go all the way round, unseen, in a longer gap.
	longestGap = 3 * time.Minute
	// Samples may leave this much of any window uncovered, or half of a longer one.
	allowedUncovered = time.Minute
)

// Reasons for which there is no figure.
var (
	ErrNoSamples = errors.New("no sample falls inside the window")
	ErrTooShort  = errors.New("the window is too short: it holds one reading, and a mean needs two")
	ErrGaps      = errors.New("the readings cover less than half of the window")
	ErrWrapped   = errors.New("the counter started again between its only readings")
)

// Window is a span of time, without its first instant.
type Window struct{ Start, End time.Time }

// Length is how long the window is.
func (w Window) Length() time.Duration { return w.End.Sub(w.Start) }

// Range is the window's length as PromQL writes it.
func (w Window) Range() string { return fmt.Sprintf("%dms", w.Length().Milliseconds()) }

// Statistic reduces one series to a figure.
type Statistic func(Window, []model.SamplePair) (float64, error)

// Rate is a counter's mean growth in a second. An interval in which it wrapped or restarted is left out, time and all.
func (w Window) Rate(samples []model.SamplePair) (float64, error) {
	return w.overIntervals(samples, func(from, to, _ float64) (float64, bool) { return to - from, to >= from })
}

// Mean is a gauge's mean over time.
func (w Window) Mean(samples []model.SamplePair) (float64, error) {
	return w.overIntervals(samples, func(from, to, seconds float64) (float64, bool) { return (from + to) / 2 * seconds, true })
}

// Highest is a gauge's highest reading.
func (w Window) Highest(samples []model.SamplePair) (float64, error) {
	return w.extreme(samples, math.Max)
}

// Lowest is a gauge's lowest reading.
func (w Window) Lowest(samples []model.SamplePair) (float64, error) {
	return w.extreme(samples, math.Min)
}

func (w Window) extreme(samples []model.SamplePair, pick func(a, b float64) float64) (float64, error) {
	samples = w.inside(samples)
	if len(samples) == 0 {
		return 0, ErrNoSamples
	}
	picked := float64(samples[0].Value)
	for _, sample := range samples {
		picked = pick(picked, float64(sample.Value))
	}
	return picked, nil
}

// overIntervals divides the sum of an amount over the usable intervals between samples by their length.
func (w Window) overIntervals(samples []model.SamplePair, amount func(from, to, seconds float64) (float64, bool)) (float64, error) {
	samples = w.inside(samples)
	switch len(samples) {
	case 0:
		return 0, ErrNoSamples
	case 1:
		return 0, ErrTooShort
	}
	var total float64
	var covered time.Duration
	for i, to := range samples[1:] {
		from := samples[i]
		gap := to.Timestamp.Sub(from.Timestamp)
		if part, usable := amount(float64(from.Value), float64(to.Value), gap.Seconds()); usable && gap <= longestGap {
			total, covered = total+part, covered+gap
		}
	}
	switch {
	case w.Length()-covered > max(allowedUncovered, w.Length()/2):
		return 0, ErrGaps
	case covered == 0:
		return 0, ErrWrapped
	}
	return total / covered.Seconds(), nil
}

func (w Window) inside(samples []model.SamplePair) []model.SamplePair {
	var kept []model.SamplePair
	for _, sample := range samples {
		at, value := sample.Timestamp.Time(), float64(sample.Value)
		if at.After(w.Start) && !at.After(w.End) && !math.IsNaN(value) && !math.IsInf(value, 0) {
			kept = append(kept, sample)
		}
	}
	return kept
}
