package spec

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
)

// Rough costs beyond the load, for estimates of a run's length.
const (
	setUpTime = 3 * time.Minute
	stepsTime = 20 * time.Second
	// UsualResetTime stands in until a run has timed a reset of its own.
	UsualResetTime = 45 * time.Second
	// ClosingTime is kept free before a time limit, for the knee, the report and the tear-down.
	ClosingTime = 90 * time.Second
)

// TurnTime is about how long a trial takes with the steps around it, if it isn't aborted. Its warm-up and reset may be 0.
func (p Plan) TurnTime(duration, warmup, reset time.Duration) time.Duration {
	return reset + p.Load.LoadTime(duration, warmup) + stepsTime
}

// Forecast is how a run or a study is expected to go, if no trial is aborted or invalid.
type Forecast struct {
	Length time.Duration
	Trials int
	// Deciding is the fewest deciding trials that a variant gets, and Cut says that the time limit leaves some out.
	Deciding int
	Cut      bool
}

// Forecast fits the study to its time limit.
func (s Study) Forecast() Forecast {
	rounds := 0
	for i := range s {
		effort := s.effort(i)
		rounds = max(rounds, effort.ExpectedRounds-effort.ExpectedProbeRounds)
	}
	forecast := s.forecastUpTo(rounds)
	for limit := Seconds(s[0].Plan.TimeLimitS); limit > 0 && forecast.Length > limit && rounds > 0; {
		rounds--
		forecast = s.forecastUpTo(rounds)
	}
	// A flame graph never shortens a search, and so gets only the time that is left.
	profiles := s.inTurns(lo.Map(s, func(variant Variant, i int) time.Duration {
		return lo.Ternary(variant.Plan.FlameGraph, s.fullTurn(i), 0)
	}))
	if limit := Seconds(s[0].Plan.TimeLimitS); limit == 0 || forecast.Length+profiles <= limit {
		forecast.Length += profiles
	}
	return forecast
}

// ErrTooLittleTime is the error of CheckTimeLimit.
var ErrTooLittleTime = errors.New("allow that, or use more lanes or shorter trials")

// CheckTimeLimit refuses a limit in which no knee could be had. Only an adaptive search can do with fewer trials than it planned.
func (s Study) CheckTimeLimit() error {
	forecast, rounds := s.Forecast(), 0
	for _, variant := range s {
		search := variant.Plan.Search
		if lanes := search.LaneCount(); search.Strategy == Adaptive {
			rounds = max(rounds, (LeastDecidingTrials+lanes-1)/lanes)
		} else {
			rounds = MaxTrials
		}
	}
	if least := s.forecastUpTo(rounds); forecast.Cut && least.Length > Seconds(s[0].Plan.TimeLimitS) {
		return fmt.Errorf("this needs about %s for a knee: %w", inMinutes(least.Length+time.Minute/2), ErrTooLittleTime)
	}
	return nil
}

func (s Study) effort(variant int) Effort {
	if len(s) > 1 {
		return SearchLength(s[variant].Plan.Search.InStudy())
	}
	return SearchLength(s[variant].Plan.Search)
}

// forecastUpTo gives each variant at most that many rounds of deciding trials.
func (s Study) forecastUpTo(rounds int) Forecast {
	forecast, lengths := Forecast{Deciding: MaxTrials}, make([]time.Duration, len(s))
	for i, variant := range s {
		p, effort := variant.Plan, s.effort(i)
		planned := effort.ExpectedTrials - effort.ExpectedProbes
		deciding := min(planned, rounds*p.Search.LaneCount())
		forecast.Trials += effort.ExpectedProbes + deciding
		forecast.Deciding, forecast.Cut = min(forecast.Deciding, deciding), forecast.Cut || deciding < planned

		probe := p.TurnTime(Seconds(p.Search.ProbeDurationS), 0, 0)
		if s.IsParked(i) {
			probe = p.TurnTime(Seconds(p.Search.ProbeDurationS), Seconds(p.WarmupS), UsualResetTime)
		}
		lengths[i] = setUpTime + time.Duration(effort.ExpectedProbeRounds)*probe +
			time.Duration(min(rounds, effort.ExpectedRounds-effort.ExpectedProbeRounds))*s.fullTurn(i)
	}
	forecast.Length = s.inTurns(lengths) + ClosingTime
	return forecast
}

func (s Study) fullTurn(variant int) time.Duration {
	p := s[variant].Plan
	return p.TurnTime(Seconds(p.Search.DurationS), Seconds(p.WarmupS), lo.Ternary(p.Reset || s.IsParked(variant), UsualResetTime, 0))
}

// inTurns is how long the variants take over work of these lengths, as those that share nodes wait for each other.
func (s Study) inTurns(lengths []time.Duration) (longest time.Duration) {
	for i, variant := range s {
		var inTurn time.Duration
		for j, other := range s {
			if i == j || variant.Plan.Shares(other.Plan) {
				inTurn += lengths[j]
			}
		}
		longest = max(longest, inTurn)
	}
	return longest
}

func inMinutes(length time.Duration) string {
	return strings.TrimSuffix(length.Round(time.Minute).String(), "0s")
}
