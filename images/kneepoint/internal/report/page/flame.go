package page

import (
	"cmp"
	"regexp"
	"slices"
)

// Flame is a flame graph: a box for each frame, as wide as its value, standing on its caller.
// It is made of HTML boxes, not drawn as the charts are, so that it fits any width and the browser can search it.
type Flame struct {
	Title, Caption string
	Root           Frame
	Legend         []Key
	// MostBoxes bounds the page's size. The narrowest are left out.
	MostBoxes int
	// Folded shows only the title until the reader opens it.
	Folded bool
}

// Frame is a function in a stack. Its value includes its callees'.
type Frame struct {
	Name string
	// Detail is shown when the pointer rests on the box.
	Detail  string
	Value   float64
	Tone    Tone
	Callees []Frame
}

// The tones of a flame graph's boxes, beside Good, Bad and Muted.
const (
	UserCode    Tone = "user"
	KernelCode  Tone = "kernel"
	SoftIRQCode Tone = "softirq"
)

// NarrowestFrame is the share of a flame graph below which a box would be too thin to point at.
const NarrowestFrame = 0.003

// box is a frame's place, in percent of the graph's width.
type box struct {
	Frame
	Left, Width float64
	Level       int
}

// Labelled reports whether the box has room for a few letters on a desktop.
func (b box) Labelled() bool { return b.Width >= 3 }

// importPath is the start of a Go function's name, and its package. A kernel thread such as kworker/0:1 has none.
var importPath = regexp.MustCompile(`^[\w.~/-]+/([\w%-]+\.)`)

// Label leaves out an import path, which would fill a narrow box.
func (b box) Label() string { return importPath.ReplaceAllString(b.Name, "$1") }

func (f Flame) markdown() string { return "" }

func (f Flame) template() string { return when(f.Root.Value > 0 && f.MostBoxes > 0, "flame") }

// rows returns the boxes of each level, the top one first.
func (f Flame) rows() (rows [][]box) {
	boxes := []box{{Frame: f.Root, Width: 100}}
	for i := 0; i < len(boxes); i++ {
		caller := boxes[i]
		left := caller.Left
		for _, callee := range slices.SortedFunc(slices.Values(caller.Callees), widestFirst) {
			if share := callee.Value / f.Root.Value; share >= NarrowestFrame {
				boxes = append(boxes, box{callee, left, 100 * share, caller.Level + 1})
				left += 100 * share
			}
		}
	}
	// The sort is stable, so a caller stays ahead of a callee of its own width.
	slices.SortStableFunc(boxes, func(a, b box) int { return cmp.Compare(b.Width, a.Width) })
	for _, b := range boxes[:min(len(boxes), f.MostBoxes)] {
		for len(rows) <= b.Level {
			rows = append(rows, nil)
		}
		rows[b.Level] = append(rows[b.Level], b)
	}
	slices.Reverse(rows)
	return rows
}

func widestFirst(a, b Frame) int {
	return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Tone, b.Tone))
}
