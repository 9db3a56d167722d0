package knee

import (
	"math"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	safeChance = 0.9

	// A deciding trial further than this ratio from the knee was misplaced, and up to spec.MaxExtraTrials such are made up for.
	nearRatio = 1.25

	// Above this noise failures come early and cost little, so the search runs one more trial for every noisyShare planned.
	noisy      = 0.04
	noisyShare = 8

	// boundTrials is how many trials at the highest or lowest possible rate establish a bound.
	boundTrials = 3

	// fewRoundsScale widens the prior of a search with lanes or a precision, which has fewer rounds in which to correct its probes.
	fewRoundsScale = 0.08
	// Few rounds tend to understate a high noise. Such a search, or one that is stopped early, leaves only this much of its
	// belief outside each end of the interval, which in simulation brings its coverage back near Confidence.
	fewRoundsTail = 0.017

	// maxLaneChecks bounds the rounds that are added to settle whether a lane is slow.
	maxLaneChecks = 3
	// Those rounds offer at most this share of the knee, which lies between a like lane's and a slow one's.
	laneCheckShare = 0.935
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
	spent, rounds int
	// widest is the most lanes that the search has had. Losing a lane must not lower its limits.
	widest int
	// lastRound is how many of deciding ran in the last round, and laneChecks how many rounds had one rate on every lane.
	lastRound, laneChecks int
}

func newAdaptive(config spec.Search) *adaptive {
	return &adaptive{config: config, offer: newOffer(config), locator: locator{start: config.StartRPS}, widest: config.Lanes}
}

func (a *adaptive) add(round []Observation) {
	var probes, deciding []Observation
	late := 0
	for _, t := range validOnly(round) {
		switch {
		case !a.isProbe(t):
			deciding = append(deciding, t)
		case len(a.deciding) == 0 && (t.Phase == record.Probe || len(a.nextProbes()) > 0):
			probes = append(probes, t)
		default:
			late++
		}
	}
	a.offer.add(round)
	a.locator.add(probes)
	a.lateProbes, a.spent, a.rounds, a.widest = a.lateProbes+late, a.spent+len(round), a.rounds+1, max(a.widest, len(round))
	if len(deciding) > 0 {
		a.deciding, a.lastRound = append(a.deciding, deciding...), len(deciding)
	}
	if lowest, highest := span(deciding); len(deciding) > 1 && lowest == highest {
		a.laneChecks++
	}
}

// isProbe goes by the trial's phase. Without one it goes by the rounds before, as a probe may be as long as a deciding trial.
func (a *adaptive) isProbe(t Observation) bool {
	if t.Phase != "" {
		return t.Phase == record.Probe
	}
	probes := a.nextProbes()
	if t.DurationS >= a.config.DurationS {
		return slices.Contains(probes, t.Rate) && a.config.ProbeLength(slices.Min(probes)) == a.config.DurationS
	}
	if t.Verdict != record.Fail || a.lateProbes > 0 || len(probes) > 0 {
		return true
	}
	// A failure at a rate that was asked for is a deciding trial that was aborted.
	return !slices.Contains(a.place(a.fit()), t.Rate) && !slices.Contains(a.next().Rates, t.Rate)
}

// atWidest is the configuration that the search's limits come from.
func (a *adaptive) atWidest() spec.Search {
	config := a.config
	config.Lanes = a.widest
	return config
}

func (a *adaptive) nextProbes() []int {
	if len(a.deciding) > 0 {
		return nil
	}
	return a.locator.next(&a.offer, min(a.config.LaneCount(), a.atWidest().MostProbes()-len(a.locator.probes)))
}

func (a *adaptive) fit() *posterior {
	fallback := a.config.StartRPS
	if len(a.deciding) > 0 {
		fallback = a.deciding[0].Rate
	}
	belief := a.locator.prior(fallback)
	if a.widest > 1 || a.config.Precision > 0 {
		belief.scale = math.Hypot(belief.scale, fewRoundsScale)
	}
	return fit(belief, a.deciding)
}

func (a *adaptive) lanes() laneComparison { return compareLanes(a.locator.probes, a.deciding) }

// without is the search as if those lanes had run no deciding trial.
func (a *adaptive) without(lanes []int) *adaptive {
	rest := *a
	rest.deciding = slices.DeleteFunc(slices.Clone(a.deciding), func(t Observation) bool { return slices.Contains(lanes, t.Lane) })
	rest.lastRound = max(1, a.lastRound-len(lanes))
	return &rest
}

