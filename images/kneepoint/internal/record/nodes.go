package record

import (
	"fmt"
	"slices"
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
