package knee

import (
	"math"
	"slices"
	"strconv"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	safeChance = 0.9

	// After strideAfter equal verdicts at the edge of what was tried, steps start at firstStride in log rate and double.
	strideAfter = 3
	firstStride = 0.06

	// A deciding trial further than this ratio from the knee was misplaced, and up to spec.MaxExtraTrials such are made up for.
	nearRatio = 1.25

	// Above this noise failures come early and cost little, so the search runs one more trial for every noisyShare planned.
	noisy      = 0.04
	noisyShare = 8

	// boundTrials is how many trials at the highest or lowest possible rate establish a bound.
	boundTrials = 3
)

type adaptive struct {
	config  spec.Search
	offer   offer
	locator locator
	// deciding are the valid full-length trials after the probes.
	deciding []Observation
	// lateProbes counts the short trials that came after the probes, and are left out.
	lateProbes int
	// spent counts every trial, so that the search ends even if its suggestions are ignored.
	spent int
}

func replayAdaptive(config spec.Search, trials []Observation) *adaptive {
	a := &adaptive{config: config, offer: newOffer(config), locator: locator{start: config.StartRPS}, spent: len(trials)}
	for _, t := range trials {
		probe, locating := a.isProbe(t), t.Phase == record.Probe || a.nextProbe() != 0
		a.offer.add(t)
		switch {
		case t.Verdict == record.Invalid:
		case !probe:
			a.deciding = append(a.deciding, t)
		case locating && len(a.deciding) == 0:
			a.locator.add(t)
		default:
			a.lateProbes++
		}
	}
	return a
}

// isProbe goes by the trial's phase. Without one it goes by the trials before, as a probe may be as long as a deciding trial.
func (a *adaptive) isProbe(t Observation) bool {
	switch {
	case t.Phase != "":
		return t.Phase == record.Probe
	case t.DurationS >= a.config.DurationS:
		return a.config.ProbeLength(t.Rate) == a.config.DurationS && t.Rate == a.nextProbe()
	default:
		// A failure at the rate that was asked for is a deciding trial that was aborted.
		aborted := t.Verdict == record.Fail && a.lateProbes == 0 && a.nextProbe() == 0 && t.Rate == a.place(a.fit())
		return !aborted
	}
}

func (a *adaptive) nextProbe() int {
	if len(a.deciding) > 0 {
		return 0
	}
	return a.locator.next(&a.offer)
}

func (a *adaptive) fit() *posterior {
	fallback := a.config.StartRPS
	if len(a.deciding) > 0 {
		fallback = a.deciding[0].Rate
	}
	return fit(a.locator.prior(fallback), a.deciding)
}

func (a *adaptive) next() Step {
	if a.offer.stuckAt != 0 || a.spent >= spec.SearchLength(a.config).MostTrials {
		return Step{Done: true}
	}
	if rate := a.nextProbe(); rate != 0 {
		return Step{Rate: rate, DurationS: a.config.ProbeLength(rate), Phase: record.Probe}
	}
	belief := a.fit()
	if a.bounded() || a.complete(belief) {
		return Step{Done: true}
	}
	return Step{Rate: a.place(belief), DurationS: a.config.DurationS, Phase: record.Deciding}
}

// top is the highest rate for a deciding trial. If probes passed all the way to an unofferable rate, it is the last of them.
func (a *adaptive) top() int {
	if pass, fail := ends(a.locator.believed); a.offer.unofferable != 0 && pass != 0 && fail == 0 {
		return a.offer.snap(float64(pass), math.Floor)
	}
	return a.offer.top()
}

// bounded reports that every deciding trial agrees, and enough of them were at the end of the possible rates.
func (a *adaptive) bounded() bool {
	atEnd := 0
	for _, t := range a.deciding {
		if t.Verdict != a.deciding[0].Verdict {
			return false
		}
		if (t.Verdict == record.Pass && t.Rate >= a.top()) || (t.Verdict == record.Fail && t.Rate <= a.offer.step) {
			atEnd++
		}
	}
	return atEnd >= min(boundTrials, a.config.DecidingTrials)
}

// complete never stops short of the planned trials: stopping once the interval is narrow would lower its coverage.
func (a *adaptive) complete(belief *posterior) bool {
	extra := len(a.deciding) - a.config.DecidingTrials
	if extra < 0 || extra >= spec.MaxExtraTrials {
		return extra >= 0
	}
	if extra < a.config.DecidingTrials/noisyShare && belief.noise() > noisy {
		return false
	}
	centre := min(a.offer.snap(belief.quantile(0.5), math.Round), a.top())
	low, high := a.offer.below(centre, nearRatio), a.offer.above(centre, nearRatio)
	near, passes := 0, 0
	for _, t := range a.deciding {
		if low <= t.Rate && t.Rate <= high {
			near++
		}
		if t.Verdict == record.Pass {
			passes++
		}
	}
	return near >= a.config.DecidingTrials && passes > 0 && passes < len(a.deciding)
}

