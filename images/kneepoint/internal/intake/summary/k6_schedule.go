package summary

import (
	"cmp"
	"fmt"
	"math"

	"kneepoint/images/kneepoint/internal/record"
)

const holdsNoRate = "it holds no rate, as a slow server gets fewer requests, and its percentiles leave queueing out; use the constant-arrival-rate executor"

// whyNotTheRate finds what shows that k6 didn't offer this rate, whatever the server did.
func (r *k6Run) whyNotTheRate(rate int) []string {
	switch {
	case r.closedLoop != "":
		return []string{fmt.Sprintf("this is a closed-loop run (%s): %s", clip(r.closedLoop), holdsNoRate)}
	case len(r.scenarios) == 0 && r.keptEveryVUBusy():
		return []string{fmt.Sprintf("this looks like a closed-loop run, as its %.0f VUs were kept at work and none of the load was dropped: %s, and keep k6's banner with the summary",
			r.metrics["vus_max"]["max"], holdsNoRate)}
	case r.requests() > 1.05*float64(rate)*r.durationS+10:
		return []string{wrongRate(r.requests()/r.durationS, rate) + ", which counts requests and not iterations"}
	}
	perIteration := r.perIteration()
	if len(r.scenarios) > 1 { // The mean says nothing of any one of them.
		perIteration = min(perIteration, 1)
	}
	for _, scenario := range r.scenarios {
		// Iterations that were cut off have made requests too, and raise the mean.
		if peak := scenario.iterationsPerS * min(perIteration, math.Max(1, math.Floor(perIteration+0.01))); peak > 1.05*float64(rate)+1 {
			return []string{fmt.Sprintf("a scenario offers up to %.0f requests a second, not the %d/s given; check --rate, and that the whole run is at one rate", peak, rate)}
		}
	}
	return nil
}

// keptEveryVUBusy spots a closed loop in a summary that doesn't name its executor.
// An arrival-rate executor drops iterations once it has no VU to spare.
func (r *k6Run) keptEveryVUBusy() bool {
	vus, pool := r.metrics["vus"], r.metrics["vus_max"]["max"]
	if r.dropped() > 0 || pool == 0 {
		return false
	}
	meanMS, known := r.metrics["iteration_duration"]["avg"]
	if !known || !r.has("iterations") {
		return vus["max"] >= pool
	}
	// The gauge may have caught a passing peak, and old versions of k6 count idle VUs in it. The time spent in iterations tells.
	switch busyShare := r.metrics["iterations"]["count"] * meanMS / 1000 / r.durationS / pool; {
	case vus["min"] >= pool:
		return busyShare > 0.6
	case vus["max"] >= pool:
		return busyShare > 0.25
	default: // VUs that ramp up and down are busy for half of the run, and the gauge can miss their peak.
		return vus["max"] >= 0.85*pool && busyShare > 0.4 && busyShare < 0.6
	}
}

// dropped is the number of requests in the iterations for which k6 had no VU.
func (r *k6Run) dropped() float64 {
	return math.Round(min(r.metrics["dropped_iterations"]["count"]*max(1, r.perIteration()), 1e12))
}

// unanswered bounds the requests that were due and are in no metric. Those that k6 gave up on at the end each
// held a VU, so they show as more VUs at work than replies account for. Any others may never have been asked of k6.
func (r *k6Run) unanswered(o *record.Outcome, latency k6Latency) bounds {
	rate, perIteration := o.OfferedRPS, r.perIteration()
	inFlightS := min(latency.slowestMS(), o.Spec.SLA.LatencyMS) / 1000
	// The run's length includes the wait for its last iterations.
	due := rate * (r.durationS - max(latency.slowestMS(), latency.iterations.slowestMS())/1000 - 0.1)
	if sendingS := r.sendingS(); sendingS > 0 {
		started := r.metrics["iterations"]["count"] + *cmp.Or(r.interrupted, new(0.0))
		due = min(max(rate*sendingS-2*perIteration, started*math.Floor(perIteration)), rate*(r.durationS-inFlightS-0.1))
	} else if short := rate*r.durationS - r.requests() - r.dropped(); short > 0.1*rate*r.durationS && r.requests()+r.dropped() >= due {
		o.Warnings = append(o.Warnings, fmt.Sprintf("the run is %.1f s longer than its requests take at %d/s, which is put down to the wait for the last of them; k6's banner would settle it",
			short/rate, o.Spec.Rate))
	}
	missing := max(0, due-r.requests()-r.dropped())

	held := r.metrics["vus"]["value"]
	if r.interrupted != nil {
		held = *r.interrupted
	}
	atWork := math.Ceil(rate / perIteration * (inFlightS + r.metrics["iteration_duration"]["med"]/1000))
	if sendingS := r.sendingS(); r.interrupted != nil && sendingS > 0 && r.durationS-sendingS > atWork*perIteration/rate {
		atWork = -1 // k6 waited long enough for those to end.
	}
	stuck := min(missing, max(0, held-atWork-1))
	return bounds{least: int64(r.dropped() + stuck), most: int64(r.dropped() + missing), remedy: fmt.Sprintf(
		"k6 made %.0f requests in %.1f s, where %d/s implies %.0f: check --rate, and that the whole run is one constant-arrival-rate scenario",
		r.requests(), r.durationS, o.Spec.Rate, due)}
}

// sendingS is how long the banner's scenarios last, or zero without the banner.
func (r *k6Run) sendingS() float64 {
	first, last := math.Inf(1), 0.0
	for _, scenario := range r.scenarios {
		first, last = min(first, scenario.startS), max(last, scenario.startS+scenario.durationS)
	}
	return max(0, last-first)
}
