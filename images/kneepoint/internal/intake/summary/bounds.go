package summary

import (
	"fmt"
	"strings"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// bounds is a count of requests that a report gives only as a range.
type bounds struct {
	least, most int64
	// remedy says what would narrow the range.
	remedy string
}

func exactly(count int64) bounds { return bounds{least: count, most: count} }

// tally is what a report shows of its requests. Those that are failed or late are among the replies.
type tally struct {
	replies                  int64
	failed, late, unanswered bounds
}

// decide fails a trial that fails at best, and passes one that passes at worst. It leaves the least counts in o.
func (t tally) decide(o *record.Outcome) {
	worst := *o
	o.Counts = t.counts(t.failed.least, t.late.least, t.unanswered.least)
	worst.Counts = t.counts(t.failed.most, t.late.most, t.unanswered.most)
	knee.Decide(o)
	knee.Decide(&worst)
	if o.Verdict == record.Fail || worst.Verdict == record.Pass {
		if worst.Missed() > o.Missed() {
			o.Warnings = append(o.Warnings, fmt.Sprintf("the report gives only bounds: %d to %d requests missed the SLA, and the counts shown are the least", o.Missed(), worst.Missed()))
		}
		return
	}
	reason := fmt.Sprintf("%d to %d requests failed or went unanswered, and the error budget allows %d", o.Failed+o.Unanswered, worst.Failed+worst.Unanswered, o.AllowedLost)
	open := []bounds{t.unanswered, t.failed}
	if worst.Missed() > worst.Allowed {
		reason = fmt.Sprintf("%d to %d requests missed the SLA, and %s allows %d", o.Missed(), worst.Missed(), o.Spec.SLA, o.Allowed)
		open = append(open, t.late)
	}
	reasons := []string{"the report's bounds don't settle it: " + reason}
	for _, count := range open {
		if count.most > count.least {
			reasons = append(reasons, count.remedy)
		}
	}
	o.Invalidate(record.ReasonUndecided, strings.Join(reasons, "; "))
}

func (t tally) counts(failed, late, unanswered int64) record.Counts {
	failed = min(failed, t.replies)
	return record.Counts{Due: t.replies + unanswered, Failed: failed, Late: min(late, t.replies-failed), Unanswered: unanswered}
}

// countEachRequest is the remedy where a report already holds all that its format can.
const countEachRequest = "repeat the run with `kneepoint load`, which counts the late requests itself"