func (a *adaptive) place(belief *posterior) int {
	var rates []int
	for _, q := range candidates {
		// Rounding outwards keeps both neighbours of the knee in play when the steps are coarse.
		round := math.Round
		if q < 0.5 {
			round = math.Floor
		} else if q > 0.5 {
			round = math.Ceil
		}
		if rate := min(a.offer.snap(belief.quantile(q), round), a.top()); !slices.Contains(rates, rate) {
			rates = append(rates, rate)
		}
	}
	rate := belief.mostTelling(rates)
	if run := a.runAtEdge(); run >= strideAfter {
		last := a.deciding[len(a.deciding)-1]
		factor := min(2, math.Exp(math.Ldexp(firstStride, run-strideAfter)))
		if last.Verdict == record.Pass {
			rate = max(rate, a.offer.above(last.Rate, factor))
		} else {
			rate = min(rate, a.offer.below(last.Rate, factor))
		}
	}
	return min(rate, a.top())
}

// runAtEdge counts the latest equal verdicts, if the last was a pass at the highest rate yet or a failure at the lowest.
func (a *adaptive) runAtEdge() int {
	if len(a.deciding) == 0 {
		return 0
	}
	last := a.deciding[len(a.deciding)-1]
	lowest, highest := span(a.deciding)
	if (last.Verdict == record.Pass && last.Rate < highest) || (last.Verdict == record.Fail && last.Rate > lowest) {
		return 0
	}
	run := 0
	for _, t := range slices.Backward(a.deciding) {
		if t.Verdict != last.Verdict {
			break
		}
		run++
	}
	return run
}

// errOnlyProbes is ErrNoValidTrial for a search whose only valid trials were short.
type errOnlyProbes struct{}

func (errOnlyProbes) Error() string {
	return "no deciding trial was valid, and probes alone overstate the knee, so none is given"
}

func (errOnlyProbes) Unwrap() error { return ErrNoValidTrial }

func (a *adaptive) knee() (record.Knee, error) {
	if len(a.deciding) == 0 {
		if a.locator.count > 0 {
			return record.Knee{}, errOnlyProbes{}
		}
		return record.Knee{}, ErrNoValidTrial
	}
	knee := a.decide()
	knee.Method, knee.Trials = spec.Adaptive, len(a.deciding)
	if a.lateProbes > 0 {
		knee.Notef(record.NoteSearch, "%d trials after the probes were shorter than %d s, and are left out.", a.lateProbes, a.config.DurationS)
	}
	a.offer.explain(&knee)
	return knee, nil
}

func (a *adaptive) decide() record.Knee {
	lowest, highest := span(a.deciding)
	_, lowestFail := ends(a.deciding)
	highestPass := 0
	for _, t := range a.deciding {
		if t.Verdict == record.Pass {
			highestPass = max(highestPass, t.Rate)
		}
	}
	if highestPass == 0 || lowestFail == 0 {
		return between(highestPass, lowestFail)
	}

	// Outside the rates tried only the prior speaks, so a knee there is given as a one-sided bound.
	belief := a.fit()
	median := belief.quantile(0.5)
	if median > float64(highest) {
		knee := between(max(1, min(highestPass, int(belief.quantile(1-Confidence)))), 0)
		knee.Notef(record.NoteSearch, "Some trials failed, but the highest rate tried passes more often than not.")
		return knee
	}
	if median < float64(lowest) {
		knee := between(0, max(lowestFail, int(math.Ceil(belief.quantile(Confidence)))))
		knee.Notef(record.NoteSearch, "Some trials passed, but the lowest rate tried fails more often than not.")
		return knee
	}

	low, high := belief.quantile((1-Confidence)/2), belief.quantile((1+Confidence)/2)
	safe := belief.ratePassing(safeChance)
	knee := record.Knee{RPS: significant(median, 5), Bound: record.Exact, Confidence: new(Confidence)}
	if highestPass < lowestFail {
		// A server with no noise could have its knee anywhere in the gap.
		low, high = min(low, float64(highestPass)), max(high, float64(lowestFail))
		safe = min(safe, float64(highestPass))
		knee.Notef(record.NoteSearch, "Every pass was below every failure, so these trials cannot measure the noise.")
	} else {
		knee.Noise = new(significant(belief.noise(), 2))
	}
	knee.Low, knee.High, knee.SafeRPS = new(significant(low, 5)), new(significant(high, 5)), new(significant(safe, 5))
	if top := a.top(); high > float64(top) {
		knee.Notef(record.NoteSearch, "The interval reaches past %d/s, the highest rate that could be offered, so its upper end is a guess.", top)
	}
	if len(a.deciding) < a.config.DecidingTrials {
		knee.Notef(record.NoteSearch, "Only %d of the %d deciding trials gave a verdict.", len(a.deciding), a.config.DecidingTrials)
	}
	return knee
}

func span(trials []Observation) (lowest, highest int) {
	lowest = spec.RateLimit
	for _, t := range trials {
		lowest, highest = min(lowest, t.Rate), max(highest, t.Rate)
	}
	return lowest, highest
}

// significant rounds to that many significant digits, but never drops whole units.
func significant(value float64, digits int) float64 {
	if value >= math.Pow10(digits-1) {
		return math.Round(value)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // Its input is a formatted float.
	return rounded
}
