package kneetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	warmUpS = 30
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
}

// Run is a finished search.
type Run struct {
	Knee   record.Knee
	Trials []knee.Observation
	// LoadS and FullLoadS are the seconds of load with and without aborts, warm-ups included.
	LoadS, FullLoadS int
}

// deployment is the state that a reset discards.
type deployment struct{ luck, served, backlog float64 }

// Search drives knee.Next against the server until it is done.
func (s Server) Search(config spec.Search, rng *rand.Rand) (Run, error) {
	var run Run
	state, dirty := deployment{luck: s.Noise(rng)}, true
	for range spec.SearchLength(config).MostTrials + 1 {
		step, err := knee.Next(config, run.Trials)
		if err != nil {
			return run, err
		}
		if step.Done {
			run.Knee = *step.Knee
			return run, nil
		}
		if s.Resets && (dirty || step.Phase == record.Deciding) {
			state = deployment{luck: s.Noise(rng), served: float64(warmUpS * step.Rate)}
			run.LoadS += warmUpS
			run.FullLoadS += warmUpS
		}
		result, stopS := s.offer(step, &state, rng, config.Strategy == spec.Sweep)
		run.Trials = append(run.Trials, result)
		run.LoadS += stopS
		run.FullLoadS += step.DurationS
		dirty = result.Verdict != record.Pass
	}
	return run, fmt.Errorf("the search went on past the %d trials that it promised", spec.SearchLength(config).MostTrials)
}

// offer runs one trial. A sweep needs its p99, and so never aborts it.
func (s Server) offer(step knee.Step, state *deployment, rng *rand.Rand, sweep bool) (result knee.Observation, stopS int) {
	result = knee.Observation{Rate: step.Rate, DurationS: step.DurationS, Verdict: record.Invalid}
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
