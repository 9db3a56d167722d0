package knee

import (
	"math"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

const (
	// probeRatio ends the bisection. Short probes err by about this much, so a finer bracket would tell no more.
	probeRatio = 1.1
	// An end of the bracket is believed once a second probe within supportRatio of it agrees.
	supportRatio = 1.45
	// checkRatio places that second probe, if one is needed.
	checkRatio = 1.2
)

// locator finds roughly where the knee is, with short probes.
type locator struct {
	start  int
	probes []Observation
	// believed are the valid probes that no later probe has contradicted.
	believed []Observation
}

// add takes a round's valid probes. Where they contradict each other the pass is believed, as mishaps and slow lanes only cause failures.
func (l *locator) add(probes []Observation) {
	for _, probe := range slices.Concat(withVerdict(probes, record.Fail), withVerdict(probes, record.Pass)) {
		l.believed = slices.DeleteFunc(l.believed, func(old Observation) bool {
			if probe.Verdict == record.Pass {
				return old.Verdict == record.Fail && old.Rate <= probe.Rate
			}
			return old.Verdict == record.Pass && old.Rate >= probe.Rate
		})
		l.believed = append(l.believed, probe)
	}
	l.probes = append(l.probes, probes...)
}

// next returns the rates of up to count probes, or none when the knee is located.
func (l *locator) next(o *offer, count int) []int {
	if count <= 0 {
		return nil
	}
	pass, fail := ends(l.believed)
	rates := narrowAtOnce(o, l.start, pass, fail, probeRatio, count)
	if len(rates) > 0 || pass == 0 || fail == 0 {
		return rates
	}
	// A bisection closes in on a fluke as readily as on the knee, and leaves it with no neighbour that agrees.
	if rate := o.above(fail, checkRatio); rate > fail && !l.any(fail+1, max(rate, o.above(fail, supportRatio))) {
		rates = append(rates, rate)
	}
	if rate := o.below(pass, checkRatio); rate < pass && !l.any(min(rate, o.below(pass, supportRatio)), pass-1) {
		rates = append(rates, rate)
	}
	return rates[:min(count, len(rates))]
}

func (l *locator) any(low, high int) bool {
	return slices.ContainsFunc(l.believed, func(t Observation) bool { return low <= t.Rate && t.Rate <= high })
}

// prior turns the probes into a belief about the log of the knee. fallback is its centre if there are none.
func (l *locator) prior(fallback int) prior {
	pass, fail := ends(l.believed)
	switch {
	case pass == 0 && fail == 0:
		return prior{logRate(fallback), vagueScale}
	case pass == 0 || fail == 0:
		return prior{logRate(pass + fail), vagueScale}
	}
	width := logRate(fail) - logRate(pass)
	return prior{logRate(pass) + width/2 - probeOptimism, math.Hypot(probeScale, width/2)}
}

func logRate(rate int) float64 { return math.Log(float64(rate)) }
