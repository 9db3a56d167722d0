// Package cpuprofile adds up a run's saved profile over its nodes, and sets one run's against another's.
package cpuprofile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// tolerance is how far two durations may differ and still be taken for the same.
const tolerance = 0.1

// BusyModes are those in which a node works.
var BusyModes = []record.CPUMode{record.UserMode, record.KernelMode, record.SoftIRQMode}

// Owner is a measured workload or, for the rest of a node's work, a process.
type Owner struct {
	Workload string `json:"workload,omitempty"`
	Process  string `json:"process,omitempty"`
}

// OwnerName tells a process from a workload of the same name.
func (o Owner) OwnerName() string {
	if o.Process != "" {
		return "process " + o.Process
	}
	return o.Workload
}

// Function is where a CPU was when it was sampled.
type Function struct {
	Owner
	Name string         `json:"function,omitempty"`
	Mode record.CPUMode `json:"mode,omitempty"`
}

// unnamed reports whether the function has no symbol, and so stands for all such code in one file.
func (f Function) unnamed() bool {
	return strings.HasPrefix(f.Name, "[") && strings.HasSuffix(f.Name, "]")
}

// Time is CPU time in cores: seconds for each second sampled, so that nodes sampled for different times add up.
type Time struct {
	Cores   float64
	Samples float64
	// variance is that of Cores, taking each count of samples as a Poisson one.
	variance float64
}

func (t Time) plus(other Time) Time {
	return Time{t.Cores + other.Cores, t.Samples + other.Samples, t.variance + other.variance}
}

// Spent is a function's own time, without its callees'.
type Spent struct {
	Function
	Time
}

// Profile is a run's, over all the nodes whose stacks could be read.
type Profile struct {
	Trial record.Trial
	// Unit is what the rates count.
	Unit string
	// Nodes are those whose stacks could be read.
	Nodes []record.NodeProfile
	// Functions leaves out idle time, and has the costliest first.
	Functions Functions
	// Workloads has a branch for each workload, and Rest one for each other process.
	Workloads, Rest, Idle *Tree
	// SoftIRQs has the softirqs of both again, merged, without the stacks that they interrupted.
	SoftIRQs *Tree
	// Gaps say, in sentences, what is missing or blurred.
	Gaps []string
	// Unread are the gaps that are about a pprof file which can't be read.
	Unread []string

	// rps is zero if the time can't be divided among the requests.
	rps      float64
	measured []record.Node
}

// Of returns nil for a run that has no profile. A node's stacks that can't be read are left out, and are among the Gaps.
func Of(run record.Result) *Profile {
	saved := run.Profile
	if saved == nil {
		return nil
	}
	p := &Profile{
		Trial: saved.Trial, Unit: run.Plan.Load.Unit(), measured: run.InLane(saved.Trial.Lane).Nodes.Measured,
		Workloads: new(Tree), Rest: new(Tree), Idle: new(Tree), SoftIRQs: new(Tree),
	}
	own := map[Function]Time{}
	trees := forest{}
	p.Nodes, p.Unread = read(saved, func(node record.NodeProfile, s sample) {
		cores, count, stack := s.seconds/node.Seconds, float64(s.count), s.stack()
		spent := Time{cores, count, cores * cores / count}
		p.plant(trees, s, stack, spent)
		if s.mode != record.IdleMode {
			function := Function{s.owner, stack[len(stack)-1].name, s.mode}
			own[function] = own[function].plus(spent)
		}
	})
	p.Functions = lo.MapToSlice(own, func(f Function, t Time) Spent { return Spent{f, t} })
	slices.SortFunc(p.Functions, func(a, b Spent) int { return cmp.Or(cmp.Compare(b.Cores, a.Cores), byName(a.Function, b.Function)) })

	undivided := p.whyUndivided()
	if undivided == "" {
		p.rps = *p.Trial.AchievedRPS
	}
	p.Gaps = p.gaps(run, undivided, trees.full())
	return p
}

func byName(a, b Function) int {
	return cmp.Or(cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.Process, b.Process), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Mode, b.Mode))
}

