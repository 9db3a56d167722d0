package knee

import (
	"fmt"

	"kneepoint/images/kneepoint/internal/record"
)

// Decide sets the verdict from Counts, Requests, Broken and Spec alone. It is the one verdict:
// every generator's output, live or from a file, ends here.
func Decide(o *record.Outcome) {
	sla := o.Spec.SLA
	o.Allowed, o.AllowedLost = sla.Allowed(o.Due), sla.AllowedLost(o.Due)
	o.Lost = o.Failed+o.Unanswered > o.AllowedLost
	o.Overrule(record.Fail)
	switch {
	case o.Missed() > o.Allowed:
		o.Because(record.ReasonMissedSLA, fmt.Sprintf("%s of %d requests missed the SLA (%d late, %d failed, %d unanswered); %s allows %d",
			percent(o.Missed(), o.Due), o.Due, o.Late, o.Failed, o.Unanswered, sla, o.Allowed))
	case o.Lost:
		o.Because(record.ReasonLost, fmt.Sprintf("%s of %d requests were lost (%d failed, %d unanswered); the error budget allows %d",
			percent(o.Failed+o.Unanswered, o.Due), o.Due, o.Failed, o.Unanswered, o.AllowedLost))
	case len(o.OverOwnSLA(0)) > 0:
		o.Because(record.ReasonMissedSLA, ownSLAReason(o.OverOwnSLA(0)[0], sla))
	case o.Spec.Probe && o.Unserved > o.Allowed:
		o.Because(record.ReasonBacklog, fmt.Sprintf("the probe left a backlog of %d requests, where %d are allowed: the application is not keeping up",
			o.Unserved, o.Allowed))
	case o.Broken:
		o.Because(record.ReasonBroken, "the application crashed or lost data at this rate, twice in a row")
	default:
		o.Verdict = record.Pass
	}
	if o.Verdict == record.Fail && len(o.Errors) > 0 {
		o.Reasons[0] += "; the failures were " + o.DescribeErrors()
	}
}

// RequireSamples makes the trial invalid if its percentile rests on too few
// requests. A failure of most of them needs no percentile, and stands.
func RequireSamples(o *record.Outcome, samples int64) {
	sla := o.Spec.SLA
	if o.Verdict == record.Fail && (o.Aborted || (o.Missed() >= 10 && 2*o.Missed() > o.Due)) {
		return
	}
	switch needed := sla.MinSamples(); {
	case samples < needed:
		o.Invalidate(record.ReasonFewSamples, fmt.Sprintf("too few samples: %d, where p%g needs at least %d; lengthen the trial or raise the rate", samples, sla.Percentile, needed))
	case samples < 2*needed:
		o.Warnings = record.AppendNew(o.Warnings, fmt.Sprintf("with only %d samples, p%g is the slowest request", samples, sla.Percentile))
	}
}

func describeLatency(o *record.Outcome, latencies *Histogram) {
	o.P50MS, o.P90MS = latencies.PercentileMS(50), latencies.PercentileMS(90)
	o.P99MS, o.P999MS = latencies.PercentileMS(99), latencies.PercentileMS(99.9)
	o.MaxMS = latencies.PercentileMS(100)
	o.MeanMS, o.StdDevMS = latencies.meanAndDeviationMS()
	o.SLAPercentileMS = latencies.PercentileMS(o.Spec.SLA.Percentile)
}

func percent(count, total int64) string {
	return fmt.Sprintf("%.2f%%", 100*float64(count)/float64(max(total, 1)))
}
