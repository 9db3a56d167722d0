package report

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/cpuprofile"
	"kneepoint/images/kneepoint/internal/report/page"
)

// These bound the page, however large the run.
const (
	mostProfiledNodes     = 20
	mostFunctions         = 15
	mostProfiledWorkloads = 60
	boxesInOneFlame       = 600
	boxesInAllWorkloads   = 7200
)

func flameGraphs(run record.Result) []page.Block {
	p := cpuprofile.Of(run)
	if p == nil {
		return nil
	}
	workloads := p.ByWorkload()
	blocks := []page.Block{
		page.Text(profiledTrial(p)),
		page.Callout{Title: "What the profile lacks", Tone: page.Warn, Items: p.Gaps},
		modeTable(run.Profile.Nodes),
		functionTable(p),
		workloadTable(p, workloads),
	}
	return append(blocks, flames(p, lo.Slice(workloads, 0, mostProfiledWorkloads))...)
}

func profiledTrial(p *cpuprofile.Profile) string {
	verdict := map[record.Verdict]string{record.Pass: "passed", record.Fail: "failed", record.Invalid: "was invalid"}[p.Trial.Verdict]
	if verdict == "" {
		return ""
	}
	text := fmt.Sprintf("After the search, one more trial ran at %s for the profile, and %s. The knee doesn't rest on it.", p.Rate(), verdict)
	if each := p.PerRequest(p.Functions.Total()); each != nil {
		text += fmt.Sprintf(" The measured nodes spent %s ms of CPU on each %s, of which %s ms was in the workloads.",
			page.Number(*each), p.Unit, page.Maybe(p.PerRequest(p.Workloads.Time)))
	}
	return text
}

// profileSentence is the profile in one line, for a terminal.
func profileSentence(run record.Result) string {
	p := cpuprofile.Of(run)
	switch {
	case p == nil:
		return ""
	case len(p.Functions) == 0:
		return "there are no stacks. " + lo.FirstOrEmpty(p.Gaps)
	}
	all, top := p.Functions, p.Functions[0]
	shares := lo.FilterMap(cpuprofile.BusyModes, func(mode record.CPUMode, _ int) (string, bool) {
		share := p.Share(all, mode)
		return page.MaybePercent(share) + " " + string(mode), share != nil
	})
	text := fmt.Sprintf("at %s (%s), busy time was %s; the top function is %s in %s, with %s.",
		p.Rate(), p.Trial.Verdict, cpuprofile.Series(shares), top.Name, top.OwnerName(), page.Percent(top.Cores/all.Total().Cores))
	if len(p.Gaps) > 0 {
		text += " " + lo.FirstOr(p.Unread, "The report says what the profile lacks.")
	}
	return text
}

func modeTable(nodes []record.NodeProfile) page.Table {
	table := page.Table{
		Title:   "Each node's CPU time",
		Columns: page.Columns(1, "Node", "User", "Kernel", "Softirq", "Idle", "Elsewhere", "CPUs", "Seconds sampled"),
		Caption: "Softirq is the kernel's deferred work, mostly for the network.",
	}
	add := func(name string, shares map[record.CPUMode]float64, cpus, seconds string) {
		cells := []string{name}
		for _, mode := range slices.Concat(cpuprofile.BusyModes, []record.CPUMode{record.IdleMode, record.ElsewhereMode}) {
			cells = append(cells, lo.Ternary(lo.HasKey(shares, mode), page.Percent(shares[mode]), page.Absent))
		}
		table.Add(append(cells, cpus, seconds)...)
	}
	for _, node := range lo.Slice(nodes, 0, mostProfiledNodes) {
		add(node.Name, cpuprofile.Shares(node), page.Number(node.CPUs), page.Number(node.Seconds))
	}
	if slices.ContainsFunc(nodes, cpuprofile.SharesMachine) {
		// Such nodes have the same CPUs, so their sum would count each several times.
		table.Caption += " Elsewhere is the other work of a machine that the node shares."
	} else if len(nodes) > 1 {
		add(fmt.Sprintf("All %d", len(nodes)), cpuprofile.Shares(nodes...), page.Number(lo.SumBy(nodes, func(n record.NodeProfile) int { return n.CPUs })), page.Absent)
	}
	table.Caption += notShown(len(nodes)-mostProfiledNodes, "node")
	return table.WithoutAbsentColumns()
}

