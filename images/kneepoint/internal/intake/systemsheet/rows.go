// Package systemsheet reads a sheet that has a row for each system to compare: its knee, latency, watts, price and size.
package systemsheet

import (
	"cmp"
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

// Each column goes by its usual name.
const (
	nameColumn      sheet.Kind = "name"
	rateColumn      sheet.Kind = "rps"
	lowColumn       sheet.Kind = "rps_low"
	highColumn      sheet.Kind = "rps_high"
	boundColumn     sheet.Kind = "bound"
	failedColumn    sheet.Kind = "failed_rps"
	safeColumn      sheet.Kind = "safe_rps"
	wattsLowColumn  sheet.Kind = "watts_low"
	wattsHighColumn sheet.Kind = "watts_high"
	methodColumn    sheet.Kind = "measured_by"
	dataColumn      sheet.Kind = "data_set"
	forcedColumn    sheet.Kind = "forced"
	latencyColumn   sheet.Kind = "p99_ms"
	wattsColumn     sheet.Kind = "watts"
	wattsRateColumn sheet.Kind = "watts_at_rps"
	scopeColumn     sheet.Kind = "power_scope"
	estimatedColumn sheet.Kind = "power_estimated"
	priceColumn     sheet.Kind = "price_per_hour"
	serversColumn   sheet.Kind = "servers"
	unitsColumn     sheet.Kind = "units_per_server"
)

// headings are each column's, best first, in lower case and without punctuation.
var headings = map[sheet.Kind][]string{
	nameColumn: {"name", "systemname", "system", "shape", "instancetype"},
	rateColumn: {
		"rps", "kneerps", "knee", "throughputrps", "throughputreqs", "throughput", "requestspersecond", "requestssec", "requestss", "reqs", "qps",
	},
	lowColumn:       {"rpslow"},
	highColumn:      {"rpshigh"},
	boundColumn:     {"bound"},
	failedColumn:    {"failedrps"},
	safeColumn:      {"saferps", "saferate"},
	wattsLowColumn:  {"wattslow"},
	wattsHighColumn: {"wattshigh"},
	methodColumn:    {"measuredby"},
	dataColumn:      {"dataset"},
	forcedColumn:    {"forced"},
	wattsColumn:     {"watts", "wattsw", "powerw", "powerwatts", "totalwatts", "powerkw", "kw", "power"},
	wattsRateColumn: {"wattsatrps"},
	scopeColumn:     {"powerscope"},
	estimatedColumn: {"powerestimated"},
	priceColumn: {
		"priceperhour", "priceperhourusd", "pricehour", "pricehr", "priceh", "priceperhr", "hourlyprice", "costperhour", "costhour", "costhr", "usdperhour",
	},
	serversColumn: {"servers", "nodes"},
	unitsColumn:   {"unitsperserver", "unitsperserveru", "unitsserver", "rackunitsperserver"},
}

// Read returns the rows of a sheet, and refuses more than mostRows.
func Read(text string, notation units.Notation, mostRows int) ([]Row, error) {
	table, err := sheet.Find(text, sheet.Format{
		Holds: "systems", MostRows: mostRows, Columns: findColumns,
		Rate: rateColumn, Timed: []sheet.Kind{latencyColumn}, Prose: []sheet.Kind{nameColumn, methodColumn, dataColumn},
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

func findColumns(header []string) (sheet.Columns, error) {
	found, twins := sheet.Match(header, func(c sheet.Column) (sheet.Kind, int) {
		if c.Percentile == 99 {
			return latencyColumn, 0
		}
		return c.Lookup(headings)
	})
	switch {
	case !found.Has(nameColumn) && !found.Has(rateColumn) && !found.Has(latencyColumn):
		return nil, sheet.ErrNoHeader
	case !found.Has(nameColumn):
		return nil, fmt.Errorf("no column is named name: the header has %q, and each system needs one row (for trials, see `kneepoint analyze`)", header)
	case !found.Has(rateColumn):
		return nil, fmt.Errorf("no column is named rps: the header has %q", header)
	}
	return found, twins
}

// notesOnUnread names what was passed over, since a misspelt servers column would change every rack figure.
func notesOnUnread(table sheet.Table) (notes []string) {
	unread := slices.Clone(table.Header.Cells)
	for _, column := range table.Columns {
		unread[column.Index] = ""
	}
	if unread = slices.DeleteFunc(unread, func(heading string) bool { return heading == "" }); len(unread) > 0 {
		notes = append(notes, fmt.Sprintf("These columns were not read: %s.", strings.Join(unread, ", ")))
	}
	for _, row := range table.Skipped {
		notes = append(notes, fmt.Sprintf("Line %d was skipped as a comment or a total: %s", row.Line, escape.Line(strings.Join(row.Cells, " "))))
	}
	return notes
}

func readRow(c *sheet.Cells) Row {
	number := func(text string) (float64, error) { return c.NotationOf(text).Number(text) }
	s := Row{Name: escape.Line(c.Text(nameColumn)), Servers: 1, Forced: c.Bool(forcedColumn)}
	s.Method, s.DataSet = escape.Line(c.Text(methodColumn)), escape.Line(c.Text(dataColumn))
	if s.Name == "" {
		c.Check(nameColumn, errors.New("the name is empty"))
	}
	s.Knee = readKnee(c)
	s.P99MS = c.Figure(latencyColumn, sized(c.Time(latencyColumn, time.Millisecond)))
	s.Power = readPower(c, number, s.Knee.RPS)
	s.PricePerHour = c.Figure(priceColumn, sized(func(text string) (float64, error) {
		_, headed := splitPrice(c.Columns[priceColumn].Heading)
		amount, currency := splitPrice(text)
		s.Currency = cmp.Or(currency, headed)
		return number(amount)
	}))
	if servers := c.Figure(serversColumn, sized(func(text string) (float64, error) {
		count, err := c.Notation.Count(text)
		return float64(count), err
	})); servers != nil {
		s.Servers = int(*servers)
	}
	s.UnitsPerServer = c.Figure(unitsColumn, sized(rackUnits(number)))
	return s
}

func readKnee(c *sheet.Cells) *record.Knee {
	rate := sized(c.Throughput)
	rps, err := rate(c.Text(rateColumn))
	c.Check(rateColumn, err)
	bound := sheet.Choice(c, boundColumn, "exact, at-least or below", map[string]record.Bound{
		"exact": record.Exact, "at-least": record.AtLeast, "at least": record.AtLeast, "below": record.Below,
	})
	given := record.Knee{RPS: rps, Bound: cmp.Or(bound, record.Exact)}
	switch low, high := c.Figure(lowColumn, rate), c.Figure(highColumn, rate); {
	case low == nil && high == nil, given.Bound != record.Exact:
	case knee.Interval(low, high).Holds(rps):
		given.Low, given.High, given.Confidence = low, high, new(knee.Confidence)
	default:
		c.Check(rateColumn, errors.New("an interval needs both rps_low and rps_high, one on each side of this"))
	}
	if given.Bound != record.Exact {
		return &given
	}
	if failed := c.Figure(failedColumn, rate); failed != nil && *failed <= rps {
		c.Check(failedColumn, errors.New("a rate that failed must be above rps"))
	} else if failed != nil && given.Confidence == nil {
		given.Low, given.High = &rps, failed
	}
	if given.SafeRPS = c.Figure(safeColumn, rate); given.SafeRPS != nil && *given.SafeRPS > rps {
		c.Check(safeColumn, errors.New("the safe rate can't be above rps"))
	}
	return &given
}

func readPower(c *sheet.Cells, number parser, rps float64) *Power {
	bare := 1.0
	if strings.HasSuffix(c.Columns[wattsColumn].Name, "kw") {
		bare = 1000
	}
	drawn := c.Figure(wattsColumn, watts(number, bare))
	if drawn == nil {
		return nil
	}
	rps = *cmp.Or(c.Figure(wattsRateColumn, sized(c.Throughput)), &rps)
	scopes := map[string]record.PowerScope{"wall": record.WholeMachine}
	for _, scope := range []record.PowerScope{record.WholeMachine, record.Platform, record.PackageAndDRAM, record.CPUPackage} {
		scopes[string(scope)] = scope
	}
	scope := sheet.Choice(c, scopeColumn, "machine, platform, cpu-package+dram or cpu-package", scopes)
	low, high := c.Figure(wattsLowColumn, watts(number, 1)), c.Figure(wattsHighColumn, watts(number, 1))
	if (low != nil || high != nil) && !knee.Interval(low, high).Holds(*drawn) {
		c.Check(wattsColumn, errors.New("an interval needs both watts_low and watts_high, one on each side of this"))
	}
	return &Power{
		Watts: *drawn, WattsRange: knee.Interval(low, high), RPS: rps, RequestsPerWatt: rps / *drawn,
		Scope: cmp.Or(scope, record.WholeMachine), Estimated: c.Bool(estimatedColumn),
	}
}
