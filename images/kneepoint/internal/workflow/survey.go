package workflow

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"kneepoint/images/kneepoint/internal/observe/hardware"
	"kneepoint/images/kneepoint/internal/record"
)

// Every spare node of a large cluster may count as a load node, and few of them will carry load.
const surveyedLoadNodes = 4

func surveyedNodes(nodes record.Placement) []record.Node {
	surveyed := slices.Clone(nodes.Measured)
	for _, node := range nodes.Load[:min(len(nodes.Load), surveyedLoadNodes)] {
		if !slices.Contains(surveyed, node) {
			surveyed = append(surveyed, node)
		}
	}
	return surveyed
}

// recentMongo matches MongoDB's own image from version 5 on, in any registry.
var recentMongo = regexp.MustCompile(`(^|/)mongo:([5-9]|\d\d)`)

// checkCPUs refuses nodes on which MongoDB would die of an illegal instruction. Another image may be built for them.
func checkCPUs(run record.Result) error {
	if image := run.Plan.Deployment.Images["mongo"]; !run.Plan.Seeded() || (image != "" && !recentMongo.MatchString(image)) {
		return nil
	}
	for _, node := range run.Nodes.Measured {
		if lacks := run.Hardware[node.Name].Lacks; lacks != "" {
			return fmt.Errorf("the CPU of node %s lacks %s, which MongoDB needs, so nothing was deployed: choose other nodes, "+
				"give a virtual machine its host's CPU type, or give an older MongoDB with images=mongo=IMAGE", node.Name, lacks)
		}
	}
	return nil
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
	return s.store().Update(ctx, run.Run, func(saved *record.Result) {
		if saved.Hardware == nil {
			saved.Hardware = map[string]record.Hardware{}
		}
		saved.Hardware[name] = facts
	})
}
