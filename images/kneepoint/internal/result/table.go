package result

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"kneepoint/images/kneepoint/internal/escape"
	"kneepoint/images/kneepoint/internal/score"
	"kneepoint/images/kneepoint/internal/trial"
)

// Table returns the trials as aligned text, with the knee and the notes beneath.
func (r Result) Table() string {
	if r.IsNodeBenchmarks() {
		return r.scoresTable()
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
	if diagnosis := r.Diagnose(); diagnosis != nil {
		text.WriteString("Diagnosis: " + escape.Line(diagnosis.Sentence) + "\n")
	}
	for _, note := range r.AllNotes() {
		text.WriteString("Note: " + escape.Line(note) + "\n")
	}
	return text.String()
}

// Summary is the run's answer in one line.
func (r Result) Summary() string {
	if r.IsNodeBenchmarks() {
		return r.scoresSummary()
	}
	if r.Knee == nil {
		return fmt.Sprintf("No knee: the run is %s, with %d trial(s) saved", r.Status, len(r.Trials))
	}
	summary := fmt.Sprintf("Knee at %s: %s", r.Plan.Load.SLA, r.Knee)
	if r.Knee.SafeRPS != nil {
		summary += fmt.Sprintf(", at which half of the trials pass; the safe rate is %s", strconv.FormatFloat(*r.Knee.SafeRPS, 'f', -1, 64))
	}
	if r.Unconfirmed != "" {
		summary += "; from the saved trials, not confirmed by PromQL"
	}
	return summary
}

func figure(value *float64) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f", *value)
}

func missedShare(t Trial) string {
	if t.Due == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", 100*float64(t.Missed())/float64(t.Due))
}

func remark(t Trial) string {
	text := string(t.Verdict)
	if t.Aborted {
		text += ", ended early"
	}
	if t.Verdict == trial.Invalid {
		text += ": " + strings.Join(t.Reasons, "; ")
	}
	if len(t.Restarts) > 0 && len(t.Disruptions) == 0 {
		text += "; restarted: " + strings.Join(t.Restarts, ", ")
	}
	return text
}

func (r Result) scoresSummary() string {
	counts := fmt.Sprintf("%d scores of %d node(s) measured, %d failed, %d skipped",
		r.CountScores(score.Measured), len(r.Nodes.Measured), r.CountScores(score.Failed), r.CountScores(score.Skipped))
	switch {
	case r.Status != Complete:
		return fmt.Sprintf("The run is %s: %s", r.Status, counts)
	case len(r.Slow) > 0:
		return counts + "; slower than their twins: " + strings.Join(r.SlowNodes(), ", ")
	}
	return counts
}

func (r Result) scoresTable() string {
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
