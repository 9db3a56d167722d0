package knee

import (
	"math"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// unofferableGap is how near, as a ratio, passes must come to an unofferable rate before it counts as the generator's limit.
	unofferableGap = 1.25
	// retreatFactor divides an unofferable rate when nothing below it is known yet.
	retreatFactor = 4
	// roundReach is how far, as a ratio, a round of several trials goes past the highest pass or the lowest failure.
	roundReach = 3.0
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

// narrowAtOnce is narrow for up to count trials at once. It returns distinct rates in rising order.
func narrowAtOnce(o *offer, start, pass, fail int, ratio float64, count int) []int {
	single := narrow(o, start, pass, fail, ratio)
	if single == 0 {
		return nil
	}
	if count == 1 {
		return []int{o.belowDoubt(single)}
	}
	// The rates are from times factor to the powers of first/parts, (first+1)/parts and so on.
	from, factor, first, parts := pass, roundReach, 1, count
	switch {
	case pass == 0 && fail == 0:
		// Nothing is known to pass, so go no higher than the second trial of a single lane would.
		from, factor, parts = single, 2, (count+1)/2
		first = parts + 1 - count
	case pass == 0:
		from, factor = fail, 1/roundReach
	case fail != 0:
		factor, parts = float64(fail)/float64(pass), count+1
	default:
		factor = min(factor, float64(o.belowDoubt(o.top()))/float64(pass))
	}
	var rates []int
	for i := range count {
		rate := o.belowDoubt(o.snap(float64(from)*math.Pow(factor, float64(first+i)/float64(parts)), math.Round))
		if rate > pass && (fail == 0 || rate < fail) {
			rates = append(rates, rate)
		}
	}
	if len(rates) == 0 {
		return []int{single}
	}
	slices.Sort(rates)
	return slices.Compact(rates)
}

type bracket struct {
	config spec.Search
	offer  offer
	valid  []Observation
	rounds int
}

func newBracket(config spec.Search) *bracket {
	return &bracket{config: config, offer: newOffer(config)}
}

func (b *bracket) add(round []Observation) {
	b.rounds++
	b.offer.add(round)
	b.valid = append(b.valid, validOnly(round)...)
}

func (b *bracket) next() Step {
	pass, fail := ends(b.valid)
	left := b.config.MaxTrials - len(b.valid)
	if b.offer.stuckAt != 0 || left <= 0 {
		return Step{Done: true}
	}
	if pass == 0 || fail == 0 {
		left = (left + 1) / 2 // The rest are kept for bisecting.
	}
	rates := narrowAtOnce(&b.offer, b.config.StartRPS, pass, fail, 1, min(left, b.config.LaneCount()))
	return newStep(b.config, record.Deciding, rates, b.rounds)
}

func (b *bracket) lanes() laneComparison { return compareLanes(b.valid) }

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
	b.lanes().noteIncluded(&knee)
	return knee, nil
}
