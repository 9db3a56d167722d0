package cpuprofile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat/distuv"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

const (
	// falseAlarms is the chance that sampling alone gets any row of one table named as a change.
	falseAlarms = 0.01
	mostChanges = 10
)

// Change is a part of the CPU time in two profiles, in milliseconds for each request.
type Change struct {
	Function
	BaselineMS float64 `json:"baseline_ms"`
	MS         float64 `json:"ms"`
	// MarginMS is the largest difference that sampling could explain.
	MarginMS float64 `json:"margin_ms"`
	// Unmatched says why the other profile may have the same work under another name.
	Unmatched string `json:"unmatched,omitempty"`
}

// Growth is negative for what shrank.
func (c Change) Growth() float64 { return c.MS - c.BaselineMS }

// Clear reports whether the difference is more than sampling error.
func (c Change) Clear() bool { return math.Abs(c.Growth()) > c.MarginMS }

// Difference is a profile against a baseline's. Idle time is in neither.
type Difference struct {
	Unit         string `json:"unit"`
	BaselineRate int    `json:"baseline_rate"`
	Rate         int    `json:"rate"`
	Total        Change `json:"total"`
	// Rest is the nodes' work outside the measured workloads.
	Rest  Change   `json:"rest"`
	Modes []Change `json:"modes"`
	// These have only clear changes, the largest first.
	Workloads []Change `json:"workloads"`
	Grew      []Change `json:"grew"`
	Shrank    []Change `json:"shrank"`
	Unmatched []Change `json:"unmatched"`

	base, other *Profile
}

// Compare fails if either profile has no CPU time for each request.
func Compare(base, other *Profile) (*Difference, error) {
	switch {
	case base.rps == 0 || other.rps == 0:
		return nil, fmt.Errorf("both profiles need the CPU time for each %s", base.Unit)
	case len(base.Functions) == 0 || len(other.Functions) == 0:
		return nil, errors.New("both profiles need samples of work")
	case measures(base.Nodes, record.SoftIRQMode) != measures(other.Nodes, record.SoftIRQMode):
		return nil, errors.New("only one could tell softirqs from idle time")
	case base.Unit != other.Unit:
		return nil, fmt.Errorf("one counts %ss, and the other %ss", base.Unit, other.Unit)
	}
	d := &Difference{Unit: base.Unit, BaselineRate: base.Trial.Rate, Rate: other.Trial.Rate, base: base, other: other}
	d.Total = d.changes(func(Function) Function { return Function{} })[0]
	d.Modes = d.changes(func(f Function) Function { return Function{Mode: f.Mode} })
	slices.SortFunc(d.Modes, func(a, b Change) int { return slices.Index(BusyModes, a.Mode) - slices.Index(BusyModes, b.Mode) })
	for _, c := range d.changes(func(f Function) Function { return Function{Owner: Owner{Workload: f.Workload}} }) {
		if c.Workload == "" {
			d.Rest = c
		} else if c.Clear() {
			d.Workloads = append(d.Workloads, c)
		}
	}
	functions := d.changes(func(f Function) Function { return f })
	symbols := symbolsOf(functions)
	for _, c := range functions {
		switch c.Unmatched = d.whyUnmatched(c, symbols[programOf(c.Function)]); {
		case !c.Clear():
		case c.Unmatched != "":
			d.Unmatched = append(d.Unmatched, c)
		case c.Growth() > 0:
			d.Grew = append(d.Grew, c)
		default:
			d.Shrank = append(d.Shrank, c)
		}
	}
	for _, list := range []*[]Change{&d.Workloads, &d.Grew, &d.Shrank, &d.Unmatched} {
		*list = append([]Change{}, lo.Slice(*list, 0, mostChanges)...)
	}
	return d, nil
}

// changes adds up both profiles' functions in groups, and returns the largest difference first.
func (d *Difference) changes(group func(Function) Function) []Change {
	times := map[Function][2]Time{}
	for side, p := range []*Profile{d.base, d.other} {
		for _, f := range p.Functions {
			pair := times[group(f.Function)]
			pair[side] = pair[side].plus(f.Time)
			times[group(f.Function)] = pair
		}
	}
	measure := d.measure(len(times))
	changes := lo.MapToSlice(times, func(f Function, pair [2]Time) Change { return measure(f, pair[0], pair[1]) })
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Growth()), math.Abs(a.Growth())), byName(a.Function, b.Function))
	})
	return changes
}

