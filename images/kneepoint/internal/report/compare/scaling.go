package compare

import (
	"cmp"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
)

// Scaling is one system on several numbers of nodes.
type Scaling struct {
	Name  string       `json:"name"`
	Sizes knee.Scaling `json:"sizes"`
}

// findScaling groups systems that have the same name, or none, and the same kind of node.
func (c *Comparison) findScaling() {
	type kind struct{ name, node string }
	var kinds []kind
	sizes := map[kind][]knee.Size{}
	for _, s := range c.Systems {
		k := kind{s.givenName, s.nodeShape()}
		if sizes[k] = append(sizes[k], knee.Size{Nodes: s.Servers, Run: s.Run, Knee: s.Knee}); len(sizes[k]) == 2 {
			kinds = append(kinds, k)
		}
	}
	for _, k := range kinds {
		// If a number of nodes comes twice, the systems differ in something other than size.
		scaling := slices.CompactFunc(knee.Scale(sizes[k]), func(a, b knee.Size) bool { return a.Nodes == b.Nodes })
		if len(scaling) == len(sizes[k]) {
			c.Scaling = append(c.Scaling, Scaling{Name: cmp.Or(k.name, k.node), Sizes: scaling})
		}
	}
}
