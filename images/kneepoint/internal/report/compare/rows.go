package compare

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

func readRows(text string, notation units.Notation) ([]System, error) {
	table, err := sheet.Find(text, sheet.Format{
		Holds: "systems", MostRows: MaxSystems, Columns: findColumns,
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
		if twin := slices.IndexFunc(systems[:i], func(o System) bool { return o.Name == s.Name && o.Servers == s.Servers }); twin >= 0 {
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

func readRow(c *sheet.Cells) System {
	number := func(text string) (float64, error) { return c.NotationOf(text).Number(text) }
	s := System{Name: escape.Line(c.Text(nameColumn)), Servers: 1, forced: c.Bool(forcedColumn)}
	s.method, s.dataSet = escape.Line(c.Text(methodColumn)), escape.Line(c.Text(dataColumn))
	if s.givenName = s.Name; s.Name == "" {
		c.Check(nameColumn, errors.New("the name is empty"))
	}
	s.Knee = readKnee(c)
	if p99 := c.Figure(latencyColumn, sized(c.Time(latencyColumn, time.Millisecond))); p99 != nil {
		s.AtKnee = &Latency{P99MS: p99}
	}
	s.Power = readPower(c, number, s.Knee.RPS)
	s.PricePerHour = c.Figure(priceColumn, sized(func(text string) (float64, error) {
		_, headed := splitPrice(c.Columns[priceColumn].Heading)
		amount, currency := splitPrice(text)
		s.currency = cmp.Or(currency, headed)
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
	found := record.Knee{RPS: rps, Bound: cmp.Or(bound, record.Exact)}
	switch low, high := c.Figure(lowColumn, rate), c.Figure(highColumn, rate); {
	case low == nil && high == nil, found.Bound != record.Exact:
	case encloses(low, high, rps):
		found.Low, found.High, found.Confidence = low, high, new(knee.Confidence)
	default:
		c.Check(rateColumn, errors.New("an interval needs both rps_low and rps_high, one on each side of this"))
	}
	if found.Bound != record.Exact {
		return &found
	}
	if failed := c.Figure(failedColumn, rate); failed != nil && *failed <= rps {
		c.Check(failedColumn, errors.New("a rate that failed must be above rps"))
	} else if failed != nil && found.Confidence == nil {
		found.Low, found.High = &rps, failed
	}
	if found.SafeRPS = c.Figure(safeColumn, rate); found.SafeRPS != nil && *found.SafeRPS > rps {
		c.Check(safeColumn, errors.New("the safe rate can't be above rps"))
	}
	return &found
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
	if (low != nil || high != nil) && !encloses(low, high, *drawn) {
		c.Check(wattsColumn, errors.New("an interval needs both watts_low and watts_high, one on each side of this"))
	}
	return &Power{
		Watts: *drawn, WattsRange: interval(low, high), RPS: rps, RequestsPerWatt: rps / *drawn,
		Scope: cmp.Or(scope, record.WholeMachine), Estimated: c.Bool(estimatedColumn),
	}
}
