package nodebench

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"kneepoint/images/kneepoint/internal/record"
)

// significance is strict, as a full run makes some sixty comparisons for each node.
const significance = 0.01

// Slow is one test in which a node fell behind its twins.
type Slow struct {
	Node string `json:"node"`
	Test string `json:"test"`
	Mode string `json:"mode,omitempty"`
	// Twin is the median of the node's twins in this test, and Ratio the node's speed as a share of that one's.
	Twin  string  `json:"twin"`
	Ratio float64 `json:"ratio"`
}

// Twins groups the measured nodes that should be equally fast. Memory is left out, as a node that lost some is faulty,
// and so is the CPU count where the instance type says what it should be.
func (r Result) Twins() (groups [][]string) {
	modelsKnown := !slices.ContainsFunc(r.Nodes.Measured, func(n record.Node) bool { return r.Hardware[n.Name].CPUModel == "" })
	for _, nodes := range lo.PartitionBy(r.Nodes.Measured, func(n record.Node) string {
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
		neighbours = append(neighbours, lo.PartitionBy(twins, func(name string) string { return r.Nodes.Named(name)[0].Zone })...)
	}
	onNode, overNetwork := lo.FilterReject(r.Scores, func(s Score, _ int) bool { return s.Mode != "" })
	threshold := r.Benchmarks.SlowThreshold
	return slices.Concat(FindSlow(overNetwork, neighbours, threshold), FindSlow(onNode, r.Twins(), threshold))
}

// FindSlow compares each node with the median of its twins. It is slow where it is worse by more than threshold,
// and Welch's test says that the scatter of the iterations doesn't explain that.
func FindSlow(scores []Score, twins [][]string, threshold float64) (found []Slow) {
	for _, test := range ByTest(scores) {
		for _, nodes := range twins {
			alike := slices.DeleteFunc(slices.Clone(test), func(s Score) bool {
				return s.IsFact() || len(s.Values) < 2 || !slices.Contains(nodes, s.Node)
			})
			if len(alike) < 2 {
				continue
			}
			for i, s := range alike {
				others := slices.Delete(slices.Clone(alike), i, i+1)
				slices.SortFunc(others, func(a, b Score) int { return cmp.Compare(*a.Over(s), *b.Over(s)) })
				// The better of two middle ones, so that two slow nodes can't vouch for each other.
				twin := others[len(others)/2]
				if ratio := *s.Over(twin); ratio < 1-threshold && differ(s.Values, twin.Values) {
					found = append(found, Slow{Node: s.Node, Test: s.Test, Mode: s.Mode, Twin: twin.Node, Ratio: ratio})
				}
			}
		}
	}
	return found
}

// SlowIn returns the finding on a score, or nil.
func SlowIn(found []Slow, s Score) *Slow {
	if i := slices.IndexFunc(found, func(f Slow) bool { return f.Node == s.Node && f.Test == s.Test && f.Mode == s.Mode }); i >= 0 {
		return &found[i]
	}
	return nil
}

// differ is Welch's one-sided test, in the direction in which the means lie.
func differ(a, b []float64) bool {
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	countA, countB := float64(len(a)), float64(len(b))
	errorA, errorB := varianceA/countA, varianceB/countB
	if errorA+errorB == 0 {
		return meanA != meanB
	}
	freedom := (errorA + errorB) * (errorA + errorB) / (errorA*errorA/(countA-1) + errorB*errorB/(countB-1))
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(math.Abs(meanA-meanB)/math.Sqrt(errorA+errorB)) < significance
}