func functionTable(p *cpuprofile.Profile) page.Table {
	table := page.Table{
		Title:   "Top functions",
		Columns: page.Columns(3, "Function", "Workload", "Mode", "Of busy time", "CPU ms per "+p.Unit, "Samples"),
		Caption: "A function's own time leaves out the functions that it calls, and is counted apart in each mode. " +
			"Busy time is user, kernel and softirq time. A softirq counts toward whichever process it interrupted.",
	}
	busy := p.Functions.Total().Cores
	for _, f := range lo.Slice(p.Functions, 0, mostFunctions) {
		table.Add(f.Name, f.OwnerName(), string(f.Mode), page.Percent(f.Cores/busy), page.Maybe(p.PerRequest(f.Time)), page.Number(f.Samples))
	}
	return table.WithoutAbsentColumns()
}

func workloadTable(p *cpuprofile.Profile, workloads []cpuprofile.Workload) page.Table {
	table := page.Table{
		Title:   "Each workload",
		Columns: page.Columns(2, "Workload", "Top function", "Its share", "Of busy time", "CPU ms per "+p.Unit, "User", "Kernel", "Softirq", "Samples"),
		Caption: "A figure that rests on 100 samples is good to about a fifth of itself." + notShown(len(workloads)-mostProfiledWorkloads, "workload"),
	}
	busy := p.Functions.Total().Cores
	for _, w := range lo.Slice(workloads, 0, mostProfiledWorkloads) {
		top := w.Functions[0]
		cells := []string{w.Name, top.Name, page.Percent(top.Cores / w.Cores), page.Percent(w.Cores / busy), page.Maybe(p.PerRequest(w.Time))}
		for _, mode := range cpuprofile.BusyModes {
			cells = append(cells, page.MaybePercent(p.Share(w.Functions, mode)))
		}
		table.Add(append(cells, page.Number(w.Samples))...)
	}
	return table.WithoutAbsentColumns()
}

func notShown(count int, thing string) string {
	return lo.Ternary(count > 0, fmt.Sprintf(" Not shown: %s.", page.Count(count, "more "+thing)), "")
}

func flames(p *cpuprofile.Profile, workloads []cpuprofile.Workload) []page.Block {
	all := p.Flame("all workloads", p.Workloads, boxesInOneFlame)
	all.Title = "All workloads"
	all.Caption = "Each box stands on its caller, and is as wide as its CPU time. Point at a box for its figures. " +
		"The narrowest boxes are left out, so open a workload below to see it at full width."
	blocks := []page.Block{all}
	folded := func(title, root string, tree *cpuprofile.Tree, boxes int) {
		flame := p.Flame(root, tree, boxes)
		flame.Title, flame.Folded = title, true
		blocks = append(blocks, flame)
	}
	busy := p.Functions.Total().Cores
	for _, w := range workloads {
		title := fmt.Sprintf("%s: %s of busy time, led by %s", w.Name, page.Percent(w.Cores/busy), w.Functions[0].Name)
		folded(title, w.Name, p.Workloads.Branch(w.Name), min(boxesInOneFlame, boxesInAllWorkloads/len(workloads)))
	}
	folded(fmt.Sprintf("The rest of the nodes' work, by process: %s of busy time", page.Percent(p.Rest.Cores/busy)), "other processes", p.Rest, boxesInOneFlame)
	folded(fmt.Sprintf("Softirqs, merged from all the graphs above: %s of busy time", page.Percent(p.SoftIRQs.Cores/busy)), "softirqs", p.SoftIRQs, boxesInOneFlame)
	folded("Idle CPUs, where they were sampled", "idle", p.Idle, boxesInOneFlame)
	return blocks
}
