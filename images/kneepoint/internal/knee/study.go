package knee

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Variant is one search of a study.
type Variant struct {
	Search spec.Search
	Trials []Observation
	// Shares holds the indexes of the variants that can't run at the same time as this one. Either of a pair may name the other.
	Shares []int
}

// Turn is what a variant does in the study's next round.
type Turn struct {
	Step
	// Waits means that the variant has the Step to run, but not in this round.
	Waits bool
	// Err is the error of Next, and means that the variant has failed.
	Err error
}

func (t Turn) hasTrials() bool { return t.Err == nil && !t.Done }

// NextInStudy returns each variant's part in the next round. The baseline is the first variant that hasn't failed.
// A variant's Precision is that of its ratio to the baseline. Such variants go on together until every ratio is that
// precise, so that all of them are measured over the same stretch of time.
func NextInStudy(variants []Variant) []Turn {
	turns := make([]Turn, len(variants))
	for i, v := range variants {
		turns[i].Step, turns[i].Err = Next(v.Search, v.Trials)
	}
	refineRatios(variants, turns)
	takeTurns(variants, turns)
	return turns
}

// precision is zero for a search that ignores it.
func (v Variant) precision() float64 {
	if v.Search.WithDefaults().Strategy != spec.Adaptive {
		return 0
	}
	return v.Search.Precision
}

// further is the next round of a search that goes on although its own knee is precise enough.
func (v Variant) further() Step {
	search, err := replay(v.Search.WithDefaults(), v.Trials)
	if a, isAdaptive := search.(*adaptive); err == nil && isAdaptive && v.precision() > 0 {
		return a.step(true)
	}
	return Step{Done: true}
}

// refineRatios gives more trials to the variants that would be done alone, while the study is not.
func refineRatios(variants []Variant, turns []Turn) {
	live := lo.Filter(lo.Range(len(turns)), func(i, _ int) bool { return turns[i].Err == nil })
	if len(live) < 2 {
		return
	}
	further, goOn := make([]Step, len(turns)), false
	for _, i := range live {
		if further[i] = turns[i].Step; turns[i].Done {
			further[i] = variants[i].further()
		} else {
			goOn = goOn || variants[i].precision() > 0
		}
	}
	base := live[0]
	for _, i := range live[1:] {
		precision := cmp.Or(variants[i].precision(), variants[base].precision())
		ratio := RatioOf(turns[i].Knee, turns[base].Knee)
		switch {
		case precision == 0:
		case !turns[i].Done || !turns[base].Done:
			goOn = true
		case ratio.Range.Confidence != nil && ratio.HalfWidth() > precision:
			// A knee that can have no more trials may be too wide for any trials of the other to help.
			tooWide := func(j int) bool { return further[j].Done && AsRatio(turns[j].Knee).HalfWidth() >= precision }
			goOn = goOn || (!tooWide(i) && !tooWide(base) && (!further[i].Done || !further[base].Done))
			turns[i].Notes = []string{fmt.Sprintf("The precision of %.4g%% was not reached: the half-width of the ratio to the baseline is %.2f%%.",
				100*precision, 100*ratio.HalfWidth())}
		}
	}
	for _, i := range live {
		if goOn && !further[i].Done {
			turns[i].Step = further[i]
		}
	}
}

// takeTurns lets the least advanced run first among variants that share nodes, so that drift falls on all of them alike.
// Deciding trials wait for the others' probes, so that they pair up.
func takeTurns(variants []Variant, turns []Turn) {
	queue := lo.Filter(lo.Range(len(turns)), func(i, _ int) bool { return turns[i].hasTrials() })
	probing := func(i int) bool { return turns[i].Phase == record.Probe }
	progress := make([]int, len(turns))
	for _, i := range queue {
		progress[i] = lo.CountBy(validOnly(variants[i].Trials), func(t Observation) bool {
			return probing(i) || t.Phase == record.Deciding || (t.Phase == "" && t.DurationS >= variants[i].Search.DurationS)
		})
	}
	slices.SortStableFunc(queue, func(a, b int) int { return cmp.Compare(progress[a], progress[b]) })
	var running []int
	for _, i := range queue {
		turns[i].Waits = slices.ContainsFunc(queue, func(j int) bool {
			shares := j != i && (slices.Contains(variants[i].Shares, j) || slices.Contains(variants[j].Shares, i))
			return shares && (slices.Contains(running, j) || (probing(j) && !probing(i)))
		})
		if !turns[i].Waits {
			running = append(running, i)
		}
	}
}
