package report

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

const timelineKey = "In a stall, served drops and then overshoots as the queue clears. With a growing backlog, served stays under the offered " +
	"rate and latency climbs to the end. After a slow start, latency falls."

// timelines draws the landmark trials, and the failures at or below the passing one, which only a timeline explains.
func timelines(run record.Result) (blocks []page.Block) {
	const mostOddFailures = 2
	hasTimeline := func(t record.Trial) bool { return t.Timeline != nil && t.Timeline.StepS > 0 && t.Timeline.Steps() > 0 }
	marks := landmarksAmong(run, hasTimeline)
	passing, _, _ := lo.FindLastIndexOf(marks, func(m landmark) bool { return m.Verdict == record.Pass })
	odd := byRate(record.Where(withVerdict(run, record.Fail), func(t record.Trial) bool { return hasTimeline(t) && t.Rate <= passing.Rate }))
	for _, t := range odd[:min(len(odd), mostOddFailures)] {
		marks = append(marks, landmark{t, "Failing at a rate that can pass", page.Bad})
	}
	for _, m := range marks {
		blocks = append(blocks, page.Heading(m.String()), page.Note(describeTimeline(run, m.Trial)), rateByTime(run, m.Trial), latencyByTime(run, m.Trial))
	}
	if len(blocks) == 0 {
		return nil
	}
	return slices.Insert(blocks, 0, page.Block(page.Note(timelineKey+" result.json has every trial's timeline.")))
}

// describeTimeline gives the charts' extremes in words, as Markdown has no charts.
func describeTimeline(run record.Result, t record.Trial) string {
	line, steps := t.Timeline, t.Timeline.Steps()
	perSecond := func(count int64) string { return page.Number(float64(count) / float64(line.StepS)) }
	text := fmt.Sprintf("From %s to %s %ss a second were served", perSecond(slices.Min(line.Served[:steps])), perSecond(slices.Max(line.Served[:steps])), run.Plan.Load.Unit())
	if means := lo.FromSlicePtr(lo.Compact(line.MeanMS)); len(means) > 0 {
		text += fmt.Sprintf(". The mean latency began at %s ms, ended at %s ms, and was at most %s ms",
			page.Number(means[0]), page.Number(means[len(means)-1]), page.Number(slices.Max(means)))
	}
	return text + "."
}

// byTime puts each step's figure at the middle of the step. A step without one has no point.
func byTime(series page.Series, line *record.Timeline, steps int, figure func(step int) *float64) page.Series {
	for step := range steps {
		if value := figure(step); value != nil {
			series.Points = append(series.Points, page.Point{X: (float64(step) + 0.5) * float64(line.StepS), Y: *value})
		}
	}
	if len(series.Points) > 1 {
		series.Mark = page.NoMark
	}
	return series
}

var timeAxis = page.Axis{Label: "Seconds into the trial"}

func rateByTime(run record.Result, t record.Trial) page.Plot {
	line := t.Timeline
	rate := func(name string, tone page.Tone, counts []int64) page.Series {
		return byTime(page.Series{Name: name, Tone: tone, Line: page.Solid}, line, line.Steps(), func(step int) *float64 {
			return new(float64(counts[step]) / float64(line.StepS))
		})
	}
	chart := page.Plot{
		Title: "Sent and served", X: timeAxis, Y: page.Axis{Label: counted(run) + " a second", FromZero: true},
		Series:     []page.Series{rate("Sent", page.Muted, line.Sent), rate("Served", page.Good, line.Served)},
		Horizontal: []page.Rule{{Name: "Offered", At: float64(t.Rate), Tone: page.Ink, Line: page.Dashed}},
	}
	if lo.Sum(line.Failed) > 0 {
		chart.Series = append(chart.Series, rate("Failed", page.Bad, line.Failed))
	}
	return chart
}

func latencyByTime(run record.Result, t record.Trial) page.Plot {
	latency := func(name string, tone page.Tone, values []*float64) page.Series {
		return byTime(page.Series{Name: name, Tone: tone, Line: page.Solid}, t.Timeline, len(values), func(step int) *float64 {
			return lo.Ternary(lo.FromPtr(values[step]) > 0, values[step], nil)
		})
	}
	chart := page.Plot{
		Title: "Latency of the replies", X: timeAxis, Y: page.Axis{Label: "Latency (ms, log scale)", Log: true},
		Series:     []page.Series{latency("Slowest", page.Warn, t.Timeline.MaxMS), latency("Mean", page.Plain, t.Timeline.MeanMS)},
		Horizontal: []page.Rule{{Name: "SLA", At: run.Plan.Load.SLA.LatencyMS, Tone: page.Ink, Line: page.Dashed}},
	}
	if t.Timeline.MaxMS == nil {
		chart.Caption = "From the sending, so without any wait for one of wrk2's connections."
	}
	return chart
}
