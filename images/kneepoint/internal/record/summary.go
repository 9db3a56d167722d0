package record

import (
	"fmt"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/nodebench/score"
)

// Summary is the run's answer in one line.
func (r Result) Summary() string {
	if r.IsNodeBenchmarks() {
		return r.scoresSummary()
	}
	if r.Knee == nil {
		return fmt.Sprintf("No knee: the run is %s, with %d trial(s) saved", r.Status, len(r.Trials))
	}
	summary := fmt.Sprintf("Knee at %s: %s", r.Plan.Load.SLA, r.Knee)
	if r.Knee.SafeRPS != nil {
		summary += fmt.Sprintf(", at which half of the trials pass; the safe rate is %s", strconv.FormatFloat(*r.Knee.SafeRPS, 'f', -1, 64))
	}
	if r.Unconfirmed != "" {
		summary += "; from the saved trials, not confirmed by PromQL"
	}
	return summary
}

func (r Result) scoresSummary() string {
	counts := fmt.Sprintf("%d scores of %d node(s) measured, %d failed, %d skipped",
		r.CountScores(score.Measured), len(r.Nodes.Measured), r.CountScores(score.Failed), r.CountScores(score.Skipped))
	switch {
	case r.Status != Complete:
		return fmt.Sprintf("The run is %s: %s", r.Status, counts)
	case len(r.Slow) > 0:
		return counts + "; slower than their twins: " + strings.Join(r.SlowNodes(), ", ")
	}
	return counts
}
