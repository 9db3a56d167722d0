package record

import "fmt"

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

// Shape is what nodes of one kind have in common.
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
func Hostnames(nodes []Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Hostname)
	}
	return names
}