// measure returns a function that makes one of so many changes. Among thousands, some would pass a single test by chance,
// so the margin grows with their number.
func (d *Difference) measure(among int) func(f Function, base, other Time) Change {
	deviations := distuv.UnitNormal.Quantile(1 - falseAlarms/2/float64(among))
	baseScale, scale := 1000/d.base.rps, 1000/d.other.rps
	baseAll, all := d.base.Functions.Total(), d.other.Functions.Total()
	baseSampleMS, sampleMS := baseScale*baseAll.Cores/baseAll.Samples, scale*all.Cores/all.Samples
	return func(f Function, base, other Time) Change {
		// With few samples, either estimate of the variance can be too small, so the larger is taken.
		seen := base.variance*baseScale*baseScale + other.variance*scale*scale
		ifEqual := (base.Samples + other.Samples) * baseSampleMS * sampleMS
		return Change{Function: f, BaselineMS: base.Cores * baseScale, MS: other.Cores * scale, MarginMS: deviations * math.Sqrt(max(seen, ifEqual))}
	}
}

// program is the code that has symbols or lacks them: an owner's own, or the kernel's on its behalf.
type program struct {
	Owner
	user bool
}

func programOf(f Function) program { return program{f.Owner, f.Mode == record.UserMode} }

// symbols is a program's time in functions with names and without.
type symbols struct{ named, unnamed Change }

func symbolsOf(functions []Change) map[program]symbols {
	programs := map[program]symbols{}
	for _, c := range functions {
		s := programs[programOf(c.Function)]
		part := lo.Ternary(c.unnamed(), &s.unnamed, &s.named)
		part.BaselineMS, part.MS = part.BaselineMS+c.BaselineMS, part.MS+c.MS
		programs[programOf(c.Function)] = s
	}
	return programs
}

// explain reports whether time moved between unnamed and named code, and enough of it to matter to a change.
func (s symbols) explain(c Change) bool {
	unnamed, named := s.unnamed.Growth(), s.named.Growth()
	return unnamed*named < 0 && max(s.unnamed.BaselineMS, s.unnamed.MS) > 2*min(s.unnamed.BaselineMS, s.unnamed.MS) &&
		min(math.Abs(unnamed), math.Abs(named)) >= math.Abs(c.Growth())/10
}

func (d *Difference) whyUnmatched(c Change, s symbols) string {
	oneSided := c.BaselineMS == 0 || c.MS == 0
	switch {
	case !c.Clear():
		return ""
	case (oneSided || c.unnamed()) && s.explain(c):
		return "One system has symbols here that the other lacks."
	case oneSided && d.nodesDiffer(architecture):
		return "The architectures differ, and some functions exist on only one."
	case oneSided && c.Mode != record.UserMode && d.nodesDiffer(kernel):
		return "The kernels differ, and may name the same work differently."
	}
	return ""
}

func architecture(node record.Node, _ int) string { return node.Architecture }
func kernel(node record.Node, _ int) string       { return node.Kernel }

func (d *Difference) nodesDiffer(fact func(record.Node, int) string) bool {
	return !lo.ElementsMatch(lo.UniqMap(d.base.measured, fact), lo.UniqMap(d.other.measured, fact))
}

// NamedAlike is false if a stack that seems new may only be named differently.
func (d *Difference) NamedAlike() bool {
	return len(d.Unmatched) == 0 && !d.nodesDiffer(architecture) && !d.nodesDiffer(kernel)
}

// Flame draws the workloads' stacks, coloured by their change. It is empty unless they are NamedAlike.
func (d *Difference) Flame() page.Flame {
	const mostBoxes = 500
	if !d.NamedAlike() {
		return page.Flame{}
	}
	measure, tree := d.measure(mostBoxes), d.other.Workloads
	return page.Flame{
		MostBoxes: mostBoxes,
		Legend:    []page.Key{{Name: "Grew", Tone: page.Bad}, {Name: "Shrank", Tone: page.Good}, {Name: "Within sampling error", Tone: page.Muted}},
		Root: tree.drawn(frame{name: "all workloads"}, d.base.Workloads, page.NarrowestFrame*tree.Cores, func(_ frame, own, beside Time) (page.Tone, string) {
			c := measure(Function{}, beside, own)
			return c.Tone(), fmt.Sprintf("%s ms per %s, against %s", page.Number(c.MS), d.Unit, page.Number(c.BaselineMS))
		}),
	}
}

// Tone is Bad for a clear growth, Good for a clear fall, and otherwise Muted.
func (c Change) Tone() page.Tone {
	if !c.Clear() || c.Unmatched != "" {
		return page.Muted
	}
	return lo.Ternary(c.Growth() > 0, page.Bad, page.Good)
}
