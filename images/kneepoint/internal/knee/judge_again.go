package knee

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Rejudge gives the verdict of a saved trial under another SLA, from its histogram.
// An invalid trial stays invalid, and one whose record can't settle the new SLA becomes so.
func Rejudge(saved record.Outcome, sla spec.SLA) (record.Outcome, error) {
	if err := errors.Join(sla.Validate()...); err != nil {
		return record.Outcome{}, err
	}
	if sla == saved.Spec.SLA {
		return saved, nil
	}
	latencies, err := DecodeHistogram(saved.Histogram)
	if err != nil {
		return record.Outcome{}, err
	}
	o := saved
	o.Warnings = slices.Clone(saved.Warnings)
	o.Spec.SLA = sla
	o.SLAPercentileMS = latencies.PercentileMS(sla.Percentile)
	if err := describeRequests(&o); err != nil || saved.Verdict == record.Invalid {
		return o, err
	}
	hasOwnSLA := slices.ContainsFunc(o.Requests, func(request record.RequestFigures) bool { return request.LatencyMS > 0 })
	if hasOwnSLA && sla.LatencyMS != saved.Spec.SLA.LatencyMS {
		return o, errors.New("some request types have an SLA of their own, so the trials can't be judged under another latency limit")
	}
	notLost := o.Due - o.Failed - o.Unanswered
	if latencies.Count() == 0 && notLost > 0 {
		o.Invalidate(record.ReasonUndecided, "the trial has no histogram, so it cannot be judged under another SLA")
		return o, nil
	}
	if sla.LatencyMS != saved.Spec.SLA.LatencyMS {
		o.Late = min(latencies.CountAbove(sla.Latency()), notLost)
		for i, request := range o.Requests {
			own, _ := DecodeHistogram(request.Histogram) // describeRequests has read it.
			o.Requests[i].Late = min(own.CountAbove(sla.Latency()), request.Due-request.Lost)
		}
	}

	// An unanswered request was older than the old limit when the trial ended, and may be younger than the new one.
	// At best all that can be are. At worst only those in the queue that the slowest reply shows are.
	best, slowestMS := withoutYoungerThan(o, sla.LatencyMS, saved.Spec.SLA), lo.FromPtr(latencies.PercentileMS(100))
	worst := withoutYoungerThan(o, min(sla.LatencyMS, slowestMS), saved.Spec.SLA)
	switch planned := int64(float64(o.Spec.Rate) * o.Spec.DurationS); {
	case o.Aborted && !Hopeless(best.Counts, record.Pacing{}, planned, sla):
		worst.Invalidate(record.ReasonUndecided, fmt.Sprintf("the trial was aborted under %s, too early to tell whether it meets %s", saved.Spec.SLA, sla))
	case best.Verdict != worst.Verdict:
		worst.Invalidate(record.ReasonUndecided, fmt.Sprintf("%d requests had no reply when the trial ended, too early to tell whether it meets %s", saved.Unanswered, sla))
	default:
		RequireSamples(&worst, saved.Due)
	}
	return worst, nil
}

// withoutYoungerThan judges o without the unanswered requests that were due from ageMS to the old limit before its end.
// As in a live trial, requests that are in flight and inside the SLA are not judged.
func withoutYoungerThan(o record.Outcome, ageMS float64, old spec.SLA) record.Outcome {
	young := min(o.Unanswered, int64(math.Ceil(float64(o.Spec.Rate)*max(0, ageMS-old.LatencyMS)/1000)))
	o.Due, o.Unanswered = o.Due-young, o.Unanswered-young
	Decide(&o)
	return o
}
