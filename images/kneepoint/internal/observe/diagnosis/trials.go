package diagnosis

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	// A failure further below the knee than this is a fluke, and says nothing of the limit.
	belowKnee = 0.9
	// Far beyond the first failure, other things run out too.
	beyondFirstFailure = 1.25
	fewestTraces       = 10
)

// trialsToCompare returns the lightest passing trial that has traces, and the trial of the diagnosed number. If that
// has none, it takes the lowest failure at the knee that has, or else the highest pass.
func trialsToCompare(run record.Result, diagnosed int) (light, heavy record.Trial, found bool) {
	passed := byRate(run, record.Pass)
	slices.Reverse(passed)
	candidates := slices.Concat(record.Where(run.Trials, func(t record.Trial) bool { return t.Number == diagnosed }), failuresAtKnee(run), passed)
	for _, heavy := range record.Where(candidates, hasTraces) {
		if light, found := lightTrial(run, heavy, hasTraces); found {
			return light, heavy, true
		}
	}
	return record.Trial{}, record.Trial{}, false
}

func hasTraces(t record.Trial) bool { return t.Traces != nil && t.Traces.Traces >= fewestTraces }

// byRate returns the trials of one verdict: the lowest rate first, and of those the longest.
func byRate(run record.Result, verdict record.Verdict) []record.Trial {
	trials := record.Where(knee.TrialsOfKnee(run), func(t record.Trial) bool { return t.Verdict == verdict })
	slices.SortStableFunc(trials, func(a, b record.Trial) int {
		return cmp.Or(a.Rate-b.Rate, cmp.Compare(b.End.Sub(b.Start), a.End.Sub(a.Start)))
	})
	return trials
}

func lightTrial(run record.Result, heavy record.Trial, usable func(record.Trial) bool) (record.Trial, bool) {
	return lo.Find(byRate(run, record.Pass), func(t record.Trial) bool { return t.Rate < heavy.Rate && usable(t) })
}

// heaviestPass returns the usable passing trial of the highest rate up to limit.
func heaviestPass(run record.Result, limit int, usable func(record.Trial) bool) (record.Trial, bool) {
	heaviest, _, found := lo.FindLastIndexOf(byRate(run, record.Pass), func(t record.Trial) bool { return t.Rate <= limit && usable(t) })
	return heaviest, found
}

// failuresAtKnee returns the failing trials that show what limits throughput, the lowest rate first.
func failuresAtKnee(run record.Result) []record.Trial {
	var knee float64
	switch passed := byRate(run, record.Pass); {
	case run.Knee != nil && run.Knee.Bound == record.AtLeast:
		return nil
	case run.Knee != nil && run.Knee.Bound == record.Exact:
		knee = run.Knee.RPS
	case run.Knee == nil && len(passed) > 0:
		knee = float64(passed[len(passed)-1].Rate)
	}
	failed := record.Where(byRate(run, record.Fail), func(t record.Trial) bool { return float64(t.Rate) >= belowKnee*knee })
	return record.Where(failed, func(t record.Trial) bool {
		return float64(t.Rate) <= beyondFirstFailure*max(knee, float64(failed[0].Rate))
	})
}
