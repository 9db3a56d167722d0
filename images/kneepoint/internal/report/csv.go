package report

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
)

// HoldsCSV reports whether text has nothing that r's CSV lacks. An earlier copy may have fewer rows, and fewer columns.
func HoldsCSV(r record.Result, text string) bool {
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

// CSV returns trials.csv. A figure that wasn't measured is an empty cell. New columns go at the end.
func CSV(r record.Result) ([]byte, error) {
	if r.IsNodeBenchmarks() {
		return scoresCSV(r)
	}
	rows := [][]string{{
		"trial", "phase", "rate", "duration_s", "verdict", "achieved_rps", "p99_ms", "sla_percentile_ms",
		"due", "late", "failed", "unanswered", "aborted",
		"p50_ms", "mean_ms", "stddev_ms",
		"app_cores", "busiest_node_cpu_share", "cpu_ms_per_request", "generator_cores",
		"watts", "requests_per_watt", "power_source", "power_scope",
		"restarts", "alerts", "reasons",
	}}
	for _, t := range r.Trials {
		rows = append(rows, slices.Concat(verdictCells(t), usageCells(t.Usage), powerCells(r, t),
			[]string{textCell(t.Restarts...), textCell(t.Alerts...), textCell(t.Reasons...)}))
	}
	return encodeCSV(rows)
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

func usageCells(used *record.Usage) []string {
	if used == nil {
		return make([]string, 4)
	}
	var cores, busiest *float64
	if each := ofEveryNode(used, func(n record.NodeUsage) *float64 { return n.AppCores }); each != nil {
		cores = new(floats.Sum(each))
	}
	if each := ofEveryNode(used, func(n record.NodeUsage) *float64 { return n.CPUShare }); each != nil {
		busiest = new(slices.Max(each))
	}
	return []string{cell(cores), cell(busiest), cell(used.CPUMSPerRequest), cell(used.GeneratorCores)}
}

// ofEveryNode is nil if a node lacks the figure, since a total of the rest would be too low.
func ofEveryNode(used *record.Usage, figure func(record.NodeUsage) *float64) (each []float64) {
	for _, node := range used.Nodes {
		if figure(node) == nil {
			return nil
		}
		each = append(each, *figure(node))
	}
	return each
}

func powerCells(r record.Result, t record.Trial) []string {
	if t.Power == nil || r.Power == nil {
		return make([]string, 4)
	}
	return []string{cell(&t.Power.Watts), cell(t.RequestsPerWatt()), textCell(r.ShownMeter().Source), textCell(string(r.Power.Scope))}
}

func scoresCSV(r record.Result) ([]byte, error) {
	rows := [][]string{{
		"test", "mode", "node", "status", "unit", "better", "iterations", "mean", "min", "max", "low", "high",
		"relative", "per_dollar", "watts", "per_watt", "watts_estimated", "remark",
	}}
	for _, s := range r.Scores {
		figures, estimated := make([]string, 5), ""
		if s.Summary != nil {
			figures = []string{cell(&s.Summary.Mean), cell(&s.Summary.Min), cell(&s.Summary.Max), cell(s.Summary.Low), cell(s.Summary.High)}
		}
		if s.Watts != nil && r.Power != nil {
			estimated = strconv.FormatBool(r.ShownMeter().Estimated)
		}
		rows = append(rows, slices.Concat(
			[]string{escape.Cell(s.Test), escape.Cell(s.Mode), escape.Cell(s.Node), escape.Cell(string(s.Status)), escape.Cell(s.Unit), escape.Cell(s.Better)},
			[]string{strconv.Itoa(len(s.Values))}, figures,
			[]string{cell(r.Relative(s)), cell(s.PerDollar), cell(s.Watts), cell(s.PerWatt), estimated, escape.Cell(r.Remark(s))},
		))
	}
	return encodeCSV(rows)
}

func encodeCSV(rows [][]string) ([]byte, error) {
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}

func cell(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

// textCell escapes every item, as a spreadsheet that splits on semicolons would take each for a cell.
func textCell(items ...string) string {
	parts := strings.Split(strings.Join(strings.Fields(strings.Join(items, "; ")), " "), ";")
	for i, part := range parts {
		parts[i] = escape.Cell(part)
	}
	return strings.Join(parts, ";")
}

// CSVName is the name of the file that holds CSV.
func CSVName(r record.Result) string {
	if r.IsNodeBenchmarks() {
		return "scores.csv"
	}
	return "trials.csv"
}
