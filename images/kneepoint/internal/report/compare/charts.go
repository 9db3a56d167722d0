package compare

import (
	"cmp"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// barOf draws a bound faintly, at its limit.
func barOf(r knee.Ratio, system int, isEstimate bool) page.Bar {
	bar := page.Bar{Value: r.Value, Low: r.Range.Low, High: r.Range.High, Tone: page.Category(system), Faint: isEstimate}
	if r.Value != nil {
		bar.Text = estimated(page.Number(*r.Value), isEstimate)
	} else if bar.Value = cmp.Or(r.Range.Low, r.Range.High); bar.Value != nil {
		bar.Text, bar.Faint = ratioText(r), true
	} else {
		bar.Text = "unknown"
	}
	return bar
}

func (c Comparison) kneeBars() page.Bars {
	chart := page.Bars{Title: "Knee", Unit: c.countedTitle() + "/s"}
	for i, s := range c.Systems {
		chart.Groups = append(chart.Groups, page.Group{Label: s.Name, Bars: []page.Bar{barOf(knee.AsRatio(s.Knee), i, false)}})
	}
	return chart
}

// ratioChart has a group for each label in which some system has a ratio. barsOf gives a system's bar for every label.
func (c Comparison) ratioChart(title string, labels []string, barsOf func(system int) []page.Bar) page.Bars {
	chart := page.Bars{Title: title, Unit: "Ratio; higher is better", Rules: []page.Rule{{Name: c.Baseline, At: 1, Tone: page.Ink, Line: page.Dashed}}}
	groups := make([]page.Group, len(labels))
	for i, s := range c.Systems {
		if s.Name == c.Baseline {
			continue
		}
		chart.Legend = append(chart.Legend, page.Key{Name: s.Name, Tone: page.Category(i)})
		for g, bar := range barsOf(i) {
			bar.Tone = page.Category(i)
			groups[g] = page.Group{Label: labels[g], Bars: append(groups[g].Bars, bar)}
		}
	}
	chart.Groups = slices.DeleteFunc(groups, func(g page.Group) bool {
		return !slices.ContainsFunc(g.Bars, func(bar page.Bar) bool { return bar.Value != nil })
	})
	return chart
}

func (c Comparison) ratioBars() page.Bars {
	perWatt := c.countedTitle() + " per watt"
	for _, s := range c.Systems {
		if s.VsBaseline.PerWatt.Value != nil && s.Power.Scope != record.WholeMachine {
			perWatt = c.countedTitle() + " per watt of " + string(s.Power.Scope)
		}
	}
	labels := []string{"Throughput", "p99", perWatt, "Throughput for the price", "p99 for the price"}
	return c.ratioChart("Against the baseline", labels, func(i int) []page.Bar {
		v := c.Systems[i].VsBaseline
		if c.Systems[i].saved != nil && v.Latency.Range.Confidence == nil {
			// One trial's p99 can be several times the next one's, and its bar would dwarf those that were measured well.
			v.Latency, v.LatencyValue = knee.Ratio{}, knee.Ratio{}
		}
		return []page.Bar{
			barOf(v.Throughput, i, false), barOf(v.Latency, i, false), barOf(v.PerWatt, i, v.PerWattEstimated),
			barOf(v.ThroughputValue, i, false), barOf(v.LatencyValue, i, false),
		}
	})
}

func (c Comparison) rackBars() page.Bars {
	chart := page.Bars{Title: "Power to match one rack of " + c.Baseline, Unit: "kW", Wide: true}
	for i, s := range c.Systems {
		chart.Groups = append(chart.Groups, page.Group{Label: s.Name, Bars: []page.Bar{barOf(knee.Ratio{Value: s.Rack.KWToMatch}, i, s.Rack.Estimated)}})
	}
	return chart
}

func (c Comparison) latencyPlot() page.Plot {
	chart := page.Plot{
		Title: "p99 against rate", Wide: true, X: page.Axis{Label: "Offered " + c.counted() + "/s", FromZero: true}, Y: page.Axis{Label: "p99, ms", Log: true},
		Caption: "Every valid trial. Hollow marks are probes. Those above the axis were cut short or lost requests, and have no p99.",
	}
	var limits []float64
	for i, s := range c.Systems {
		if s.saved == nil || s.Knee == nil {
			continue
		}
		series := page.Series{Name: s.Name, Tone: page.Category(i), Mark: page.Mark(i % int(page.Cross))}
		for _, t := range s.saved.Trials {
			point := page.Point{X: float64(t.Rate), Y: page.OffTop, Hollow: t.Phase == record.Probe}
			if believable(t) {
				point.Y = *t.P99MS
			}
			if t.Verdict != record.Invalid {
				series.Points = append(series.Points, point)
			}
		}
		chart.Series = append(chart.Series, series)
		if sla := s.saved.Plan.Load.SLA; sla.Percentile == 99 && !slices.Contains(limits, sla.LatencyMS) {
			limits = append(limits, sla.LatencyMS)
			chart.Horizontal = append(chart.Horizontal, page.Rule{Name: "SLA: " + sla.String(), At: sla.LatencyMS, Tone: page.Bad, Line: page.Dashed})
		}
	}
	return chart
}

func (c Comparison) scalingPlot() page.Plot {
	chart := page.Plot{
		Title: "Knee against nodes", Wide: true, X: page.Axis{Label: "Nodes"}, Y: page.Axis{Label: c.countedTitle() + "/s", FromZero: true},
		Caption: "A dashed line is perfect scaling. Knees that are only bounds are left out.",
	}
	for i, group := range c.Scaling {
		measured := page.Series{Name: group.Name, Tone: page.Category(i), Line: page.Solid}
		perfect := page.Series{Tone: page.Category(i), Line: page.Dashed, Mark: page.NoMark}
		for _, size := range group.Sizes {
			nodes := float64(size.Nodes)
			chart.X.Ticks = append(chart.X.Ticks, page.Tick{Value: nodes, Label: count(size.Nodes)})
			if size.Efficiency != nil {
				measured.Points = append(measured.Points, page.Point{X: nodes, Y: size.Knee.RPS, Low: size.Knee.Low, High: size.Knee.High})
				perfect.Points = append(perfect.Points, page.Point{X: nodes, Y: size.Knee.RPS / *size.Efficiency})
			}
		}
		chart.Series = append(chart.Series, perfect, measured)
	}
	return chart
}
