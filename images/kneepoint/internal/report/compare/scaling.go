package compare

import (
	"cmp"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// Scaling is one system on several numbers of nodes.
type Scaling struct {
	Name  string `json:"name"`
	Sizes []Size `json:"sizes"`
}

// Size is one number of nodes, with the doubt about its speed-up.
type Size struct {
	knee.Size
	SpeedUpRange Range `json:"speed_up_range"`
}

// findScaling groups systems that have the same name, or none, and the same kind of node.
func (c *Comparison) findScaling() {
	type kind struct{ name, node string }
	var kinds []kind
	members := map[kind][]System{}
	for _, s := range c.Systems {
		k := kind{s.givenName, s.nodeShape()}
		if members[k] = append(members[k], s); len(members[k]) == 2 {
			kinds = append(kinds, k)
		}
	}
	for _, k := range kinds {
		if sizes := scale(members[k]); sizes != nil {
			c.Scaling = append(c.Scaling, Scaling{Name: cmp.Or(k.name, k.node), Sizes: sizes})
		}
	}
}

// scale returns nil if a number of nodes comes twice, as the systems then differ in something else.
func scale(systems []System) (sizes []Size) {
	var counts []int
	var runs []record.Result
	for _, s := range systems {
		if slices.Contains(counts, s.Servers) {
			return nil
		}
		run := record.Result{Run: s.Run, Knee: s.Knee}
		run.Plan.Deployment.Nodes = s.Servers
		counts, runs = append(counts, s.Servers), append(runs, run)
	}
	slices.Sort(counts)
	written := knee.CompareSizes(counts, runs)
	base := slices.IndexFunc(written, func(size knee.Size) bool { return size.SpeedUp != nil })
	for i, size := range written {
		size.Notes = nil
		sizes = append(sizes, Size{Size: size})
		if base >= 0 && i != base {
			sizes[i].SpeedUpRange = kneeRatio(size.Knee, written[base].Knee).Range
		}
	}
	return sizes
}
