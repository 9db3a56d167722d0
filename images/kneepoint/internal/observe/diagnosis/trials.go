package diagnosis

import (
	"cmp"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

const (
	// A failure further below the knee than this is a fluke, and says nothing of the limit.
	belowKnee = 0.9
	// Far beyond the first failure, other things run out too.
	beyondFirstFailure = 1.25
	fewestTraces       = 10
)

// TrialsToCompare returns the lightest passing trial that has traces, and the trial of the diagnosed number. If that
// has none, it takes the lowest failure at the knee that has, or else the highest pass.
func TrialsToCompare(run Run, diagnosed int) (light, heavy Trial, found bool) {
	passed := byRate(run, record.Pass)
	slices.Reverse(passed)
	candidates := slices.Concat(where(run.Trials, func(t Trial) bool { return t.Number == diagnosed }), failuresAtKnee(run), passed)
	for _, heavy := range where(candidates, hasTraces) {
		if light, found := lightTrial(run, heavy, hasTraces); found {
			return light, heavy, true
		}
	}
	return Trial{}, Trial{}, false
}

func where[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func hasTraces(t Trial) bool { return t.Traces != nil && t.Traces.Traces >= fewestTraces }

// byRate returns the trials of one verdict: the lowest rate first, and of those the longest.
func byRate(run Run, verdict record.Verdict) []Trial {
	trials := where(run.Trials, func(t Trial) bool { return t.Verdict == verdict })
	slices.SortStableFunc(trials, func(a, b Trial) int {
		return cmp.Or(a.Rate-b.Rate, cmp.Compare(b.End.Sub(b.Start), a.End.Sub(a.Start)))
	})
	return trials
}

func lightTrial(run Run, heavy Trial, usable func(Trial) bool) (Trial, bool) {
	for _, t := range byRate(run, record.Pass) {
		if t.Rate < heavy.Rate && usable(t) {
			return t, true
		}
	}
	return Trial{}, false
}

// heaviestPass returns the usable passing trial of the highest rate up to limit.
func heaviestPass(run Run, limit int, usable func(Trial) bool) (Trial, bool) {
	for _, t := range slices.Backward(byRate(run, record.Pass)) {
		if t.Rate <= limit && usable(t) {
			return t, true
		}
	}
	return Trial{}, false
}

// failuresAtKnee returns the failing trials that show what limits throughput, the lowest rate first.
func failuresAtKnee(run Run) []Trial {
	var knee float64
	switch passed := byRate(run, record.Pass); {
	case run.Knee != nil && run.Knee.Bound == record.AtLeast:
		return nil
	case run.Knee != nil && run.Knee.Bound == record.Exact:
		knee = run.Knee.RPS
	case run.Knee == nil && len(passed) > 0:
		knee = float64(passed[len(passed)-1].Rate)
	}
	failed := where(byRate(run, record.Fail), func(t Trial) bool { return float64(t.Rate) >= belowKnee*knee })
	return where(failed, func(t Trial) bool {
		return float64(t.Rate) <= beyondFirstFailure*max(knee, float64(failed[0].Rate))
	})
}
