package knee

import (
	"fmt"
	"strings"
	"text/tabwriter"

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
	Notes      []string `json:"notes,omitempty"`
}

// Scaling is the sizes, smallest first.
type Scaling []Size

// CompareSizes sets the runs against each other. A size with no run, or no knee, stays in the report without figures.
func CompareSizes(sizes []int, runs []record.Result) Scaling {
	var report Scaling
	var base *Size
	for _, nodes := range sizes {
		size := Size{Nodes: nodes}
		for _, run := range runs {
			if run.Plan.Deployment.Nodes == nodes {
				size.Run, size.Knee, size.Notes = run.Run, run.Knee, run.AllNotes()
			}
		}
		if size.Knee != nil && size.Knee.Bound == record.Exact {
			if base == nil {
				base = &size
			}
			size.SpeedUp = new(size.Knee.RPS / base.Knee.RPS)
			size.Efficiency = new(*size.SpeedUp * float64(base.Nodes) / float64(nodes))
		}
		report = append(report, size)
	}
	return report
}

// Missing lists the sizes that have no knee.
func (r Scaling) Missing() []int {
	var missing []int
	for _, size := range r {
		if size.Knee == nil {
			missing = append(missing, size.Nodes)
		}
	}
	return missing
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
