package nodebench

import (
	"fmt"
	"strings"
)

// Describe lists the tests. Which of them the nodes can run, and so their length, is known only in a cluster.
func (n Plan) Describe() string {
	lines := []string{"Threads      " + strings.Join(n.Modes, ", ")}
	for _, test := range n.Tests {
		lines = append(lines, fmt.Sprintf("Test         %s: %d iterations of %d s", test.Name, n.Iterations, test.Seconds))
	}
	if len(n.Tests) == 0 {
		lines = append(lines, "Tests        not checked, as custom-suites is in the cluster")
	}
	return strings.Join(lines, "\n")
}

// Plan is what only the node-benchmarks template has.
type Plan struct {
	Method
	// Tests name their images in full.
	Tests []Test `json:"tests"`
	// NodeCount is 0 for every node that matches.
	NodeCount     int     `json:"node_count,omitempty"`
	BaselineNode  string  `json:"baseline_node,omitempty"`
	SlowThreshold float64 `json:"slow_threshold"`
}
