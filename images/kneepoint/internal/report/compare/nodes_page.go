package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/report/page"
)

var differenceWords = map[knee.Difference]string{knee.Higher: "better", knee.Lower: "worse", knee.WithinNoise: "within noise"}

// Page is the comparison as a document.
func (c NodeComparison) Page() page.Page {
	notes := page.Callout{Title: "Read this first", Tone: page.Warn, Items: slices.Clone(c.Notes)}
	for _, s := range c.Systems {
		for _, note := range s.Notes {
			notes.Items = append(notes.Items, s.Name+": "+note)
		}
	}
	return page.Page{
		Kind: "Comparison", Title: "Node benchmarks against " + c.Baseline, Subtitle: strings.Join(namesOf(c.common.Systems), " · "),
		Lead: []page.Block{notes, gateCallout(c.Gate)},
		Sections: []page.Section{
			{Title: "Scores", Blocks: []page.Block{
				c.ratioBars("Raw", func(f NodeFigure) page.Bar { return page.Bar{Value: f.Ratio, Low: f.Range.Low, High: f.Range.High} }),
				c.ratioBars("For the price", func(f NodeFigure) page.Bar { return page.Bar{Value: f.PerDollarRatio} }),
				c.ratioBars("For each watt", func(f NodeFigure) page.Bar {
					return page.Bar{Value: f.PerWattRatio, Text: estimated(page.Maybe(f.PerWattRatio), f.RatioEstimated), Faint: f.RatioEstimated}
				}),
				c.table(),
			}},
			{Title: "Differences", Folded: true, Blocks: []page.Block{c.common.contrastTable()}},
		},
	}
}

func (c NodeComparison) ratioBars(title string, bar func(NodeFigure) page.Bar) page.Bars {
	tests := lo.Map(c.baseline().Scores, func(f NodeFigure, _ int) string { return f.title })
	return c.common.ratioChart(title, tests, func(system int) []page.Bar {
		return lo.Map(c.Systems[system].Scores, func(f NodeFigure, _ int) page.Bar { return bar(f) })
	})
}

func (c NodeComparison) table() page.Table {
	table := page.Table{
		Columns: page.Columns(3, "Test", "System", "Unit", "Mean", "Min", "Max", "Ratio", "Difference", "Per "+c.Currency+"/h", "Ratio", "Per watt", "Ratio"),
		Caption: "Ratios are against " + c.Baseline + ", and above 1 is better. A mean is over a system's nodes. " +
			"Watts are divided only by watts that cover the same part of a machine.",
	}
	for i := range c.baseline().Scores {
		for _, s := range c.Systems {
			f := s.Scores[i]
			figures := []string{page.Absent, page.Absent, page.Absent}
			if f.Summary != nil {
				figures = []string{page.Number(f.Summary.Mean), page.Number(f.Summary.Min), page.Number(f.Summary.Max)}
			}
			table.Add(slices.Concat([]string{f.title, s.Name, f.Unit}, figures, []string{
				page.Maybe(f.Ratio), cmp.Or(differenceWords[f.Difference], page.Absent), page.Maybe(f.PerDollar), page.Maybe(f.PerDollarRatio),
				estimated(page.Maybe(f.PerWatt), f.Estimated), estimated(page.Maybe(f.PerWattRatio), f.RatioEstimated),
			})...).Remark = f.Remark
		}
	}
	return table
}

// Rows has a row for each system and test.
func (c NodeComparison) Rows() [][]string {
	rows := [][]string{{
		"name", "test", "mode", "unit", "better", "mean", "min", "max", "low", "high", "ratio", "ratio_low", "ratio_high", "difference",
		"per_dollar", "per_dollar_ratio", "per_watt", "per_watt_ratio", "per_watt_estimated", "remark", "forced",
	}}
	for _, s := range c.Systems {
		for _, f := range s.Scores {
			all := lo.FromPtr(f.Summary)
			rows = append(rows, []string{
				escape.Cell(s.Name), escape.Cell(f.Test), escape.Cell(f.Mode), escape.Cell(f.Unit), escape.Cell(f.Better),
				cell(positive(all.Mean)), cell(positive(all.Min)), cell(positive(all.Max)), cell(all.Low), cell(all.High),
				cell(f.Ratio), cell(f.Range.Low), cell(f.Range.High), string(f.Difference), cell(f.PerDollar), cell(f.PerDollarRatio),
				cell(f.PerWatt), cell(f.PerWattRatio), strconv.FormatBool(f.Estimated || f.RatioEstimated), escape.Cell(f.Remark), flag(c.Forced),
			})
		}
	}
	return rows
}
