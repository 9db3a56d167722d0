package report

import (
	"cmp"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// requestTypes gives each type's latencies in the landmark trials.
func requestTypes(run record.Result) (blocks []page.Block) {
	for _, m := range landmarksAmong(run, func(t record.Trial) bool { return len(t.Requests) > 0 }) {
		table := page.Table{
			Title:   m.String(),
			Columns: page.Columns(1, "Request", "Count", "p50 ms", percentile(run)+" ms", "Max ms", "Limit ms", "Missed"),
		}
		for _, request := range m.Requests {
			row := table.Add(request.Name, page.Number(int(request.Due)), page.Maybe(request.P50MS), page.Maybe(request.SLAPercentileMS),
				page.Maybe(request.MaxMS), page.Number(cmp.Or(request.LatencyMS, m.Spec.SLA.LatencyMS)),
				page.Percent(float64(request.Missed())/float64(max(request.Due, 1))))
			if request.Missed() > m.Spec.SLA.Allowed(request.Due) {
				row.Cells[len(row.Cells)-1].Tone = page.Bad
			}
		}
		blocks = append(blocks, table)
	}
	return blocks
}
