package workflow

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/observe/hardware"
	"kneepoint/images/kneepoint/internal/record"
)

// Every spare node of a large cluster may count as a load node, and few of them will carry load.
const surveyedLoadNodes = 4

func surveyedNodes(nodes record.Placement) []record.Node {
	return lo.Union(nodes.Measured, nodes.Load[:min(len(nodes.Load), surveyedLoadNodes)])
}

// Survey saves the hardware of the node on which its pod runs, which Kubernetes doesn't report.
func (s Steps) Survey(ctx context.Context, run record.Result, hostname string, root fs.FS) error {
	nodes := surveyedNodes(run.Nodes)
	index := slices.Index(record.Hostnames(nodes), hostname)
	if index < 0 {
		return fmt.Errorf("run %s has no node with the host name %q", run.Run, hostname)
	}
	name, facts := nodes[index].Name, hardware.Read(root)
	s.say("Node %s: %s", name, cmp.Or(facts.CPUModel, "its CPU model is unknown"))
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
		saved.Hardware = lo.Assign(saved.Hardware, map[string]record.Hardware{name: facts})
	})
}
