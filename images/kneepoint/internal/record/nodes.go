package record

import (
	"cmp"
	"fmt"
	"slices"

	"kneepoint/images/kneepoint/internal/nodebench/score"
)

// Named returns the measured node of that name, or all of them if it is empty.
func (p Placement) Named(name string) []Node {
	return slices.DeleteFunc(slices.Clone(p.Measured), func(n Node) bool { return name != "" && n.Name != name })
}

// Node is the hardware and software of a node, as Kubernetes reports them.
type Node struct {
	Name         string `json:"name"`
	Hostname     string `json:"hostname"`
	Architecture string `json:"architecture"`
	CPUs         int64  `json:"cpus"`
	MemoryBytes  int64  `json:"memory_bytes"`
	InstanceType string `json:"instance_type,omitempty"`
	Zone         string `json:"zone,omitempty"`
	OS           string `json:"os"`
	Kernel       string `json:"kernel"`
	Runtime      string `json:"runtime"`
	Kubelet      string `json:"kubelet"`
}

func (n Node) String() string {
	return fmt.Sprintf("%s (%s, %.0f GiB)", n.Name, n.Shape(), float64(n.MemoryBytes)/(1<<30))
}

func (n Node) Shape() string {
	shape := fmt.Sprintf("%s, %d CPUs", n.Architecture, n.CPUs)
	if n.InstanceType != "" {
		shape += ", " + n.InstanceType
	}
	return shape
}

// NodeNames returns the nodes' names.
func NodeNames(nodes []Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}

// Hostnames returns the values by which node affinity names nodes.
func Hostnames(nodes []Node) []string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.Hostname)
	}
	return names
}

// Placement is the nodes of a run. Measured and Load overlap only if that was asked for.
type Placement struct {
	Measured []Node `json:"measured"`
	Load     []Node `json:"load"`
	// Lab is set when the nodes are the lab's, which share one machine.
	Lab bool `json:"lab"`
	// SharedMachine is set when a measured node has the same kernel as another node of the run, as in kind.
	SharedMachine bool `json:"shared_machine,omitempty"`
}

// LoadIsShared reports whether the load runs on a measured node.
func (p Placement) LoadIsShared() bool {
	return slices.ContainsFunc(p.Load, func(node Node) bool { return slices.Contains(p.Measured, node) })
}

// IsNodeBenchmarks reports whether the run has scores, in place of trials and a knee.
func (r Result) IsNodeBenchmarks() bool { return r.Plan.NodeBenchmarks != nil }

// Jobs returns a job for each test of a run of node benchmarks.
func (r Result) Jobs() (jobs []score.Job) {
	if !r.IsNodeBenchmarks() {
		return nil
	}
	for _, test := range r.Plan.NodeBenchmarks.Tests {
		jobs = append(jobs, score.Job{
			Method: r.Plan.NodeBenchmarks.Method, Test: test, Run: r.Run, Nodes: len(r.Nodes.Measured),
			Namespace: r.Plan.Deployment.Namespace,
		})
	}
	return jobs
}

// Twins groups the measured nodes that should be equally fast. Memory is left out, as a node that lost some is faulty,
// and so is the CPU count where the instance type says what it should be.
func (r Result) Twins() (groups [][]string) {
	modelsKnown := !slices.ContainsFunc(r.Nodes.Measured, func(n Node) bool { return r.Hardware[n.Name].CPUModel == "" })
	for _, nodes := range score.GroupBy(r.Nodes.Measured, func(n Node) string {
		kind := n.Architecture + "/" + cmp.Or(n.InstanceType, fmt.Sprint(n.CPUs)) + "/"
		if modelsKnown {
			kind += r.Hardware[n.Name].CPUModel
		}
		return kind
	}) {
		groups = append(groups, NodeNames(nodes))
	}
	return groups
}

// FindSlow checks each node against its twins: across the network, only those of its zone, as distance sets the figure.
func (r Result) FindSlow() []score.Slow {
	var neighbours [][]string
	for _, twins := range r.Twins() {
		neighbours = append(neighbours, score.GroupBy(twins, func(name string) string { return r.Nodes.Named(name)[0].Zone })...)
	}
	onNode := func(s score.Score) bool { return s.Mode != "" }
	threshold := r.Plan.NodeBenchmarks.SlowThreshold
	return slices.Concat(
		score.FindSlow(slices.DeleteFunc(slices.Clone(r.Scores), onNode), neighbours, threshold),
		score.FindSlow(slices.DeleteFunc(slices.Clone(r.Scores), func(s score.Score) bool { return !onNode(s) }), r.Twins(), threshold))
}

// Relative is a score over the baseline node's in the same test, above 1 if it is better. It is nil if either has no figure.
func (r Result) Relative(s score.Score) *float64 {
	i := slices.IndexFunc(r.Scores, func(other score.Score) bool {
		return other.Test == s.Test && other.Mode == s.Mode && other.Node == r.Plan.NodeBenchmarks.BaselineNode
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
func (r Result) CountScores(status score.Status) (count int) {
	for _, s := range r.Scores {
		if s.Status == status {
			count++
		}
	}
	return count
}

// Remark says what a reader should know of a score, if anything.
func (r Result) Remark(s score.Score) string {
	if s.Status != score.Measured {
		return fmt.Sprintf("%s: %s", s.Status, s.Reason)
	}
	if slow := score.SlowIn(r.Slow, s); slow != nil {
		return fmt.Sprintf("slow: %.0f%% of the speed of its twin %s", 100*slow.Ratio, slow.Twin)
	}
	return ""
}
