package knee

import (
	"math"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// HalfWidth is half of the ratio's confidence interval, as a share of its value. It is infinite if there is no such interval.
func (r Ratio) HalfWidth() float64 {
	if r.Value == nil || r.Range.Confidence == nil || r.Range.Low == nil || r.Range.High == nil {
		return math.Inf(1)
	}
	return (*r.Range.High - *r.Range.Low) / 2 / *r.Value
}

// enoughForPrecision reports that the precision is reached, unless pastPrecision, or that more trials wouldn't reach it.
func (a *adaptive) enoughForPrecision(belief *posterior, pastPrecision bool) bool {
	count := len(a.deciding)
	if count < spec.LeastDecidingTrials || count >= spec.MostDecidingTrials {
		return count >= spec.MostDecidingTrials
	}
	knee := a.decide(belief)
	switch {
	case knee.Bound != record.Exact:
		return count >= spec.DefaultDecidingTrials+spec.MaxExtraTrials
	case a.betweenSteps() && count >= spec.DefaultDecidingTrials:
		return true
	}
	return !pastPrecision && AsRatio(&knee).HalfWidth() <= a.config.Precision && a.near(belief) >= spec.LeastDecidingTrials
}

// betweenSteps reports that every pass is below every failure, with no rate between them that could be offered.
func (a *adaptive) betweenSteps() bool {
	_, highestPass := span(withVerdict(a.deciding, record.Pass))
	lowestFail, _ := span(withVerdict(a.deciding, record.Fail))
	return highestPass < lowestFail && lowestFail-highestPass <= a.offer.step
}

func (a *adaptive) notePrecision(knee *record.Knee) {
	halfWidth := AsRatio(knee).HalfWidth()
	if halfWidth <= a.config.Precision {
		return
	}
	cause := ""
	if a.betweenSteps() {
		cause = " No rate can be offered between the highest pass and the lowest failure."
	}
	knee.Notef(record.NoteSearch, "The precision of %.4g%% was not reached: after %d deciding trials, the interval's half-width is %.2f%% of the knee.%s",
		100*a.config.Precision, len(a.deciding), 100*halfWidth, cause)
}
