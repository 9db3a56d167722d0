// Package systemsheet reads a sheet that has a row for each system to compare: its knee, latency, watts, price and size.
package systemsheet

import (
	"cmp"

	"kneepoint/images/kneepoint/internal/plumbing/embedded"

	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/intake/sheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// Row is one system. Its figures are totals over Servers, and nil if they are unknown.
type Row struct {
	Name                                string
	Knee                                *record.Knee
	Servers                             int
	P99MS, UnitsPerServer, PricePerHour *float64
	// Currency is empty if the price is a bare number.
	Currency string
	Power    *Power
	// Method, DataSet and Forced are in a sheet that an earlier comparison wrote.
	Method, DataSet string
	Forced          bool
	Notes           []string
}

// Power is watts, and the rate at which they are drawn.
type Power struct {
	Watts      float64    `json:"watts"`
	WattsRange knee.Range `json:"watts_range,omitzero"`
	RPS        float64    `json:"rps"`
	// RequestsPerWatt is requests a second for each watt.
	RequestsPerWatt float64           `json:"requests_per_watt"`
	Source          string            `json:"source,omitempty"`
	Scope           record.PowerScope `json:"scope"`
	Estimated       bool              `json:"estimated"`
}

//go:embed headings.yaml
var headingsYAML []byte

// otherHeadings has each column's, by the usual name that the code calls the column.
var otherHeadings = embedded.YAML[map[sheet.Kind][]string](headingsYAML)

// Read returns the rows of a sheet, and refuses more than mostRows.
func Read(text string, notation units.Notation, mostRows int) ([]Row, error) {
	table, err := sheet.Find(text, sheet.Format{
		Holds: "systems", MostRows: mostRows, Columns: findColumns,
		Rate: "rps", Timed: []sheet.Kind{"p99_ms"}, Prose: []sheet.Kind{"name", "measured_by", "data_set"},
	})
	if errors.Is(err, sheet.ErrNoHeader) {
		err = fmt.Errorf("%w: want a result.json, or a CSV file with at least the columns name and rps", err)
	}
	if err != nil {
		return nil, err
	}
	systems, err := sheet.Read(table, notation, readRow)
	if err != nil {
		return nil, err
	}
	for i, s := range systems {
		if twin := slices.IndexFunc(systems[:i], func(o Row) bool { return o.Name == s.Name && o.Servers == s.Servers }); twin >= 0 {
			return nil, fmt.Errorf("lines %d and %d are both %q on %d server(s): rename one", table.Rows[twin].Line, table.Rows[i].Line, s.Name, s.Servers)
		}
		systems[i].Notes = notesOnUnread(table)
	}
	return systems, nil
}

func classify(c sheet.Column) (k sheet.Kind, rank int) {
	if c.Percentile == 99 {
		return "p99_ms", 0
	}
	for k, others := range otherHeadings {
		if place := slices.Index(others, c.Name); place >= 0 || c.Name == strings.ReplaceAll(string(k), "_", "") {
			return k, place + 1
		}
	}
	return "", 0
}

func findColumns(header []string) (sheet.Columns, error) {
	found, twins := sheet.Match(header, classify)
	switch {
	case !found.Has("name") && !found.Has("rps") && !found.Has("p99_ms"):
		return nil, sheet.ErrNoHeader
	case !found.Has("name"):
		return nil, fmt.Errorf("no column is named name: the header has %q, and each system needs one row (for trials, see `kneepoint analyze`)", header)
	case !found.Has("rps"):
		return nil, fmt.Errorf("no column is named rps: the header has %q", header)
	}
	return found, twins
}

// notesOnUnread names what was passed over, since a misspelt servers column would change every rack figure.
func notesOnUnread(table sheet.Table) (notes []string) {
	if unread := sheet.HeadingsOf(table.Unread()); len(unread) > 0 {
		notes = append(notes, fmt.Sprintf("These columns were not read: %s.", strings.Join(unread, ", ")))
	}
	for _, row := range table.Skipped {
		notes = append(notes, fmt.Sprintf("Line %d was skipped as a comment or a total: %s", row.Line, escape.Line(strings.Join(row.Cells, " "))))
	}
	return notes
}

func readRow(c *sheet.Cells) Row {
	s := Row{Name: escape.Line(c.Text("name")), Servers: 1, Forced: c.Bool("forced")}
	s.Method, s.DataSet = escape.Line(c.Text("measured_by")), escape.Line(c.Text("data_set"))
	if s.Name == "" {
		c.Check("name", errors.New("the name is empty"))
	}
	s.Knee = readKnee(c)
	s.P99MS = c.Figure("p99_ms", sized(c.Time("p99_ms", time.Millisecond)))
	s.Power = readPower(c, s.Knee.RPS)
	s.PricePerHour = c.Figure("price_per_hour", sized(func(text string) (float64, error) {
		_, headed := splitPrice(c.Columns["price_per_hour"].Heading)
		amount, currency := splitPrice(text)
		s.Currency = cmp.Or(currency, headed)
		return c.Number(amount)
	}))
	if servers := c.Figure("servers", sized(func(text string) (float64, error) {
		count, err := c.Notation.Count(text)
		return float64(count), err
	})); servers != nil {
		s.Servers = int(*servers)
	}
	s.UnitsPerServer = c.Figure("units_per_server", sized(rackUnits(c.Number)))
	return s
}

func readKnee(c *sheet.Cells) *record.Knee {
	rate := sized(c.Throughput)
	rps, err := rate(c.Text("rps"))
	c.Check("rps", err)
	bound := sheet.Choice(c, "bound", "exact, at-least or below", map[string]record.Bound{
		"exact": record.Exact, "at-least": record.AtLeast, "at least": record.AtLeast, "below": record.Below,
	})
	given := record.Knee{RPS: rps, Bound: cmp.Or(bound, record.Exact)}
	given.Unit = sheet.Choice(c, "rps_counts", "requests or iterations", map[string]string{"requests": "", record.Iterations: record.Iterations})
	switch low, high := c.Figure("rps_low", rate), c.Figure("rps_high", rate); {
	case low == nil && high == nil, given.Bound != record.Exact:
	case knee.Interval(low, high).Holds(rps):
		given.Low, given.High, given.Confidence = low, high, new(knee.Confidence)
	default:
		c.Check("rps", errors.New("an interval needs both rps_low and rps_high, one on each side of this"))
	}
	if given.Bound != record.Exact {
		return &given
	}
	if failed := c.Figure("failed_rps", rate); failed != nil && *failed <= rps {
		c.Check("failed_rps", errors.New("a rate that failed must be above rps"))
	} else if failed != nil && given.Confidence == nil {
		given.Low, given.High = &rps, failed
	}
	if given.SafeRPS = c.Figure("safe_rps", rate); given.SafeRPS != nil && *given.SafeRPS > rps {
		c.Check("safe_rps", errors.New("the safe rate can't be above rps"))
	}
	return &given
}

var scopes = map[string]record.PowerScope{
	"machine": record.WholeMachine, "wall": record.WholeMachine, "platform": record.Platform,
	"cpu-package+dram": record.PackageAndDRAM, "cpu-package": record.CPUPackage,
}

func readPower(c *sheet.Cells, rps float64) *Power {
	bare := 1.0
	if strings.HasSuffix(c.Columns["watts"].Name, "kw") {
		bare = 1000
	}
	drawn := c.Figure("watts", watts(c.Number, bare))
	if drawn == nil {
		return nil
	}
	rps = *cmp.Or(c.Figure("watts_at_rps", sized(c.Throughput)), &rps)
	scope := sheet.Choice(c, "power_scope", "machine, platform, cpu-package+dram or cpu-package", scopes)
	low, high := c.Figure("watts_low", watts(c.Number, 1)), c.Figure("watts_high", watts(c.Number, 1))
	if (low != nil || high != nil) && !knee.Interval(low, high).Holds(*drawn) {
		c.Check("watts", errors.New("an interval needs both watts_low and watts_high, one on each side of this"))
	}
	return &Power{
		Watts: *drawn, WattsRange: knee.Interval(low, high), RPS: rps, RequestsPerWatt: rps / *drawn,
		Scope: cmp.Or(scope, record.WholeMachine), Estimated: c.Bool("power_estimated"),
	}
}
