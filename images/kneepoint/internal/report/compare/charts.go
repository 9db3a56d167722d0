package compare

import (
	"cmp"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// bar draws a bound faintly, at its limit.
func (r Ratio) bar(system int, isEstimate bool) page.Bar {
	bar := page.Bar{Value: r.Value, Low: r.Range.Low, High: r.Range.High, Tone: page.Category(system), Faint: isEstimate}
	if r.Value != nil {
		bar.Text = estimated(page.Number(*r.Value), isEstimate)
	} else if bar.Value = cmp.Or(r.Range.Low, r.Range.High); bar.Value != nil {
		bar.Text, bar.Faint = r.String(), true
	} else {
		bar.Text = "unknown"
	}
	return bar
}

func (c Comparison) kneeBars() page.Bars {
	chart := page.Bars{Title: "Knee", Unit: "Requests/s"}
	for i, s := range c.Systems {
		chart.Groups = append(chart.Groups, page.Group{Label: s.Name, Bars: []page.Bar{asRatio(s.Knee).bar(i, false)}})
	}
	return chart
}

func (c Comparison) ratioBars() page.Bars {
	chart := page.Bars{Title: "Against the baseline", Unit: "Ratio; higher is better", Rules: []page.Rule{{Name: c.Baseline, At: 1, Tone: page.Ink, Line: page.Dashed}}}
	groups := []page.Group{{Label: "Throughput"}, {Label: "p99"}, {Label: "Requests per watt"}, {Label: "Throughput for the price"}, {Label: "p99 for the price"}}
	for i, s := range c.Systems {
		if s.Name == c.Baseline {
			continue
		}
		v := s.VsBaseline
		if s.saved != nil && v.Latency.Range.Confidence == nil {
			// One trial's p99 can be several times the next one's, and its bar would dwarf those that were measured well.
			v.Latency, v.LatencyValue = Ratio{}, Ratio{}
		}
		if v.PerWatt.Value != nil && s.Power.Scope != record.WholeMachine {
			groups[2].Label = "Requests per watt of " + string(s.Power.Scope)
		}
		chart.Legend = append(chart.Legend, page.Key{Name: s.Name, Tone: page.Category(i)})
		for g, bar := range []page.Bar{
			v.Throughput.bar(i, false), v.Latency.bar(i, false), v.PerWatt.bar(i, v.PerWattEstimated), v.ThroughputValue.bar(i, false), v.LatencyValue.bar(i, false),
		} {
			groups[g].Bars = append(groups[g].Bars, bar)
		}
	}
	chart.Groups = slices.DeleteFunc(groups, func(g page.Group) bool {
		return !slices.ContainsFunc(g.Bars, func(bar page.Bar) bool { return bar.Value != nil })
	})
	return chart
}

func (c Comparison) rackBars() page.Bars {
	chart := page.Bars{Title: "Power to match one rack of " + c.Baseline, Unit: "kW", Wide: true}
	for i, s := range c.Systems {
		chart.Groups = append(chart.Groups, page.Group{Label: s.Name, Bars: []page.Bar{Ratio{Value: s.Rack.KWToMatch}.bar(i, s.Rack.Estimated)}})
	}
	return chart
}

func (c Comparison) latencyPlot() page.Plot {
	chart := page.Plot{
		Title: "p99 against rate", Wide: true, X: page.Axis{Label: "Offered requests/s", FromZero: true}, Y: page.Axis{Label: "p99, ms", Log: true},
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
		Title: "Knee against nodes", Wide: true, X: page.Axis{Label: "Nodes"}, Y: page.Axis{Label: "Requests/s", FromZero: true},
		Caption: "A dashed line is perfect scaling. Knees that are only bounds are left out.",
	}
	for i, group := range c.Scaling {
		measured := page.Series{Name: group.Name, Tone: page.Category(i), Line: page.Solid}
		perfect := page.Series{Tone: page.Category(i), Line: page.Dashed, Mark: page.NoMark}
		for _, size := range group.Sizes {
			nodes := float64(size.Nodes)
			chart.X.Ticks = append(chart.X.Ticks, page.Tick{At: nodes, Label: count(size.Nodes)})
			if size.Efficiency != nil {
				measured.Points = append(measured.Points, page.Point{X: nodes, Y: size.Knee.RPS, Low: size.Knee.Low, High: size.Knee.High})
				perfect.Points = append(perfect.Points, page.Point{X: nodes, Y: size.Knee.RPS / *size.Efficiency})
			}
		}
		chart.Series = append(chart.Series, perfect, measured)
	}
	return chart
}
