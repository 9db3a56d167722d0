package cpuprofile

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

const (
	// deepest bounds a flame graph's height.
	deepest = 64
	// mostBranches bounds the memory that a run's trees take.
	mostBranches = 1_000_000
)

// Tree is the stacks that begin alike, with their time.
type Tree struct {
	Time
	frame   frame
	callees []*Tree
}

// forest finds the branches of a run's trees while they grow. A map in each branch would take several times the memory.
type forest map[call]*Tree

type call struct {
	from *Tree
	to   frame
}

func (f forest) full() bool { return len(f) >= mostBranches }

// plant adds a sample to the trees that show it.
func (p *Profile) plant(trees forest, s sample, stack []frame, spent Time) {
	switch {
	case s.mode == record.IdleMode:
		trees.add(p.Idle, stack, spent)
	case s.owner.Workload == "":
		trees.add(p.Rest, slices.Concat([]frame{{name: s.owner.Process}}, stack), spent)
	default:
		trees.add(p.Workloads, slices.Concat([]frame{{name: s.owner.Workload}}, stack), spent)
	}
	if s.mode == record.SoftIRQMode {
		trees.add(p.SoftIRQs, lo.DropWhile(stack, func(f frame) bool { return f.mode != record.SoftIRQMode }), spent)
	}
}

func (f forest) add(tree *Tree, stack []frame, spent Time) {
	tree.Time = tree.plus(spent)
	for _, next := range withoutMiddle(stack) {
		callee := f[call{tree, next}]
		if callee == nil {
			if f.full() {
				return
			}
			callee = &Tree{frame: next}
			f[call{tree, next}], tree.callees = callee, append(tree.callees, callee)
		}
		tree = callee
		tree.Time = tree.plus(spent)
	}
}

// withoutMiddle shortens a deep stack, and keeps the function that was running. It drops whole steps of frames, so that
// stacks of about the same depth still merge above the gap.
func withoutMiddle(stack []frame) []frame {
	const kept, step = 8, 16
	if len(stack) <= deepest {
		return stack
	}
	dropped := ((len(stack)-deepest)/step + 1) * step
	return slices.Concat(stack[:kept], []frame{{name: fmt.Sprintf("… %d frames …", dropped)}}, stack[kept+dropped:])
}

// Branch returns a workload's stacks from Profile.Workloads.
func (t *Tree) Branch(workload string) *Tree { return t.callee(frame{name: workload}) }

// callee is empty if the tree has no such frame.
func (t *Tree) callee(f frame) *Tree {
	return lo.FindOrElse(t.callees, new(Tree), func(callee *Tree) bool { return callee.frame == f })
}

// paint gives the tone and the detail of a frame's box. Beside is the same stacks in another profile.
type paint func(f frame, own, beside Time) (page.Tone, string)

// drawn returns the frames that are wide enough to show.
func (t *Tree) drawn(f frame, beside *Tree, narrowest float64, colour paint) page.Frame {
	box := page.Frame{Name: f.name, Value: t.Cores}
	box.Tone, box.Detail = colour(f, t.Time, beside.Time)
	for _, callee := range t.callees {
		if callee.Cores >= narrowest {
			box.Callees = append(box.Callees, callee.drawn(callee.frame, beside.callee(callee.frame), narrowest, colour))
		}
	}
	return box
}

var modeTones = map[record.CPUMode]page.Tone{
	"": page.Muted, record.UserMode: page.UserCode, record.KernelMode: page.KernelCode, record.SoftIRQMode: page.SoftIRQCode,
	record.IdleMode: page.KernelCode,
}

// Flame draws one of the profile's trees on a root of the given name, coloured by mode.
func (p *Profile) Flame(root string, tree *Tree, mostBoxes int) page.Flame {
	return page.Flame{
		MostBoxes: mostBoxes,
		Legend:    []page.Key{{Name: "User", Tone: page.UserCode}, {Name: "Kernel", Tone: page.KernelCode}, {Name: "Softirq", Tone: page.SoftIRQCode}},
		Root: tree.drawn(frame{name: root}, new(Tree), page.NarrowestFrame*tree.Cores, func(f frame, own, _ Time) (page.Tone, string) {
			detail := fmt.Sprintf("%.1f%%, %.0f samples", 100*own.Cores/tree.Cores, own.Samples)
			if each := p.PerRequest(own); each != nil && tree != p.Idle {
				detail += fmt.Sprintf(", %s ms per %s", page.Number(*each), p.Unit)
			}
			return modeTones[f.mode], detail
		}),
	}
}
