package compare

import (
	"encoding/json"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/report/page"
)

// Format is a form of output.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Document is a comparison, of knees or of node benchmarks. Its JSON is that of the value itself.
type Document interface {
	Page() page.Page
	// Rows are those of the CSV file, the header first.
	Rows() [][]string
	// Err is what the comparison should end its command with, once it has been shown.
	Err() error
}

// Render returns a comparison in one format.
func Render(c Document, format Format) ([]byte, error) {
	switch format {
	case JSON:
		data, err := json.MarshalIndent(c, "", "  ")
		return append(data, '\n'), err
	case CSV:
		return page.CSV(withChecksums(c.Rows()))
	case Markdown:
		return c.Page().Markdown(), nil
	case HTML:
		return c.Page().HTML()
	}
	return []byte(c.Page().PlainText()), nil
}

// Rows has a row for each system. Its first columns are those that Read takes, so it can be edited and compared again.
func (c Comparison) Rows() [][]string {
	var rows [][]string
	for _, s := range c.Systems {
		var header, row []string
		for _, field := range c.fields(s) {
			header, row = append(header, field[0]), append(row, field[1])
		}
		if rows == nil {
			rows = append(rows, header)
		}
		rows = append(rows, row)
	}
	return rows
}

func (c Comparison) fields(s System) [][2]string {
	k, drawn, v, rack := lo.FromPtr(s.Knee), lo.FromPtr(s.Power), s.VsBaseline, s.Rack
	var interval knee.Range
	var failed *float64
	if s.exact() && k.Confidence != nil {
		interval = knee.Range{Low: k.Low, High: k.High}
	} else if s.exact() {
		failed = k.High
	}
	price := "price_per_hour"
	if c.Currency != systemsheet.Dollar {
		price += " (" + c.Currency + ")"
	}
	// Read divides one row's p99_ms by another's, which is fair for runs only at one rate.
	alike := s.AtKnee
	if s.saved != nil {
		alike = s.AtCommonRate
	}
	target := lo.FromPtr(s.Target)
	fields := [][2]string{
		{"name", escape.Cell(s.Name)}, {"rps", cell(positive(k.RPS))}, {"rps_low", cell(interval.Low)}, {"rps_high", cell(interval.High)},
		{"bound", string(k.Bound)}, {"p99_ms", cell(lo.FromPtr(alike).P99MS)},
		{"watts", cell(positive(drawn.Watts))}, {"watts_at_rps", cell(positive(drawn.RPS))},
		{"power_scope", escape.Cell(string(drawn.Scope))}, {"power_estimated", flag(drawn.Estimated)},
		{price, cell(s.PricePerHour)}, {"servers", count(s.Servers)}, {"units_per_server", cell(s.UnitsPerServer)},
		{"common_rate", count(lo.FromPtr(s.AtCommonRate).Rate)}, {"common_rate_p99_ms", cell(lo.FromPtr(s.AtCommonRate).P99MS)},
		{"requests_per_watt", cell(positive(drawn.RequestsPerWatt))}, {"requests_per_dollar", cell(s.RequestsPerDollar)},
		{"throughput_ratio", cell(v.Throughput.Value)}, {"throughput_ratio_low", cell(v.Throughput.Range.Low)},
		{"throughput_ratio_high", cell(v.Throughput.Range.High)}, {"throughput_ratio_confidence", cell(v.Throughput.Range.Confidence)},
		{"difference", string(v.Difference)}, {"latency_ratio", cell(v.Latency.Value)}, {"price_ratio", cell(v.Price.Value)},
		{"per_watt_ratio", cell(v.PerWatt.Value)}, {"per_watt_estimated", flag(v.PerWattEstimated)},
		{"throughput_value", cell(v.ThroughputValue.Value)}, {"latency_value", cell(v.LatencyValue.Value)},
		{"servers_per_rack", cell(rack.ServersPerRack)}, {"servers_to_match", cell(rack.ServersToMatch)},
		{"racks_to_match", cell(rack.RacksToMatch)}, {"kw_to_match", cell(rack.KWToMatch)}, {"rack_estimated", flag(rack.Estimated)},
		{"forced", flag(c.Forced)}, {"knee_p99_ms", cell(lo.FromPtr(s.AtKnee).P99MS)},
	}
	if c.TargetRPS > 0 {
		fields = append(fields, [][2]string{
			{"target_servers", cell(positive(target.Servers))}, {"target_racks", cell(target.Racks)},
			{"target_kw", cell(target.KW)}, {"target_price_per_hour", cell(target.PricePerHour)},
		}...)
	}
	return append(fields, [][2]string{
		{"safe_rps", cell(k.SafeRPS)}, {"failed_rps", cell(failed)},
		{"watts_low", cell(drawn.WattsRange.Low)}, {"watts_high", cell(drawn.WattsRange.High)},
		{"per_watt_ratio_low", cell(v.PerWatt.Range.Low)}, {"per_watt_ratio_high", cell(v.PerWatt.Range.High)},
		{"throughput_value_low", cell(v.ThroughputValue.Range.Low)}, {"throughput_value_high", cell(v.ThroughputValue.Range.High)},
		{"measured_by", escape.Cell(s.method)}, {"data_set", escape.Cell(s.dataSet)}, {"bottleneck", escape.Cell(s.Bottleneck)},
		{"rps_counts", k.Counted()},
	}...)
}

var cell = page.NumberCell('g', 10)

func flag(is bool) string { return lo.Ternary(is, "true", "") }
