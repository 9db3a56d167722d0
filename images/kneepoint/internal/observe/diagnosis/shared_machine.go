package diagnosis

import (
	"fmt"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

// sharedMachine stands for the computer that all the nodes share, as the lab's do, which can be full while each of them seems idle.
const sharedMachine = "the lab's machine"

// busiestWithMachine is busiestNodes with that computer as one more node, if the trial recorded its CPU.
func busiestWithMachine(t record.Trial) []record.NodeUsage {
	if t.Usage == nil {
		return nil
	}
	return busiestFirst(slices.Concat(t.Usage.Nodes, []record.NodeUsage{{Name: sharedMachine, CPUShare: t.Usage.HostCPUShare}}))
}

func isRealNode(n record.NodeUsage) bool { return n.Name != sharedMachine }

// sharedMachineDoubt names the trials in which the shared machine was full as well.
func sharedMachineDoubt(shown []finding) string {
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
