package cpuprofile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// muchUnnamed is the share of time without symbols that is worth a warning, in a workload with enoughSamples to tell.
const (
	muchUnnamed   = 0.2
	enoughSamples = 50
)

func (p *Profile) gaps(run record.Result, undivided string, treesFull bool) []string {
	var gaps []string
	add := func(when bool, format string, args ...any) {
		if when {
			gaps = append(gaps, fmt.Sprintf(format, args...))
		}
	}
	reasons := strings.TrimSuffix(strings.Join(p.Trial.Reasons, "; "), ".")
	if reasons != "" {
		reasons = ": " + reasons
	}
	add(p.Trial.Verdict == record.Fail, "The profiled trial failed, so it may show an overloaded system%s.", reasons)
	add(p.Trial.Verdict == record.Invalid, "The profiled trial was invalid, so it may not show the application under its load%s.", reasons)
	add(p.Trial.Number > 0 && !run.HasCurrentProfile(), "The profile is from before trial %d, when the run was resumed. The safe rate may have moved since.", p.Trial.Number)
	gaps = slices.Concat(gaps, firstFew(run.Profile.NotMeasured), p.Unread)
	if len(p.Nodes) == 0 {
		add(len(gaps) == 0, "No node was profiled.")
		return gaps
	}
	add(undivided != "", "There is no CPU time for each %s, as %s.", p.Unit, undivided)
	gaps = append(gaps, firstFew(nodeWarnings(run.Profile.Nodes))...)

	var blurred []string
	for _, w := range p.ByWorkload() {
		if share := w.Functions.Unnamed(); share >= muchUnnamed && w.Samples >= enoughSamples {
			blurred = append(blurred, fmt.Sprintf("%s (%s)", w.Name, page.Percent(share)))
		}
	}
	add(len(blurred) > 0 || p.Functions.Unnamed() >= muchUnnamed,
		"%s of the busy time is in code with no symbols, which is named after its file in [brackets] and may be many functions.%s",
		page.Percent(p.Functions.Unnamed()), lo.Ternary(len(blurred) > 0, " Much of these workloads' time is: "+Series(blurred)+".", ""))
	add(run.Nodes.LoadIsShared() && !run.Plan.Outside, "The load generator ran on a measured node, so the work outside the workloads includes it.")
	add(treesFull, "There are too many different stacks to draw, so the flame graphs lack some. The tables count them all.")
	return gaps
}

// nodeWarnings gives each warning once, with the nodes that have it.
func nodeWarnings(nodes []record.NodeProfile) []string {
	var order []string
	sharing := map[string][]string{}
	for _, node := range nodes {
		warnings := node.Warnings
		if Shares(node) == nil {
			warnings = append(slices.Clip(warnings), "The times of its modes don't add up, and are left out.")
		}
		for _, warning := range warnings {
			order, sharing[warning] = append(order, warning), append(sharing[warning], shortened(node.Name))
		}
	}
	return lo.Map(lo.Uniq(order), func(warning string, _ int) string { return Series(sharing[warning]) + ": " + warning })
}

const few = 5

func firstFew(sentences []string) []string {
	if len(sentences) <= few {
		return sentences
	}
	return append(slices.Clone(sentences[:few]), fmt.Sprintf("There are %d more such remarks.", len(sentences)-few))
}

// Series lists the first few names, and counts the others.
func Series(names []string) string {
	if len(names) > few {
		names = append(slices.Clone(names[:few]), fmt.Sprintf("%d more", len(names)-few))
	}
	return english.WordSeries(names, "and")
}