func (a *adaptive) next() Step { return a.step(false) }

// step returns the next round. With pastPrecision, a knee that is precise enough doesn't end the search.
func (a *adaptive) step(pastPrecision bool) Step {
	left := spec.SearchLength(a.atWidest()).MostTrials - a.spent
	if a.offer.stuckAt != 0 || left <= 0 {
		return Step{Done: true}
	}
	phase, rates := record.Probe, a.nextProbes()
	if len(rates) == 0 {
		phase, rates = record.Deciding, a.nextDeciding(pastPrecision)
	}
	return newStep(a.config, phase, rates[:min(left, len(rates))], a.rounds)
}

func (a *adaptive) nextDeciding(pastPrecision bool) []int {
	lanes := a.lanes()
	like := a.without(lanes.slow())
	belief := like.fit()
	var enough bool
	if a.config.Precision > 0 {
		enough = like.enoughForPrecision(belief, pastPrecision)
	} else {
		enough = like.complete(belief)
	}
	switch {
	case like.bounded():
		return nil
	case !enough:
		return like.place(belief)
	case lanes.inDoubt() && a.config.Lanes > 1 && a.laneChecks < maxLaneChecks:
		// Near the knee any lane fails half the time. Safely below the others' knee, only a slow one does.
		others := a.without(lanes.slowest).fit()
		safe := min(others.ratePassing(safeChance), others.quantile(0.5)*laneCheckShare)
		return slices.Repeat([]int{min(a.offer.snap(safe, math.Floor), a.top())}, a.config.Lanes)
	}
	return nil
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

// complete reports that a search with no precision has run its planned trials, and any that make up for misplaced ones.
func (a *adaptive) complete(belief *posterior) bool {
	planned := a.atWidest().PlannedTrials()
	extra := len(a.deciding) - planned
	if extra < 0 || extra >= spec.MaxExtraTrials {
		return extra >= 0
	}
	if extra+a.config.LaneCount() <= a.config.DecidingTrials/noisyShare && belief.noise() > noisy {
		return false
	}
	// A few rounds can leave the knee just outside the rates tried, where it would be only a bound.
	if a.config.Lanes > 1 && a.decide(belief).Bound != record.Exact {
		return false
	}
	passes := len(withVerdict(a.deciding, record.Pass))
	// Another round is not worth making up for half of one.
	return a.near(belief)+a.config.LaneCount()/2 >= planned && passes > 0 && passes < len(a.deciding)
}

// near counts the deciding trials that were not misplaced.
func (a *adaptive) near(belief *posterior) int {
	centre := min(a.offer.snap(belief.quantile(0.5), math.Round), a.top())
	low, high := a.offer.below(centre, nearRatio), a.offer.above(centre, nearRatio)
	return lo.CountBy(a.deciding, func(t Observation) bool { return low <= t.Rate && t.Rate <= high })
}

// errOnlyProbes is ErrNoValidTrial for a search whose only valid trials were short.
type errOnlyProbes struct{}

func (errOnlyProbes) Error() string {
	return "no deciding trial was valid, and probes alone overstate the knee, so none is given"
}

func (errOnlyProbes) Unwrap() error { return ErrNoValidTrial }

func (a *adaptive) knee() (record.Knee, error) {
	lanes := a.lanes()
	a = a.without(lanes.slow())
	if len(a.deciding) == 0 {
		if len(a.locator.probes) > 0 {
			return record.Knee{}, errOnlyProbes{}
		}
		return record.Knee{}, ErrNoValidTrial
	}
	knee := a.decide(a.fit())
	knee.Method, knee.Trials = spec.Adaptive, len(a.deciding)
	if a.lateProbes > 0 {
		knee.Notef(record.NoteSearch, "%d trials after the probes were shorter than %d s, and are left out.", a.lateProbes, a.config.DurationS)
	}
	a.offer.explain(&knee)
	lanes.noteLeftOut(&knee)
	return knee, nil
}

func (a *adaptive) decide(belief *posterior) record.Knee {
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

	tail := (1 - Confidence) / 2
	if a.widest > 1 || a.config.Precision > 0 || len(a.deciding) < a.config.DecidingTrials {
		tail = fewRoundsTail
	}
	low, high := belief.quantile(tail), belief.quantile(1-tail)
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
	if a.config.Precision > 0 {
		a.notePrecision(&knee)
	} else if len(a.deciding) < a.atWidest().PlannedTrials() {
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
