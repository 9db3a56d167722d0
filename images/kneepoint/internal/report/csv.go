package report

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/floats"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// holdsCSV reports whether text has nothing that r's CSV lacks. An earlier copy may have fewer rows, and fewer columns.
func holdsCSV(r record.Saved, text string) bool {
	own, _ := CSV(r)
	whole, earlier := csv.NewReader(strings.NewReader(string(own))), csv.NewReader(strings.NewReader(text))
	for earlier.InputOffset() < int64(len(text)) {
		row, _ := whole.Read()
		part, err := earlier.Read()
		if err != nil || !slices.Equal(part, row[:min(len(part), len(row))]) {
			return false
		}
	}
	return true
}

// CSV returns a run's table. A figure that wasn't measured is an empty cell.
func CSV(r record.Saved) ([]byte, error) { return page.CSV(layoutOf(r).rows()) }

var cell = page.NumberCell('f', -1)

// trialRows are those of trials.csv. New columns go at the end.
func trialRows(r record.Result) [][]string {
	rows := [][]string{{
		"trial", "phase", "rate", "duration_s", "verdict", "achieved_rps", "p99_ms", "sla_percentile_ms",
		"due", "late", "failed", "unanswered", "aborted",
		"p50_ms", "mean_ms", "stddev_ms",
		"app_cores", "busiest_node_cpu_share", "cpu_ms_per_request", "generator_cores",
		"watts", "requests_per_watt", "power_source", "power_scope",
		"restarts", "alerts", "reasons",
	}}
	for _, t := range r.Trials {
		rows = append(rows, slices.Concat(verdictCells(t), usageCells(used(t)), powerCells(r, t),
			[]string{textCell(t.Restarts...), textCell(t.Alerts...), textCell(t.Reasons...)}))
	}
	for i := 0; i < len(rows) && len(r.Lanes) > 0; i++ {
		lane := "lane"
		if i > 0 {
			lane = strconv.Itoa(r.Trials[i-1].Lane)
		}
		rows[i] = append(rows[i], lane)
	}
	return rows
}

func verdictCells(t record.Trial) []string {
	row := []string{
		strconv.Itoa(t.Number), textCell(string(t.Phase)), strconv.Itoa(t.Rate), strconv.Itoa(t.DurationS), textCell(string(t.Verdict)),
		cell(t.AchievedRPS), cell(t.P99MS), cell(t.SLAPercentileMS),
	}
	for _, count := range []int64{t.Due, t.Late, t.Failed, t.Unanswered} {
		if t.Due == 0 {
			row = append(row, "")
		} else {
			row = append(row, strconv.FormatInt(count, 10))
		}
	}
	return append(row, strconv.FormatBool(t.Aborted), cell(t.P50MS), cell(t.MeanMS), cell(t.StdDevMS))
}

func usageCells(usage record.Usage) []string {
	cores := ofEveryNode(usage, floats.Sum, func(n record.NodeUsage) *float64 { return n.AppCores })
	busiest := ofEveryNode(usage, slices.Max, func(n record.NodeUsage) *float64 { return n.CPUShare })
	return []string{cell(cores), cell(busiest), cell(usage.CPUMSPerRequest), cell(usage.GeneratorCores)}
}

// ofEveryNode is nil if a node lacks the figure, since a total of the rest would be too low.
func ofEveryNode(usage record.Usage, combine func([]float64) float64, figure func(record.NodeUsage) *float64) *float64 {
	each := lo.Map(usage.Nodes, func(node record.NodeUsage, _ int) *float64 { return figure(node) })
	if len(each) == 0 || slices.Contains(each, nil) {
		return nil
	}
	return new(combine(lo.FromSlicePtr(each)))
}

func powerCells(r record.Result, t record.Trial) []string {
	if t.Power == nil || r.Power == nil {
		return make([]string, 4)
	}
	return []string{cell(&t.Power.Watts), cell(t.RequestsPerWatt()), textCell(r.ShownMeter().Source), textCell(string(r.Power.Scope))}
}

// textCell escapes every item, as a spreadsheet that splits on semicolons would take each for a cell.
func textCell(items ...string) string {
	parts := strings.Split(strings.Join(strings.Fields(strings.Join(items, "; ")), " "), ";")
	for i, part := range parts {
		parts[i] = escape.Cell(part)
	}
	return strings.Join(parts, ";")
}
