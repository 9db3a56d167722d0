package diagnosis

import (
	"fmt"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

// labMachine stands for the computer that the lab's nodes share, which can be full while each of them seems idle.
const labMachine = "the lab's machine"

// withLabMachine returns a copy of a lab run in which that computer is one more node.
func withLabMachine(run Run) Run {
	if !run.Nodes.Lab {
		return run
	}
	run.Trials = slices.Clone(run.Trials)
	for i, t := range run.Trials {
		if t.Usage != nil && t.Usage.HostCPUShare != nil {
			extended := *t.Usage
			extended.Nodes = append(slices.Clone(extended.Nodes), record.NodeUsage{Name: labMachine, CPUShare: t.Usage.HostCPUShare})
			run.Trials[i].Usage = &extended
		}
	}
	return run
}

func isRealNode(n record.NodeUsage) bool { return n.Name != labMachine }

// labDoubt names the trials in which the lab's machine was full as well.
func labDoubt(shown []finding) string {
	var numbers []int
	var shares []float64
	for _, f := range shown {
		if used := f.heavy.Usage; used != nil && used.HostCPUShare != nil && *used.HostCPUShare >= fullNode {
			numbers, shares = append(numbers, f.heavy.Number), append(shares, *used.HostCPUShare)
		}
	}
	if len(numbers) == 0 {
		return ""
	}
	return fmt.Sprintf("The lab's machine was %s busy in %s, so other work on it may have lowered the knee.", percentRange(shares), listTrials(numbers))
}