// whyUndivided is empty if the sampled time is that of the trial's requests.
func (p *Profile) whyUndivided() string {
	t := p.Trial
	names := lo.Map(p.Nodes, func(node record.NodeProfile, _ int) string { return node.Name })
	missing, extra := lo.Difference(lo.Map(p.measured, func(node record.Node, _ int) string { return node.Name }), names)
	// A passing trial served a steady rate, so any part of its window stands for the whole.
	offWindow := slices.ContainsFunc(p.Nodes, func(node record.NodeProfile) bool {
		excess := node.Seconds/float64(t.DurationS) - 1
		return excess > tolerance || (excess < -tolerance && t.Verdict != record.Pass)
	})
	switch {
	case len(missing) > 0:
		return fmt.Sprintf("only %d of the %d measured nodes can be counted", len(p.measured)-len(missing), len(p.measured))
	case len(names) == 0 || len(extra) > 0 || len(names) != len(p.measured):
		return "the profiled nodes are not the measured ones"
	case t.Verdict != record.Pass && t.Verdict != record.Fail:
		return "the trial was invalid"
	case t.Aborted || t.Lost || t.Broken:
		return "the trial stopped early or lost " + p.Unit + "s"
	case lo.FromPtr(t.AchievedRPS) <= 0:
		return "the achieved rate is unknown"
	case offWindow:
		return "the time that was sampled is not the trial's window"
	}
	return ""
}

// PerRequest is the CPU milliseconds for each request, or nil if the Gaps say why there is no such figure.
func (p *Profile) PerRequest(t Time) *float64 {
	if p.rps == 0 {
		return nil
	}
	return new(1000 * t.Cores / p.rps)
}

// Functions is a list that can be added up.
type Functions []Spent

// Total is the functions' time.
func (fs Functions) Total() Time {
	return lo.Reduce(fs, func(sum Time, f Spent, _ int) Time { return sum.plus(f.Time) }, Time{})
}

// Share is the part of the functions' time that was in a mode, or nil if the mode wasn't measured.
func (p *Profile) Share(fs Functions, mode record.CPUMode) *float64 {
	if !measures(p.Nodes, mode) {
		return nil
	}
	return new(lo.Filter(fs, func(f Spent, _ int) bool { return f.Mode == mode }).Total().Cores / fs.Total().Cores)
}

// measures is false for softirqs where a kernel hides its symbols, since only a stack tells them from other time.
func measures(nodes []record.NodeProfile, mode record.CPUMode) bool {
	return lo.EveryBy(nodes, func(node record.NodeProfile) bool { return lo.HasKey(node.CPUSeconds, mode) })
}

// Unnamed is the part of the functions' time that was in code with no symbol.
func (fs Functions) Unnamed() float64 {
	return lo.Filter(fs, func(f Spent, _ int) bool { return f.unnamed() && f.Name != rareStacks }).Total().Cores / fs.Total().Cores
}

// Workload is one measured workload's part of a profile.
type Workload struct {
	Name string
	Time
	Functions Functions
}

// ByWorkload returns the workloads that were sampled, the costliest first.
func (p *Profile) ByWorkload() []Workload {
	groups := lo.GroupBy(p.Functions, func(f Spent) string { return f.Workload })
	delete(groups, "")
	workloads := lo.MapToSlice(groups, func(name string, fs Functions) Workload { return Workload{name, fs.Total(), fs} })
	slices.SortFunc(workloads, func(a, b Workload) int { return cmp.Or(cmp.Compare(b.Cores, a.Cores), cmp.Compare(a.Name, b.Name)) })
	return workloads
}

// Shares divides the nodes' CPU time among the modes that they all measured. It is nil if any node's modes don't add up to its time.
func Shares(nodes ...record.NodeProfile) map[record.CPUMode]float64 {
	shares, cpus := map[record.CPUMode]float64{}, lo.SumBy(nodes, func(node record.NodeProfile) float64 { return float64(node.CPUs) })
	for _, node := range nodes {
		whole, parts := float64(node.CPUs)*node.Seconds, lo.Values(node.CPUSeconds)
		if node.CPUs <= 0 || whole <= 0 || lo.Min(parts) < 0 || math.Abs(lo.Sum(parts)/whole-1) > 0.02 {
			return nil
		}
		for mode, seconds := range node.CPUSeconds {
			shares[mode] += seconds / node.Seconds / cpus
		}
	}
	return lo.PickBy(shares, func(mode record.CPUMode, _ float64) bool { return measures(nodes, mode) })
}

// Rate describes the trial's load: "194 requests/s".
func (p *Profile) Rate() string { return fmt.Sprintf("%s %ss/s", page.Number(p.Trial.Rate), p.Unit) }

// SharesMachine reports whether a node's CPUs also did work that isn't the node's.
func SharesMachine(node record.NodeProfile) bool { return node.CPUSeconds[record.ElsewhereMode] > 0 }
