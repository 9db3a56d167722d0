package knee

import (
	"slices"
	"sync"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// newStep deals rates to the lanes, after that many rounds. With no rates it is Done.
func newStep(config spec.Search, phase record.Phase, rates []int, rounds int) Step {
	if len(rates) == 0 {
		return Step{Done: true}
	}
	rates = slices.Sorted(slices.Values(rates))
	step := Step{DurationS: config.DurationS, Phase: phase}
	if phase == record.Probe {
		step.DurationS = config.ProbeLength(rates[0])
	}
	shift := rounds * rotation(len(rates)) % len(rates)
	step.Rate = rates[shift]
	if config.Lanes > 1 {
		step.Rates = slices.Concat(rates[shift:], rates[:shift])
	}
	return step
}

// rotation is how many places the rates move on in each round. It is near half of count, so that a lane's low and high
// rates alternate, and shares no factor with count, so that every lane comes to every place.
func rotation(count int) int {
	for places := count / 2; places > 1; places-- {
		a, b := count, places
		for b != 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return places
		}
	}
	return 1
}

// offered returns the step's rates, however many lanes there are.
func (s Step) offered() []int {
	if len(s.Rates) > 0 {
		return s.Rates
	}
	return []int{s.Rate}
}

// roundLength returns how many of the first trials ran at once. A run's trials show it by their rising lanes.
// A script's may have no lane or come in any order, so they are matched with the rates that the search asked for.
func roundLength(config spec.Search, trials []Observation, search strategy) int {
	asked := sync.OnceValue(func() []int { return search.next().Rates })
	for i := 1; i < len(trials); i++ {
		round, t := trials[:i], trials[i]
		switch last := round[i-1]; {
		case t.Phase != last.Phase || slices.ContainsFunc(round, func(other Observation) bool { return t.Lane != 0 && other.Lane == t.Lane }):
			return i
		case last.Lane != 0 && t.Lane > last.Lane:
		case config.Lanes <= 1 || (t.Lane != 0 && t.Phase != "") || !allAmong(trials[:i+1], asked()):
			return i
		}
	}
	return len(trials)
}

// allAmong reports whether each trial has a rate of its own among rates.
func allAmong(trials []Observation, rates []int) bool {
	rates = slices.Clone(rates)
	for _, t := range trials {
		i := slices.Index(rates, t.Rate)
		if i < 0 {
			return false
		}
		rates = slices.Delete(rates, i, i+1)
	}
	return true
}
