package report

import (
	"cmp"
	"fmt"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

func trialTable(run record.Result) []page.Block {
	if len(run.Trials) == 0 {
		return []page.Block{page.Note("No trial was recorded.")}
	}
	table := page.Table{
		Columns: page.Columns(2, "Trial", "Verdict", "Offered/s", percentile(run)+" ms", "Missed", "Achieved/s", "p50 ms", "Seconds",
			"CPU ms per "+run.Plan.Load.Unit(), estimated(run, "Watts")),
		Caption: "Missed requests were late, failed or unanswered.",
	}
	starred := false
	for _, t := range run.Trials {
		name, latency, missed, seconds := page.Number(t.Number), page.Maybe(t.SLAPercentileMS), cmp.Or(missedShare(t), page.Absent), page.Number(t.DurationS)
		if t.Phase == record.Probe {
			name += "\u00a0probe"
		}
		if t.Lane != 0 {
			name += fmt.Sprint(", lane\u00a0", t.Lane)
		}
		if t.SLAPercentileMS != nil && (t.Lost || t.Aborted || flattering(run, t)) {
			latency, starred = "*"+latency, true
		}
		if t.Aborted && t.End.After(t.Start) {
			seconds = fmt.Sprintf("%.1f of %s", t.End.Sub(t.Start).Seconds(), seconds)
		}
		row := table.Add(name, string(t.Verdict), page.Number(t.Rate), latency, missed, page.Maybe(t.AchievedRPS), page.Maybe(t.P50MS), seconds,
			page.Maybe(t.CPUMSPerRequest()), page.Maybe(t.Watts()))
		if t.Verdict == record.Invalid {
			for i := range row.Cells {
				row.Cells[i].Tone = page.Muted
			}
		}
		row.Cells[1].Tone = map[record.Verdict]page.Tone{record.Pass: page.Good, record.Fail: page.Bad, record.Invalid: page.Warn}[t.Verdict]
		row.Remark = remarks(t)
	}
	if starred {
		table.Caption += " * Of the replies received only: requests were lost or still queued, or the trial stopped early."
	}
	return []page.Block{table.WithoutAbsentColumns()}
}

func remarks(t record.Trial) string {
	var parts []string
	add := func(lead string, items []string) {
		if len(items) > 0 {
			parts = append(parts, lead+strings.TrimSuffix(strings.Join(items, "; "), ".")+".")
		}
	}
	if t.Aborted {
		parts = append(parts, "Partial: stopped early.")
	}
	add("Reason: ", t.Reasons)
	add("Warning: ", t.Warnings)
	add("Restarted: ", t.Restarts)
	add("Alerts: ", t.Alerts)
	return strings.Join(parts, " ")
}
