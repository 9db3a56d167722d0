package report

import (
	"fmt"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
)

func offeredAxis(run record.Result) string { return "Offered rate (" + run.Plan.Load.Unit() + "s/s)" }

// latencyChart draws every trial. Percentiles hold replies only, so a failure that lost requests can show a good one:
// such a trial is never drawn under the SLA's line.
func latencyChart(run record.Result) page.Plot {
	name, limit := percentile(run), run.Plan.Load.SLA.LatencyMS
	passed, failed := page.Series{Name: "Passed"}, page.Series{Name: "Failed", Tone: page.Bad, Mark: page.Square}
	partial := page.Series{Name: "Failed, with requests lost or stopped early: " + name + " of the replies only", Tone: page.Bad, Mark: page.Triangle}
	unknown := page.Series{Name: "Failed, with no true " + name + " (top lane)", Tone: page.Bad, Mark: page.Cross}
	invalid := page.Series{Name: "Invalid (bottom lane)", Tone: page.Muted, Mark: page.Cross}
	for _, t := range run.Trials {
		switch latency := t.SLAPercentileMS; {
		case t.Verdict == record.Pass:
			addTrial(&passed, t, latency)
		case t.Verdict != record.Fail:
			addTrial(&invalid, t, &page.OffBottom)
		case flattering(run, t):
			addTrial(&unknown, t, &page.OffTop)
		case t.Lost || t.Aborted:
			addTrial(&partial, t, latency)
		default:
			addTrial(&failed, t, latency)
		}
	}
	chart := page.Plot{
		Title: name + " against rate", Wide: true,
		X: page.Axis{Label: offeredAxis(run)}, Y: page.Axis{Label: name + " (ms, log scale)", Log: true},
		Series:     []page.Series{aggregates(run), passed, failed, partial, unknown, invalid},
		Horizontal: []page.Rule{{Name: "SLA, " + page.Number(limit) + " ms", At: limit, Tone: page.Ink, Line: page.Dashed}},
		Caption:    "One mark is one trial." + probeRemark(run),
	}
	chart.Vertical, chart.Bands = kneeMarks(run.Knee)
	return chart
}

// flattering reports whether a trial failed although its replies' percentile, if it has one, is inside the SLA.
func flattering(run record.Result, t record.Trial) bool {
	return t.Verdict == record.Fail && !failedByOwnSLA(t) && (t.SLAPercentileMS == nil || *t.SLAPercentileMS <= run.Plan.Load.SLA.LatencyMS)
}

// failedByOwnSLA reports whether a trial would have passed but for a request type with an SLA of its own.
func failedByOwnSLA(t record.Trial) bool {
	return t.Verdict == record.Fail && t.Missed() <= t.Allowed && !t.Lost && len(t.OverOwnSLA(0)) > 0
}

func addTrial(series *page.Series, t record.Trial, y *float64) {
	if y != nil {
		series.Points = append(series.Points, page.Point{X: float64(t.Rate), Y: *y, Hollow: t.Phase == record.Probe})
	}
}

func probeRemark(run record.Result) string {
	if slices.ContainsFunc(run.Trials, func(t record.Trial) bool { return t.Phase == record.Probe }) {
		return " Hollow marks are short probes."
	}
	return ""
}

// aggregates is the line by which a sweep judges its rates.
func aggregates(run record.Result) page.Series {
	config := run.Plan.Search.WithDefaults()
	line := page.Series{Name: "Geometric mean of a rate's repeats", Tone: page.Muted, Mark: page.NoMark, Line: page.Solid}
	if config.Strategy != spec.Sweep || config.Repeats < 2 {
		return line
	}
	if config.Aggregate == spec.Worst {
		line.Name = "Worst of a rate's repeats"
	}
	for _, point := range knee.Points(config, knee.Observations(run.Trials)) {
		if point.Lost > 0 {
			// Joining the rates on either side would hide this one's failure.
			break
		}
		if point.LatencyMS != nil {
			line.Points = append(line.Points, page.Point{X: float64(point.Rate), Y: *point.LatencyMS})
		}
	}
	if len(line.Points) < 2 {
		line.Points = nil
	}
	return line
}

func kneeMarks(k *record.Knee) ([]page.Rule, []page.Band) {
	// A bound is not the knee, and a line would make it look like one.
	if k == nil || k.Bound != record.Exact {
		return nil, nil
	}
	rules := []page.Rule{{Name: fmt.Sprintf("Knee, %s/s", page.Number(k.RPS)), At: k.RPS, Tone: page.Good}}
	if k.Low == nil || k.High == nil {
		return rules, nil
	}
	band := page.Band{Name: "Up to the next rate, which failed", From: *k.Low, To: *k.High, Tone: page.Muted}
	if k.Confidence != nil {
		band.Name, band.Tone = page.Percent(*k.Confidence)+" interval", page.Good
	}
	return rules, []page.Band{band}
}
