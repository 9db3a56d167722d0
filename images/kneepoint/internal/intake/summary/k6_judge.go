package summary

import (
	"fmt"
	"math"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// maxK6Values limits a metric's percentiles, each of which is weighed against all of another's.
const maxK6Values = 200

func (r *k6Run) judge(o *record.Outcome, options Options) {
	o.Generator = record.Generator{Name: "k6"}
	for name, values := range r.metrics {
		if len(values) > maxK6Values {
			o.Invalidate(record.ReasonUndecided, fmt.Sprintf("the metric %s has over %d values, which is the limit", clip(name), maxK6Values))
			return
		}
	}
	requests, latency := r.requests(), r.latency()
	if requests > 0 {
		latency.describe(o)
	}
	if perSecond := r.metrics["http_reqs"]["rate"]; r.durationS == 0 && perSecond > 0 {
		r.durationS = requests / perSecond
	}
	if o.Invalidate(record.ReasonUndecided, r.gaps()...); o.Verdict == record.Invalid {
		return
	}
	o.Spec.DurationS, o.AchievedRPS = r.durationS, new(requests/r.durationS)
	if o.Invalidate(record.ReasonUndecided, r.whyNotTheRate(options.Rate)...); o.Verdict == record.Invalid {
		return
	}

	errored, errorsKnown := r.errored()
	unanswered := r.unanswered(o, latency)
	failed := r.failed(o, errored)
	late := latency.late(o, int64(requests), errored, failed.most+unanswered.most)
	// A reply that failed a check may be one of the late ones.
	late.least = max(0, late.least-(failed.least-errored))
	tally{replies: int64(requests), failed: failed, late: late, unanswered: unanswered}.decide(o)

	switch o.Verdict {
	case record.Pass:
		if !errorsKnown {
			o.Invalidate(record.ReasonUndecided, "the summary has no http_req_failed, so errors cannot be counted; give the whole of it")
		}
		if len(r.scenarios) == 0 {
			o.Warnings = append(o.Warnings, "the file lacks k6's banner, so the run is taken to be one constant-arrival-rate scenario")
		}
	case record.Fail:
		r.weighDropped(o, latency)
	}
	knee.RequireSamples(o, o.Due)
}

// gaps finds what keeps the requests from being counted.
func (r *k6Run) gaps() []string {
	_, counted := r.metrics["http_reqs"]["count"]
	_, droppedRead := r.metrics["dropped_iterations"]["count"]
	switch {
	case r.unreadable > 0:
		return []string{fmt.Sprintf("line %d is not as k6 prints it, so its figures cannot be trusted", r.unreadable)}
	case !counted && r.dropped() > 0:
		// k6 leaves the metric out when no request ever ended.
		return []string{"the summary has no http_reqs: either no request was ever answered, or the excerpt is incomplete"}
	case !counted || r.durationS < 0.001 || r.durationS > 1e8:
		return []string{"the summary has no http_reqs count and rate, so requests cannot be counted; give the whole of it"}
	case r.has("dropped_iterations") && !droppedRead:
		return []string{"the summary's dropped_iterations cannot be read"}
	}
	return nil
}

// weighDropped looks at a failure that only the dropped requests caused, which too few VUs also cause.
func (r *k6Run) weighDropped(o *record.Outcome, latency k6Latency) {
	without := *o
	without.Unanswered -= int64(r.dropped())
	knee.Decide(&without)
	vus := int(r.metrics["vus_max"]["max"])
	if without.Verdict == record.Fail || vus == 0 {
		return
	}
	sla, quickestMS := o.Spec.SLA, latency.replies.quickestMS()
	heldMS := math.Max(quickestMS, latency.iterations.quickestMS())
	if quickestMS < sla.LatencyMS && knee.Crowded(vus, o.OfferedRPS/r.perIteration(), heldMS) {
		o.Invalidate(record.ReasonGenerator, fmt.Sprintf("k6 dropped %.0f requests for want of VUs: %d cannot carry %d/s when the quickest iteration takes %.0f ms; raise preAllocatedVUs",
			r.dropped(), vus, o.Spec.Rate, heldMS))
		return
	}
	o.Warnings = append(o.Warnings, fmt.Sprintf("dropped requests decide this trial; k6 had %d VUs, and the SLA allows %.0f requests in flight", vus, o.OfferedRPS*sla.LatencyMS/1000))
}
