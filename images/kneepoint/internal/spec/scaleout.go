package spec

// ScaleOut is the plan of each size, the smallest first.
type ScaleOut []Plan

// Sizes returns the node counts.
func (s ScaleOut) Sizes() (sizes []int) {
	for _, p := range s {
		sizes = append(sizes, p.Deployment.Nodes)
	}
	return sizes
}
