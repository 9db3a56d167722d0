package report

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
)

// Table returns the trials as aligned text, with the knee and the notes beneath.
func Table(r record.Result) string {
	if r.IsNodeBenchmarks() {
		return scoresTable(r)
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "TRIAL\tPHASE\tRATE\tACHIEVED\tP50 MS\tP%g MS\tMISSED\tVERDICT\n", r.Plan.Load.SLA.Percentile)
	for _, t := range r.Trials {
		_, _ = fmt.Fprintf(table, "%d\t%s\t%d\t%s\t%s\t%s\t%s\t%s\n", t.Number, escape.Line(string(t.Phase)), t.Rate,
			figure(t.AchievedRPS), figure(t.P50MS), figure(t.SLAPercentileMS), missedShare(t), escape.Line(remark(t)))
	}
	_ = table.Flush()

	text.WriteString("\n" + r.Summary() + "\n")
	if r.Interruption != "" {
		text.WriteString("Partial: " + escape.Line(r.Interruption) + "\n")
	}
	if diagnosis := diagnosis.Of(r); diagnosis != nil {
		text.WriteString("Diagnosis: " + escape.Line(diagnosis.Sentence) + "\n")
	}
	for _, note := range r.AllNotes() {
		text.WriteString("Note: " + escape.Line(note) + "\n")
	}
	return text.String()
}

func figure(value *float64) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f", *value)
}

func missedShare(t record.Trial) string {
	if t.Due == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", 100*float64(t.Missed())/float64(t.Due))
}

func remark(t record.Trial) string {
	text := string(t.Verdict)
	if t.Aborted {
		text += ", ended early"
	}
	if t.Verdict == record.Invalid {
		text += ": " + strings.Join(t.Reasons, "; ")
	}
	if len(t.Restarts) > 0 && len(t.Disruptions) == 0 {
		text += "; restarted: " + strings.Join(t.Restarts, ", ")
	}
	return text
}

func scoresTable(r record.Result) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "TEST\tMODE\tNODE\tMEAN\tMIN\tMAX\tUNIT\tRELATIVE\tREMARK")
	for _, s := range r.Scores {
		figures, relative := "-\t-\t-", "-"
		if s.Summary != nil {
			figures = fmt.Sprintf("%.2f\t%.2f\t%.2f", s.Summary.Mean, s.Summary.Min, s.Summary.Max)
		}
		if ratio := r.Relative(s); ratio != nil {
			relative = fmt.Sprintf("%.2f", *ratio)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			s.Test, cmp.Or(s.Mode, "-"), cmp.Or(s.Node, "(all)"), figures, s.Unit, relative, escape.Line(r.Remark(s)))
	}
	_ = table.Flush()
	text.WriteString("\n" + r.Summary() + "\n")
	for _, note := range r.Notes {
		text.WriteString("Note: " + escape.Line(note) + "\n")
	}
	return text.String()
}
