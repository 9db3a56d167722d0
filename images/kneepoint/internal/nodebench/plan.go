package nodebench

import (
	"fmt"
	"strings"
)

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

// Method is how a run carries out its tests.
type Method struct {
	Modes      []string `json:"thread_modes"`
	Iterations int      `json:"iterations"`
	// HangS is how long an iteration may overrun before its test is ended.
	HangS int `json:"hang_s"`
	// StartS is how long a server may take to answer, and a test to prepare.
	StartS int `json:"start_s"`
}

// Describe lists the tests. Which of them the nodes can run, and so their length, is known only in a cluster.
func (p Plan) Describe() string {
	lines := []string{"Threads      " + strings.Join(p.Modes, ", ")}
	for _, test := range p.Tests {
		lines = append(lines, fmt.Sprintf("Test         %s: %d iterations of %d s", test.Name, p.Iterations, test.Seconds))
	}
	if len(p.Tests) == 0 {
		lines = append(lines, "Tests        not checked, as custom-suites is in the cluster")
	}
	return strings.Join(lines, "\n")
}
