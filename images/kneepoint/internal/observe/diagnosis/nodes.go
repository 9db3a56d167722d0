package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

const (
	// Between these two, a node is neither blamed nor cleared.
	fullNode, spareNode = 0.85, 0.75
	// Drops count from one for each hundred requests: most interfaces discard a few stray frames when idle.
	dropsPerRequest, fewestDropsPerS = 0.01, 10
	dropGrowth                       = 10
)

// busiestNodes lists the nodes whose CPU was measured, the busiest first.
func busiestNodes(t record.Trial) []record.NodeUsage {
	return busiestFirst(lo.FromPtr(t.Usage).Nodes)
}

func busiestFirst(all []record.NodeUsage) []record.NodeUsage {
	nodes := slices.DeleteFunc(slices.Clone(all), func(n record.NodeUsage) bool { return n.CPUShare == nil })
	slices.SortStableFunc(nodes, func(a, b record.NodeUsage) int { return cmp.Compare(*b.CPUShare, *a.CPUShare) })
	return nodes
}

func hasNodeCPU(t record.Trial) bool { return len(busiestWithMachine(t)) > 0 }

// nodeLoad is an upper estimate of the busiest node's CPU share in the failing trial, scaled up from a passing one if need be.
// Scaling overstates it, as some of a node's work doesn't grow with the rate.
func (f failure) nodeLoad() (share float64, known bool) {
	nodes := busiestWithMachine(f.nodesFrom)
	// Nodes that seem idle prove nothing if the machine under them wasn't measured.
	if len(nodes) == 0 || (f.run.Nodes.Lab && f.nodesFrom.Usage.HostCPUShare == nil) {
		return 0, false
	}
	return *nodes[0].CPUShare * f.scale(f.nodesFrom), true
}

// fullNodes has the shared machine only if no node's own CPU was full. A full node would have failed on an idle machine too.
func (f failure) fullNodes() []record.NodeUsage {
	hasRoom := func(n record.NodeUsage) bool { return *n.CPUShare < fullNode }
	if full := slices.DeleteFunc(busiestNodes(f.nodesFrom), hasRoom); len(full) > 0 {
		return full
	}
	return slices.DeleteFunc(busiestWithMachine(f.nodesFrom), hasRoom)
}

func (f failure) nodesHaveRoom() bool {
	share, known := f.nodeLoad()
	return known && share < spareNode && len(busiestNodes(f.nodesFrom)) >= len(f.run.Nodes.Measured)
}

func (f failure) nodeCPU() *record.Diagnosis {
	full := f.fullNodes()
	if len(full) == 0 {
		return nil
	}
	return &record.Diagnosis{Cause: record.CauseNodeCPU, Subject: full[0].Name, Sentence: nodeSentence(full[0].Name, []finding{{failure: f}})}
}

// nodeSentence describes a node that was full in each of the findings.
func nodeSentence(name string, shown []finding) string {
	var shares []float64
	for _, f := range shown {
		shares = append(shares, *f.fullNode(name).CPUShare)
	}
	f := shown[0]
	inEach := func(holds func(f finding, node record.NodeUsage) bool) bool {
		return !slices.ContainsFunc(shown, func(f finding) bool { return !holds(f, f.fullNode(name)) })
	}
	sentence := fmt.Sprintf("The CPU of %s limits throughput: %s busy%s", name, percentRange(shares), f.measuredIn(f.nodesFrom))
	switch full := len(f.fullNodes()); {
	case name == sharedMachine:
		sentence += ", and shared by the application, the load generator and Kubernetes"
	case name == busiestNode:
		sentence += ", though which node that is differs between trials"
	case !f.run.Plan.Outside && slices.ContainsFunc(f.run.Nodes.Load, func(n record.Node) bool { return n.Name == name }):
		sentence += ", and shared with the load generator"
	case inEach(func(_ finding, n record.NodeUsage) bool {
		return n.AppCores != nil && n.CPUCores != nil && *n.AppCores < *n.CPUCores/2
	}):
		sentence += ", mostly with work other than the application's"
	case full > 1 && inEach(func(f finding, _ record.NodeUsage) bool { return len(f.fullNodes()) >= full }):
		sentence += fmt.Sprintf(", and %d of the %d nodes are at least %s busy", full, len(f.nodesFrom.Usage.Nodes), percent(fullNode))
	}
	return sentence + "."
}

// network names a node that drops packets under load and didn't before.
func (f failure) network() *record.Diagnosis {
	if f.heavy.Usage == nil {
		return nil
	}
	for _, node := range f.heavy.Usage.Nodes {
		if node.DropsPerS == nil || *node.DropsPerS < max(fewestDropsPerS, dropsPerRequest*float64(f.heavy.Rate)) {
			continue
		}
		light, found := lightTrial(f.run, f.heavy, func(t record.Trial) bool { return drops(t, node.Name) != nil })
		if !found {
			continue
		}
		if before := *drops(light, node.Name); *node.DropsPerS >= dropGrowth*before*f.scale(light) {
			return &record.Diagnosis{Cause: record.CauseNetwork, Subject: node.Name, Sentence: fmt.Sprintf(
				"The network of %s limits throughput: it dropped %.0f packets/s, against %.1f at %d/s, with CPU to spare.",
				node.Name, *node.DropsPerS, before, light.Rate)}
		}
	}
	return nil
}

func drops(t record.Trial, name string) *float64 {
	node, _ := lo.Find(lo.FromPtr(t.Usage).Nodes, func(node record.NodeUsage) bool { return node.Name == name })
	return node.DropsPerS
}

func nodeEvidence(t record.Trial) []string {
	lines := []string{"The nodes' CPU was not measured."}
	if nodes := busiestNodes(t); len(nodes) > 0 {
		node := nodes[0]
		line := fmt.Sprintf("In trial %d the busiest node was %s, at %s of its CPU", t.Number, node.Name, percent(*node.CPUShare))
		if node.AppCores != nil && node.CPUCores != nil {
			line += fmt.Sprintf("; the application used %.2f of its %.2f busy cores", *node.AppCores, *node.CPUCores)
		}
		lines = []string{line + "."}
	}
	if t.Usage != nil && t.Usage.HostCPUShare != nil {
		lines = append(lines, fmt.Sprintf("The CPU of %s was %s busy in that trial.", sharedMachine, percent(*t.Usage.HostCPUShare)))
	}
	return lines
}
