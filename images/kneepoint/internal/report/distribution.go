package report

import (
	"math"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

func distribution(run record.Result) []page.Block {
	marks := landmarksAmong(run, func(record.Trial) bool { return true })
	table := page.Table{
		Title:   "Latency of replies, in ms",
		Columns: page.Columns(1, "Load", "p50", "p90", "p99", "p99.9", "Max", "Mean", "Deviation"),
	}
	for _, m := range marks {
		row := table.Add(m.String(), page.Maybe(m.P50MS), page.Maybe(m.P90MS), page.Maybe(m.P99MS), page.Maybe(m.P999MS),
			page.Maybe(m.MaxMS), page.Maybe(m.MeanMS), page.Maybe(m.StdDevMS))
		if m.Lost {
			row.Remark = page.Percent(float64(m.Failed+m.Unanswered)/float64(m.Due)) + " of its requests failed or got no reply, so these figures flatter it."
		}
	}
	return []page.Block{throughputChart(run), percentileChart(run, marks), table}
}

func throughputChart(run record.Result) page.Plot {
	series := byVerdict(run, func(t record.Trial) *float64 { return t.AchievedRPS })
	invalid := page.Series{Name: "Invalid", Tone: page.Muted, Mark: page.Cross}
	for _, t := range withVerdict(run, record.Invalid) {
		addTrial(&invalid, t, t.AchievedRPS)
	}
	keptUp := page.Series{Name: "Achieved = offered", Tone: page.Muted, Mark: page.NoMark, Line: page.Dashed}
	if drawn := byRate(record.Where(run.Trials, func(t record.Trial) bool { return t.AchievedRPS != nil })); len(drawn) > 0 {
		lowest, highest := float64(drawn[0].Rate), float64(drawn[len(drawn)-1].Rate)
		if lowest == highest {
			lowest = 0
		}
		keptUp.Points = []page.Point{{X: lowest, Y: lowest}, {X: highest, Y: highest}}
	}
	return page.Plot{
		Title: "Offered against achieved rate",
		X:     page.Axis{Label: offeredAxis(run)}, Y: page.Axis{Label: "Achieved rate (replies/s)"},
		Series:  append(append([]page.Series{keptUp}, series...), invalid),
		Caption: "Replies of any status count." + probeRemark(run),
	}
}

// byVerdict returns the valid trials' figures against their rates.
func byVerdict(run record.Result, figure func(record.Trial) *float64) []page.Series {
	passed, failed := page.Series{Name: "Passed"}, page.Series{Name: "Failed", Tone: page.Bad, Mark: page.Square}
	partial := page.Series{Name: "Failed, stopped early (partial)", Tone: page.Bad, Mark: page.Triangle}
	for _, t := range run.Trials {
		switch {
		case t.Verdict == record.Pass:
			addTrial(&passed, t, figure(t))
		case t.Verdict == record.Fail && t.Aborted:
			addTrial(&partial, t, figure(t))
		case t.Verdict == record.Fail:
			addTrial(&failed, t, figure(t))
		}
	}
	return []page.Series{passed, failed, partial}
}

// percentileChart spreads out the tail as HdrHistogram's plots do: X is one over the share of slower replies.
func percentileChart(run record.Result, marks []landmark) page.Plot {
	sla := run.Plan.Load.SLA
	chart := page.Plot{
		Title: "Latency distribution",
		X: page.Axis{Label: "Percentile of replies", Log: true, Ticks: []page.Tick{
			{Value: 2, Label: "50"}, {Value: 10, Label: "90"}, {Value: 1e2, Label: "99"}, {Value: 1e3, Label: "99.9"}, {Value: 1e4, Label: "99.99"}, {Value: 1e5, Label: "99.999"},
		}},
		Y:          page.Axis{Label: "Latency (ms, log scale)", Log: true},
		Horizontal: []page.Rule{{Name: "SLA, at " + percentile(run), At: sla.LatencyMS, Tone: page.Ink, Line: page.Dashed}},
	}
	for _, m := range marks {
		curve := page.Series{Name: m.String(), Tone: m.tone, Mark: page.NoMark, Line: page.Solid, Points: percentiles(m.Histogram)}
		if m.Lost {
			curve.Name, curve.Line = curve.Name+", without its lost requests", page.Dashed
		}
		chart.Series = append(chart.Series, curve)
	}
	return chart
}

// percentiles runs as far into the tail as there are replies. A damaged histogram has none.
func percentiles(encoded string) (points []page.Point) {
	const stepsPerNine, mostNines = 6, 5
	histogram, err := knee.DecodeHistogram(encoded)
	if err != nil {
		return nil
	}
	for step := 1; step <= stepsPerNine*mostNines; step++ {
		oneIn := math.Pow(10, float64(step)/stepsPerNine)
		if oneIn > float64(histogram.Count()) {
			break
		}
		points = append(points, page.Point{X: oneIn, Y: *histogram.PercentileMS(100 - 100/oneIn)})
	}
	return points
}
