package knee

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// Size is the outcome on one number of nodes.
type Size struct {
	Nodes int          `json:"nodes"`
	Run   string       `json:"run,omitempty"`
	Knee  *record.Knee `json:"knee"`
	// SpeedUp and Efficiency are against the smallest size with an exact knee. A knee that is only a bound has neither.
	SpeedUp    *float64 `json:"speed_up"`
	Efficiency *float64 `json:"efficiency"`
	// SpeedUpRange is the doubt about the speed-up. The scale-out template's output leaves it out.
	SpeedUpRange *Range   `json:"speed_up_range,omitempty"`
	Notes        []string `json:"notes,omitempty"`
}

// Scaling is the sizes, smallest first.
type Scaling []Size

// Scale sorts the sizes, and sets each against the smallest that has an exact knee.
func Scale(sizes []Size) Scaling {
	scaling := slices.SortedStableFunc(slices.Values(sizes), func(a, b Size) int { return a.Nodes - b.Nodes })
	first := slices.IndexFunc(scaling, func(size Size) bool { return size.Knee != nil && size.Knee.Bound == record.Exact })
	for i := range scaling {
		size, speedUp := &scaling[i], Ratio{}
		if i == first {
			speedUp.Value = new(1.0)
		} else if first >= 0 {
			speedUp = RatioOf(size.Knee, scaling[first].Knee)
		}
		if size.SpeedUp, size.SpeedUpRange = speedUp.Value, &speedUp.Range; size.SpeedUp != nil {
			size.Efficiency = new(*size.SpeedUp * float64(scaling[first].Nodes) / float64(size.Nodes))
		}
	}
	return scaling
}

// CompareSizes scales a scale-out's runs. A size with no run, or no knee, stays in the report without figures.
func CompareSizes(nodeCounts []int, runs []record.Result) Scaling {
	sizes := make([]Size, len(nodeCounts))
	for i, nodes := range nodeCounts {
		sizes[i].Nodes = nodes
		for _, run := range runs {
			if run.Plan.Deployment.Nodes == nodes {
				sizes[i] = Size{Nodes: nodes, Run: run.Run, Knee: run.Knee, Notes: run.AllNotes()}
			}
		}
	}
	scaling := Scale(sizes)
	for i := range scaling {
		scaling[i].SpeedUpRange = nil
	}
	return scaling
}

// Missing lists the sizes that have no knee.
func (r Scaling) Missing() []int {
	return lo.FilterMap(r, func(size Size, _ int) (int, bool) { return size.Nodes, size.Knee == nil })
}

// Table returns the report as aligned text, with each run's notes beneath.
func (r Scaling) Table() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "NODES\tSPEED-UP\tEFFICIENCY\tKNEE")
	var notes []string
	nodesByNote := map[string][]int{}
	for _, size := range r {
		ratios := "-\t-"
		if size.SpeedUp != nil {
			ratios = fmt.Sprintf("%.2f\t%.0f%%", *size.SpeedUp, 100**size.Efficiency)
		}
		_, _ = fmt.Fprintf(table, "%d\t%s\t%s\n", size.Nodes, ratios, size.answer())
		for _, note := range size.Notes {
			if nodesByNote[note] = append(nodesByNote[note], size.Nodes); len(nodesByNote[note]) == 1 {
				notes = append(notes, note)
			}
		}
	}
	_ = table.Flush()
	for _, note := range notes {
		_, _ = fmt.Fprintf(&text, "Note for nodes=%v: %s\n", nodesByNote[note], note)
	}
	return text.String()
}

// Summary is the report in one line.
func (r Scaling) Summary() string {
	var parts []string
	for _, size := range r {
		parts = append(parts, fmt.Sprintf("%d node(s): %s", size.Nodes, size.answer()))
	}
	return strings.Join(parts, "; ")
}

func (s Size) answer() string {
	if s.Knee == nil {
		return "no knee, as the run failed"
	}
	return s.Knee.String()
}
