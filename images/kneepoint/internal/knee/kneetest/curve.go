// Package kneetest simulates a server with a known knee, against which the searches are tested and measured.
// It shares no assumption with the search: verdicts come from a queue, not from the search's model of them.
package kneetest

import (
	"math"
	"math/rand/v2"
)

const (
	serviceS       = 0.020
	maxUtilisation = 0.95
	budget         = 0.01
	// abortDelayS is how long a generator takes to notice that a trial is lost, and to stop.
	abortDelayS = 5
)

// Curve is how a server's latency answers load: a fluid queue in one-second ticks.
type Curve struct {
	Name string
	SLAS float64
	// Jitter is the deviation of capacity from one second to the next.
	Jitter float64
	// Shape gives the share of capacity left in a second of the trial, with that many seconds of backlog. Nil is all of it.
	Shape func(second int, waitS float64) float64
}

// The curves. The first three are those that the targets are set on.
var (
	Loose = Curve{Name: "2 s SLA", SLAS: 2, Jitter: 0.02}
	Tight = Curve{Name: "100 ms SLA", SLAS: 0.1, Jitter: 0.02}
	// Dips loses a quarter of its capacity for 10 s in every 100, and some goodput in overload. Probes end before the first dip.
	Dips = Curve{Name: "dips", SLAS: 2, Jitter: 0.02, Shape: func(second int, waitS float64) float64 {
		share := 1 - 0.02*min(max(waitS-1, 0), 10)
		if second%100 >= 60 && second%100 < 70 {
			share *= 0.75
		}
		return share
	}}
	// Collapse halves its goodput once a queue forms, as under a storm of retries.
	Collapse = Curve{Name: "retry collapse", SLAS: 1, Jitter: 0.05, Shape: func(_ int, waitS float64) float64 {
		if waitS > 0.3 {
			return 0.5
		}
		return 1
	}}
	// Burst has 2.5 times its capacity for a minute, as with burst credits, so probes are far too hopeful.
	Burst = Curve{Name: "burst credits", SLAS: 2, Jitter: 0.02, Shape: func(second int, _ float64) float64 {
		if second < 60 {
			return 2.5
		}
		return 1
	}}
	// Cold takes 30 s to reach its capacity, so probes are far too gloomy.
	Cold = Curve{Name: "slow start", SLAS: 10, Jitter: 0.02, Shape: func(second int, _ float64) float64 {
		return min(1, 0.5+float64(second)/60)
	}}
	// Steady is deterministic, like the calibration server.
	Steady = Curve{Name: "fixed capacity", SLAS: 0.2}
)

// outcome is what one trial saw.
type outcome struct {
	passed bool
	// stopS is when a generator that can abort would have stopped.
	stopS   int
	served  float64
	backlog float64
}

// run offers rate for durationS. It writes each second's latency to latencies, unless that is nil.
func (c Curve) run(rng *rand.Rand, capacity, rate, backlog float64, durationS int, probe bool, latencies []float64) outcome {
	out := outcome{passed: true, stopS: durationS}
	lateSeconds := 0.0
	for second := range durationS {
		now := capacity * max(0.01, 1+c.Jitter*rng.NormFloat64())
		if c.Shape != nil {
			now *= c.Shape(second, backlog/capacity)
		}
		own := serviceS / (1 - min(rate/now, maxUtilisation))
		before := backlog/now + own
		served := min(now, backlog+rate)
		out.served += served
		backlog += rate - served
		after := backlog/now + own
		if latencies != nil {
			latencies[second] = after
		}
		// Latency moves in a line through the second, so part of its requests may be late.
		if low, high := min(before, after), max(before, after); low > c.SLAS {
			lateSeconds++
		} else if high > c.SLAS {
			lateSeconds += (high - c.SLAS) / (high - low)
		}
		if out.passed && lateSeconds > budget*float64(durationS) {
			out.passed, out.stopS = false, min(durationS, second+1+int(math.Ceil(c.SLAS))+abortDelayS)
		}
	}
	out.backlog = backlog
	if probe && backlog > budget*rate*float64(durationS) {
		out.passed = false
	}
	return out
}
