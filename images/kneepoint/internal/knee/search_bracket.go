package knee

import (
	"math"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// unofferableGap is how near, as a ratio, passes must come to an unofferable rate before it counts as the generator's limit.
	unofferableGap = 1.25
	// retreatFactor divides an unofferable rate when nothing below it is known yet.
	retreatFactor = 4
)

// ends returns the lowest failing rate and the highest passing rate below it, or zero for one that is missing.
func ends(trials []Observation) (pass, fail int) {
	for _, t := range trials {
		if t.Verdict == record.Fail && (fail == 0 || t.Rate < fail) {
			fail = t.Rate
		}
	}
	for _, t := range trials {
		if t.Verdict == record.Pass && (fail == 0 || t.Rate < fail) {
			pass = max(pass, t.Rate)
		}
	}
	return pass, fail
}

// narrow doubles or halves until it has a pass and a failure, then bisects on a log scale.
// It returns zero once the failure is within the ratio of the pass, or no useful rate is left.
func narrow(o *offer, start, pass, fail int, ratio float64) int {
	var rate int
	switch {
	case pass == 0 && fail == 0 && o.unofferable != 0:
		rate = o.below(o.unofferable, retreatFactor)
	case pass == 0 && fail == 0:
		rate = o.snap(float64(start), math.Round)
	case pass == 0:
		rate = o.below(fail, 2)
	case fail != 0 && float64(fail) > float64(pass)*ratio:
		rate = o.above(pass, math.Sqrt(float64(fail)/float64(pass)))
	case fail == 0 && o.unofferable == 0:
		rate = o.above(pass, 2)
	case fail == 0 && float64(o.unofferable) > float64(pass)*unofferableGap:
		rate = o.above(pass, math.Sqrt(float64(o.unofferable)/float64(pass)))
	}
	if rate <= pass || (fail != 0 && rate >= fail) {
		return 0
	}
	return rate
}

type bracket struct {
	config spec.Search
	offer  offer
	valid  []Observation
}

func replayBracket(config spec.Search, trials []Observation) *bracket {
	b := &bracket{config: config, offer: newOffer(config)}
	for _, t := range trials {
		b.offer.add(t)
		if t.Verdict != record.Invalid {
			b.valid = append(b.valid, t)
		}
	}
	return b
}

func (b *bracket) next() Step {
	pass, fail := ends(b.valid)
	rate := narrow(&b.offer, b.config.StartRPS, pass, fail, 1)
	if rate == 0 || b.offer.stuckAt != 0 || len(b.valid) >= b.config.MaxTrials {
		return Step{Done: true}
	}
	return Step{Rate: rate, DurationS: b.config.DurationS, Phase: record.Deciding}
}

func (b *bracket) knee() (record.Knee, error) {
	if len(b.valid) == 0 {
		return record.Knee{}, ErrNoValidTrial
	}
	knee := between(ends(b.valid))
	knee.Method, knee.Trials = spec.Bracket, len(b.valid)
	if knee.Bound == record.Exact {
		knee.Notef(record.NoteNoInterval, "Low and high are the highest pass and the lowest failure. "+
			"They are not a confidence interval: the adaptive search gives one.")
	}
	b.offer.explain(&knee)
	return knee, nil
}
