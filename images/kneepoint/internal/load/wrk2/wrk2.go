// Package wrk2 knows when each fork of wrk2 sends its requests, which is how
// those that it never reports, the unanswered and the unsent, are counted.
package wrk2

import (
	"fmt"
	"math"
)

// Fork names a variant of wrk2.
type Fork string

// The forks. Kinvolk's keeps giltene's schedule.
const (
	Giltene Fork = "giltene"
	DSB     Fork = "dsb"
	Kinvolk Fork = "kinvolk"
)

// LongestStartDelayS is how late a thread can begin its schedule, which it then
// keeps. In every fork, an event loop that finds its first timer already overdue sleeps for a second.
const LongestStartDelayS = 1.25

// ConnectGapS is the time between the starts of one thread's connections.
func (f Fork) ConnectGapS() float64 {
	if f == DSB {
		return 0.001
	}
	return 0.005
}

// StartsThreadsInTurn reports whether each thread starts as soon as its script's
// init returns, which lets a script hold it back. Kinvolk's starts them all afterwards.
func (f Fork) StartsThreadsInTurn() bool { return f != Kinvolk }

// CheckRate says why the fork would not offer this rate on this many threads.
func (f Fork) CheckRate(rate, threads int) error {
	switch {
	case f != DSB || threads <= 0 || rate%threads == 0:
		return nil
	case rate < threads:
		return fmt.Errorf("the dsb fork of wrk2 floods the server when the rate (%d/s) is below the number of threads (%d); use fewer threads", rate, threads)
	default:
		return fmt.Errorf("the dsb fork of wrk2 rounds %d/s on %d threads down to %d/s; use a rate that is a multiple of the threads", rate, threads, rate-rate%threads)
	}
}

// Thread is one thread's share of the load.
type Thread struct {
	Fork        Fork
	Rate        float64
	Connections int
	// Poisson is the dsb fork's -D exp.
	Poisson bool
}

// IntervalS is the time between two requests on one connection.
func (t Thread) IntervalS() float64 { return float64(t.Connections) / t.Rate }

// DueBy is the number of requests due in the thread's first seconds; for Poisson arrivals, its mean.
func (t Thread) DueBy(seconds float64) float64 { return t.DueAfterSleep(seconds, 0) }

// DueAfterSleep is DueBy for a thread that slept at its start, and then opened every overdue connection at once.
func (t Thread) DueAfterSleep(seconds, sleptS float64) float64 {
	var due float64
	for connection := range t.Connections {
		intervals := (seconds - max(sleptS, float64(connection)*t.Fork.ConnectGapS())) / t.IntervalS()
		switch {
		case intervals < 0:
			return due
		case t.Poisson:
			due += intervals
		case t.Fork == DSB: // waits one interval before its first request
			due += math.Floor(intervals)
		default:
			due += math.Floor(intervals) + 1
		}
	}
	return due
}

// InFlightS is how far back from the end of a run a missing reply is put down
// to being in flight. It is the slowest reply seen and a timer's slack: a
// server whose replies all took 10 ms does not have two seconds' worth in hand.
func InFlightS(slowestS, slaS float64) float64 { return min(slowestS+0.025, slaS) }

// Broken is the number of requests that socket errors add to the failed ones.
// wrk2 retries a dead server without pause, so in an outage the errors count
// attempts, and the requests themselves are already among the unanswered.
func Broken(socketErrors, unanswered, allowedLost, replies int64) int64 {
	if unanswered > allowedLost {
		return 0
	}
	return min(max(0, socketErrors-unanswered), replies)
}
