package compare

import (
	"cmp"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/report/page"
)

var differenceWords = map[Difference]string{Higher: "better", Lower: "worse", WithinNoise: "within noise"}

// Render returns the comparison in one format.
func (c NodeComparison) Render(format Format) ([]byte, error) { return render(c, format) }

// Page is the comparison as a document.
func (c NodeComparison) Page() page.Page {
	notes := page.Callout{Title: "Read this first", Tone: page.Warn, Items: slices.Clone(c.Notes)}
	for _, s := range c.Systems {
		for _, note := range s.Notes {
			notes.Items = append(notes.Items, s.Name+": "+note)
		}
	}
	var lead []page.Block
	if len(notes.Items) > 0 {
		lead = append(lead, notes)
	}
	if c.Gate != nil {
		lead = append(lead, c.Gate.callout())
	}
	return page.Page{
		Kind: "Comparison", Title: "Node benchmarks against " + c.Baseline, Subtitle: strings.Join(namesOf(c.common.Systems), " · "), Lead: lead,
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

// ratioBars leaves out the tests for which no system has the ratio.
func (c NodeComparison) ratioBars(title string, barOf func(NodeFigure) page.Bar) page.Bars {
	chart := page.Bars{Title: title, Unit: "Ratio; higher is better", Rules: []page.Rule{{Name: c.Baseline, At: 1, Tone: page.Ink, Line: page.Dashed}}}
	chart.Groups = make([]page.Group, len(c.baseline().Scores))
	for i, s := range c.Systems {
		if s.Name == c.Baseline {
			continue
		}
		chart.Legend = append(chart.Legend, page.Key{Name: s.Name, Tone: page.Category(i)})
		for g, f := range s.Scores {
			bar := barOf(f)
			bar.Tone = page.Category(i)
			chart.Groups[g] = page.Group{Label: f.title, Bars: append(chart.Groups[g].Bars, bar)}
		}
	}
	chart.Groups = slices.DeleteFunc(chart.Groups, func(g page.Group) bool {
		return !slices.ContainsFunc(g.Bars, func(bar page.Bar) bool { return bar.Value != nil })
	})
	return chart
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
