package nodebench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Result is a run of node benchmarks. Of a record.Result it uses what every run has, and no knee or trials.
type Result struct {
	record.Result
	Benchmarks Plan
	Scores     []Score
	Slow       []Slow
}

// Stored is the JSON of a saved run of either kind.
type Stored struct {
	record.Result
	Plan struct {
		spec.Plan
		NodeBenchmarks *Plan `json:"node_benchmarks,omitempty"`
	} `json:"plan"`
	Scores []Score `json:"scores,omitempty"`
	Slow   []Slow  `json:"slow,omitempty"`
}

// Decode reads a saved run, which is a Result if its plan has node benchmarks, and otherwise a record.Result.
func Decode(data []byte) (record.Saved, error) {
	var stored Stored
	if err := record.Decode(data, &stored); err != nil {
		return nil, err
	}
	stored.Migrate()
	if stored.Result.Plan = stored.Plan.Plan; stored.Plan.NodeBenchmarks == nil {
		return stored.Result, nil
	}
	return Result{stored.Result, *stored.Plan.NodeBenchmarks, stored.Scores, stored.Slow}, nil
}

// MarshalJSON writes the run as Stored.
func (r Result) MarshalJSON() ([]byte, error) {
	stored := Stored{Result: r.Result, Scores: r.Scores, Slow: r.Slow}
	stored.Plan.Plan, stored.Plan.NodeBenchmarks = r.Plan, &r.Benchmarks
	return json.Marshal(stored)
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

// Twins groups the measured nodes that should be equally fast. Memory is left out, as a node that lost some is faulty,
// and so is the CPU count where the instance type says what it should be.
func (r Result) Twins() (groups [][]string) {
	modelsKnown := !slices.ContainsFunc(r.Nodes.Measured, func(n record.Node) bool { return r.Hardware[n.Name].CPUModel == "" })
	for _, nodes := range GroupBy(r.Nodes.Measured, func(n record.Node) string {
		kind := n.Architecture + "/" + cmp.Or(n.InstanceType, fmt.Sprint(n.CPUs)) + "/"
		if modelsKnown {
			kind += r.Hardware[n.Name].CPUModel
		}
		return kind
	}) {
		groups = append(groups, record.NodeNames(nodes))
	}
	return groups
}

// FindSlow checks each node against its twins: across the network, only those of its zone, as distance sets the figure.
func (r Result) FindSlow() []Slow {
	var neighbours [][]string
	for _, twins := range r.Twins() {
		neighbours = append(neighbours, GroupBy(twins, func(name string) string { return r.Nodes.Named(name)[0].Zone })...)
	}
	onNode := func(s Score) bool { return s.Mode != "" }
	threshold := r.Benchmarks.SlowThreshold
	return slices.Concat(
		FindSlow(slices.DeleteFunc(slices.Clone(r.Scores), onNode), neighbours, threshold),
		FindSlow(slices.DeleteFunc(slices.Clone(r.Scores), func(s Score) bool { return !onNode(s) }), r.Twins(), threshold))
}

// Relative is a score over the baseline node's in the same test, above 1 if it is better. It is nil if either has no figure.
func (r Result) Relative(s Score) *float64 {
	i := slices.IndexFunc(r.Scores, func(other Score) bool {
		return other.Test == s.Test && other.Mode == s.Mode && other.Node == r.Benchmarks.BaselineNode
	})
	if i < 0 {
		return nil
	}
	return s.Over(r.Scores[i])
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
func (r Result) CountScores(status Status) (count int) {
	for _, s := range r.Scores {
		if s.Status == status {
			count++
		}
	}
	return count
}

// Remark says what a reader should know of a score, if anything.
func (r Result) Remark(s Score) string {
	if s.Status != Measured {
		return fmt.Sprintf("%s: %s", s.Status, s.Reason)
	}
	if slow := SlowIn(r.Slow, s); slow != nil {
		return fmt.Sprintf("slow: %.0f%% of the speed of its twin %s", 100*slow.Ratio, slow.Twin)
	}
	return ""
}

// Summary is the run's answer in one line.
func (r Result) Summary() string {
	counts := fmt.Sprintf("%d scores of %d node(s) measured, %d failed, %d skipped",
		r.CountScores(Measured), len(r.Nodes.Measured), r.CountScores(Failed), r.CountScores(Skipped))
	switch {
	case r.Status != record.Complete:
		return fmt.Sprintf("The run is %s: %s", r.Status, counts)
	case len(r.Slow) > 0:
		return counts + "; slower than their twins: " + strings.Join(r.SlowNodes(), ", ")
	}
	return counts
}
