package kneetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	warmUpS = 30
	// wrk2 sends unmeasured load before every trial, which counts towards a warm-up, and notices an abort later than k6.
	wrk2LeadInS = 12
	wrk2LaterS  = 2
	// With carry-over, each request served takes this share of capacity: 0.5% per 10 million.
	growthCost = 0.005 / 10e6
	// maxCarriedS is how much backlog outlives a trial.
	maxCarriedS = 30
)

// Server is an application under test.
type Server struct {
	Curve    Curve
	Noise    Noise
	Capacity float64
	// CarryOver makes data grow, backlog outlive a trial, and half of the noise's variance belong to the deployment.
	CarryOver bool
	// Resets follows the workflow, which redeploys and warms up before the first trial, each deciding trial, and after a failed probe.
	Resets bool
	// InvalidShare is the chance that a trial is invalid.
	InvalidShare float64
	// Lanes holds the log of each lane's share of Capacity. A lane that is left out has all of it.
	Lanes []float64
}

// Run is a finished search.
type Run struct {
	Knee                record.Knee
	Trials              []knee.Observation
	Rounds, ProbeRounds int
	// K6 and Wrk2 are the times of the same trials under each generator.
	K6, Wrk2 Time
	// FullLoadS is k6's load if no trial were aborted.
	FullLoadS int
}

// Time includes warm-ups. LoadS is summed over the lanes, and ClockS counts only the longest trial of each round.
type Time struct{ LoadS, ClockS int }

func (t *Time) add(round []int) {
	t.LoadS += lo.Sum(round)
	t.ClockS += slices.Max(round)
}

// deployment is the state that a reset discards.
type deployment struct{ luck, served, backlog float64 }

// running is a search under way.
type running struct {
	Run
	server Server
	config spec.Search
	lanes  []deployment
	dirty  bool
}

func (s Server) start(config spec.Search, rng *rand.Rand) *running {
	lanes := lo.Times(config.LaneCount(), func(int) deployment { return deployment{luck: s.Noise(rng)} })
	return &running{server: s, config: config, lanes: lanes, dirty: true}
}

// Search drives knee.Next against the server until it is done.
func (s Server) Search(config spec.Search, rng *rand.Rand) (Run, error) {
	return s.SearchUpTo(config, math.MaxInt, rng)
}

// SearchUpTo is Search, but is cut short after that many rounds of deciding trials.
func (s Server) SearchUpTo(config spec.Search, rounds int, rng *rand.Rand) (Run, error) {
	r := s.start(config, rng)
	for {
		step, err := knee.Next(config, r.Trials)
		if err != nil {
			return r.Run, err
		}
		if step.Done {
			r.Knee = *step.Knee
			return r.Run, nil
		}
		if r.Rounds-r.ProbeRounds >= rounds {
			r.Knee, err = knee.Estimate(config, r.Trials)
			return r.Run, err
		}
		if err := r.round(step, 0, rng); err != nil {
			return r.Run, err
		}
	}
}

// round runs a step's trials. drift is the log of the share of its capacity that the server has by now.
func (r *running) round(step knee.Step, drift float64, rng *rand.Rand) error {
	rates, warmUp := step.Rates, 0
	if len(rates) == 0 {
		rates = []int{step.Rate}
	}
	if r.server.Resets && (r.dirty || step.Phase == record.Deciding) {
		warmUp = warmUpS
	}
	r.dirty = false
	var k6, wrk2 []int
	for i, rate := range rates {
		if warmUp > 0 {
			r.lanes[i] = deployment{luck: r.server.Noise(rng), served: float64(warmUp * rate)}
		}
		lane := r.server
		lane.Capacity *= math.Exp(drift + lo.NthOrEmpty(lane.Lanes, i))
		step.Rate = rate
		result, stopS := lane.offer(step, &r.lanes[i], rng, r.config.Strategy == spec.Sweep)
		if r.config.Lanes > 1 {
			result.Lane = i + 1
		}
		r.Trials, r.dirty = append(r.Trials, result), r.dirty || result.Verdict != record.Pass
		k6 = append(k6, warmUp+stopS)
		wrk2 = append(wrk2, max(warmUp, wrk2LeadInS)+min(stopS+wrk2LaterS, step.DurationS))
		r.FullLoadS += warmUp + step.DurationS
	}
	r.K6.add(k6)
	r.Wrk2.add(wrk2)
	r.Rounds++
	if step.Phase == record.Probe {
		r.ProbeRounds++
	}
	if most := spec.SearchLength(r.config).MostTrials; len(r.Trials) > most {
		return fmt.Errorf("the search went on past the %d trials that it promised", most)
	}
	return nil
}

// offer runs one trial. A sweep needs its p99, and so never aborts it.
func (s Server) offer(step knee.Step, state *deployment, rng *rand.Rand, sweep bool) (result knee.Observation, stopS int) {
	result = knee.Observation{Rate: step.Rate, DurationS: step.DurationS, Phase: step.Phase, Verdict: record.Invalid}
	if rng.Float64() < s.InvalidShare {
		return result, step.DurationS
	}
	luck, backlog := s.Noise(rng), 0.0
	if s.CarryOver {
		luck, backlog = (luck+state.luck)/math.Sqrt2-growthCost*state.served, state.backlog
	}
	capacity := s.Capacity * math.Exp(luck)
	var latencies []float64
	if sweep {
		latencies = make([]float64, step.DurationS)
	}
	out := s.Curve.run(rng, capacity, float64(step.Rate), backlog, step.DurationS, step.Phase == record.Probe, latencies)
	state.served += out.served
	state.backlog = min(out.backlog, maxCarriedS*capacity)
	result.Verdict = record.Fail
	if out.passed {
		result.Verdict = record.Pass
	}
	if !sweep {
		return result, out.stopS
	}
	slices.Sort(latencies)
	result.LatencyMS = new(1000 * latencies[len(latencies)-1-int(budget*float64(len(latencies)))])
	return result, step.DurationS
}

// KneeShare returns the true knee as a share of capacity: the rate at which half of all fresh trials pass.
// It finds the highest passing rate of many trials by bisection, and takes their median under the noise.
func KneeShare(curve Curve, noise Noise, durationS int) float64 {
	limits := make([]float64, 400)
	for i := range limits {
		low, high := 0.0, 4.0
		for range 16 {
			middle := (low + high) / 2
			if curve.run(rand.New(rand.NewPCG(1, uint64(i))), 1, middle, 0, durationS, false, nil).passed {
				low = middle
			} else {
				high = middle
			}
		}
		limits[i] = (low + high) / 2
	}
	rng := rand.New(rand.NewPCG(2, 0))
	draws := make([]float64, 200_000)
	for i := range draws {
		draws[i] = limits[i%len(limits)] * math.Exp(noise(rng))
	}
	slices.Sort(draws)
	return draws[len(draws)/2]
}

// Passes runs one trial on a fresh deployment.
func (s Server) Passes(rate float64, durationS int, rng *rand.Rand) bool {
	return s.Curve.run(rng, s.Capacity*math.Exp(s.Noise(rng)), rate, 0, durationS, false, nil).passed
}
