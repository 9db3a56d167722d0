package knee

import (
	"cmp"
	"math"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// clearance keeps later trials to this share of an unofferable rate.
const clearance = 0.9

// offer knows which rates may be offered: multiples of the step, up to the maximum, below any that proved unofferable.
type offer struct {
	step, limit, maxInvalid int

	// unofferable is the lowest rate whose trials were all invalid, most often because the generator saturates there.
	// retreats counts such rates.
	unofferable, retreats int
	invalidRun            int
	highestValid          int
	// doubted is a rate that was invalid while lower ones of its round were valid. Nothing higher is offered until it is settled.
	doubted int
	// stuckAt is a rate whose invalid trials ended the search, as a lower rate would not help.
	stuckAt int
}

func newOffer(config spec.Search) offer {
	limit := cmp.Or(config.MaxRPS, spec.RateLimit)
	return offer{step: config.RateStep, limit: limit - limit%config.RateStep, maxInvalid: config.MaxInvalid}
}

// add counts invalid trials by the round, as one mishap can spoil all of a round's trials.
func (o *offer) add(round []Observation) {
	valid := validOnly(round)
	for _, t := range valid {
		o.stuckAt, o.highestValid = 0, max(o.highestValid, t.Rate)
		if t.Rate >= o.unofferable {
			o.unofferable = 0
		}
	}
	invalid := 0
	for _, t := range round {
		if t.Verdict == record.Invalid && (len(valid) == 0 || t.Rate > o.highestValid) {
			invalid = min(cmp.Or(invalid, t.Rate), t.Rate)
		}
	}
	if len(valid) > 0 {
		o.doubted = invalid
	}
	if invalid == 0 {
		o.invalidRun = 0
	} else if o.invalidRun++; o.invalidRun > o.maxInvalid {
		o.retreat(invalid)
	}
}

func (o *offer) retreat(rate int) {
	o.invalidRun, o.doubted = 0, 0
	o.retreats++
	o.unofferable = min(cmp.Or(o.unofferable, rate), rate)
	// With nothing valid after two retreats, the fault is not the rate.
	hopeless := o.highestValid == 0 && o.retreats == spec.MaxUnofferableRates-1
	if rate <= max(o.highestValid, o.step) || o.retreats >= spec.MaxUnofferableRates || hopeless {
		o.stuckAt = rate
	}
}

// top is the highest rate that may be offered.
func (o *offer) top() int {
	if o.unofferable == 0 {
		return o.limit
	}
	top := max(int(float64(o.unofferable)*clearance), min(o.highestValid, o.unofferable-1))
	return max(o.step, min(o.limit, top-top%o.step))
}

// belowDoubt lowers a rate to the doubted one, which is thereby repeated.
func (o *offer) belowDoubt(rate int) int {
	if o.doubted == 0 {
		return rate
	}
	return min(rate, o.snap(float64(o.doubted), math.Floor))
}

// snap turns a rate into one that may be offered. round is math.Floor, math.Round or math.Ceil.
func (o *offer) snap(rate float64, round func(float64) float64) int {
	return int(max(float64(o.step), min(float64(o.top()), round(rate/float64(o.step))*float64(o.step))))
}

// above returns rate times factor, but at least one step more if that may be offered.
func (o *offer) above(rate int, factor float64) int {
	return max(o.snap(float64(rate)*factor, math.Round), o.snap(float64(rate)+0.5, math.Ceil))
}

// below returns rate over factor, but at least one step less if that may be offered.
func (o *offer) below(rate int, factor float64) int {
	return min(o.snap(float64(rate)/factor, math.Round), o.snap(float64(rate)-0.5, math.Floor))
}

// explain notes the limits that shaped a knee.
func (o *offer) explain(knee *record.Knee) {
	switch {
	case o.stuckAt != 0:
		knee.Notef(record.NoteSearch, "The search ended early because trials at %d/s were invalid. See their reasons.", o.stuckAt)
	case o.unofferable != 0 && knee.Bound == record.AtLeast:
		knee.Notef(record.NoteSearch, "Trials at %d/s were invalid, so the search could go no higher. "+
			"If the generator was saturated, give it more pods or CPU.", o.unofferable)
	case knee.Bound == record.AtLeast && o.highestValid >= o.limit:
		knee.Notef(record.NoteSearch, "The search reached its maximum rate, %d/s.", o.limit)
	case knee.Bound == record.Below && knee.RPS <= float64(o.step):
		knee.Notef(record.NoteSearch, "No rate below %d/s can be offered.", o.step)
	}
}
