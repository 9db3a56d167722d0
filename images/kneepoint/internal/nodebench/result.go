// Package nodebench is the record of a run of node benchmarks: its tests, their scores, and which nodes are slow.
package nodebench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// Result is a run of node benchmarks. Of a record.Result it uses what every run has, and no knee or trials.
type Result struct {
	record.Result
	Benchmarks Plan
	Scores     []Score
	Slow       []Slow
}

// With returns the run with other common fields.
func (r Result) With(common record.Result) record.Saved {
	r.Result = common
	return r
}

// Jobs returns a job for each test.
func (r Result) Jobs() (jobs []Job) {
	for _, test := range r.Benchmarks.Tests {
		jobs = append(jobs, Job{
			Method: r.Benchmarks.Method, Test: test, Run: r.Run, Nodes: len(r.Nodes.Measured),
			Namespace: r.Plan.Deployment.Namespace,
		})
	}
	return jobs
}

// Relative is a score over the baseline node's in the same test, above 1 if it is better. It is nil if either has no figure.
func (r Result) Relative(s Score) *float64 {
	baseline, _ := lo.Find(r.Scores, func(other Score) bool {
		return other.Test == s.Test && other.Mode == s.Mode && other.Node == r.Benchmarks.BaselineNode
	})
	return s.Over(baseline)
}

// SlowNodes names the nodes that are slower than their twins in any test.
func (r Result) SlowNodes() (names []string) {
	for _, slow := range r.Slow {
		names = append(names, slow.Node)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CountScores counts those with a status.
func (r Result) CountScores(status Status) int {
	return lo.CountBy(r.Scores, func(s Score) bool { return s.Status == status })
}

// Remark says what a reader should know of a score, if anything.
func (r Result) Remark(s Score) string {
	if s.Status != Measured {
		return fmt.Sprintf("%s: %s", s.Status, s.Reason)
	}
	if s.IsFact() && s.Summary != nil {
		return s.Summary.Variation()
	}
	if slow := SlowIn(r.Slow, s); slow != nil {
		return fmt.Sprintf("slow: %.0f%% of the speed of its twin %s", 100*slow.Ratio, slow.Twin)
	}
	return ""
}

// Summary is the run's answer in one line.
func (r Result) Summary() string { return strings.Join(r.Findings(), "; ") }

// Findings count the scores, and then name any slow nodes.
func (r Result) Findings() []string {
	counts := fmt.Sprintf("%d scores of %d node(s) measured, %d failed, %d skipped",
		r.CountScores(Measured), len(r.Nodes.Measured), r.CountScores(Failed), r.CountScores(Skipped))
	switch {
	case r.Status != record.Complete:
		return []string{fmt.Sprintf("The run is %s: %s", r.Status, counts)}
	case len(r.Slow) > 0:
		return []string{counts, "slower than their twins: " + strings.Join(r.SlowNodes(), ", ")}
	}
	return []string{counts}
}
