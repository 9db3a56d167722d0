package record

import "slices"

// Placement is the nodes of a run. Measured and Load overlap only if that was asked for, or if the load comes from
// outside the cluster. Load then has only the workflow's steps and the unmeasured pods.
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

// Named returns the measured node of that name, or all of them if it is empty.
func (p Placement) Named(name string) []Node {
	return slices.DeleteFunc(slices.Clone(p.Measured), func(n Node) bool { return name != "" && n.Name != name })
}
