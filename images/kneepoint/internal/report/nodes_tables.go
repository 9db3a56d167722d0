package report

import (
	"cmp"
	"slices"
	"strconv"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

func scoresText(r nodebench.Result) string {
	rows := [][]string{{"TEST", "MODE", "NODE", "MEAN", "MIN", "MAX", "UNIT", "RELATIVE", "REMARK"}}
	for _, s := range r.Scores {
		figures := []string{"-", "-", "-"}
		if s.Summary != nil {
			figures = []string{fixed(&s.Summary.Mean, 2), fixed(&s.Summary.Min, 2), fixed(&s.Summary.Max, 2)}
		}
		names := []string{s.Test, cmp.Or(s.Mode, "-"), cmp.Or(s.Node, "(all)")}
		rows = append(rows, slices.Concat(names, figures, []string{s.Unit, fixed(r.Relative(s), 2), r.Remark(s)}))
	}
	text := page.Aligned(rows) + "\n" + r.Summary() + "\n"
	if advice := r.HowToGoOn(); advice != "" && r.Status != record.Running {
		text += advice + "\n"
	}
	return text
}

func scoreRows(r nodebench.Result) [][]string {
	rows := [][]string{{
		"test", "mode", "node", "status", "unit", "better", "iterations", "mean", "min", "max", "low", "high",
		"relative", "per_dollar", "watts", "per_watt", "watts_estimated", "remark",
	}}
	for _, s := range r.Scores {
		figures, estimated := make([]string, 5), ""
		if s.Summary != nil {
			figures = []string{cell(&s.Summary.Mean), cell(&s.Summary.Min), cell(&s.Summary.Max), cell(s.Summary.Low), cell(s.Summary.High)}
		}
		if s.Watts != nil && r.Power != nil {
			estimated = strconv.FormatBool(r.ShownMeter().Estimated)
		}
		rows = append(rows, slices.Concat(
			[]string{escape.Cell(s.Test), escape.Cell(s.Mode), escape.Cell(s.Node), escape.Cell(string(s.Status)), escape.Cell(s.Unit), escape.Cell(s.Better)},
			[]string{strconv.Itoa(len(s.Values))}, figures,
			[]string{cell(r.Relative(s)), cell(s.PerDollar), cell(s.Watts), cell(s.PerWatt), estimated, escape.Cell(r.Remark(s))},
		))
	}
	return rows
}
