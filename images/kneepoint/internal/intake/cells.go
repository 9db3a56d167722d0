package intake

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/intake/sheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// rateRounding is the share by which a rate may be off a whole number, as when a tool reports the pace that it kept.
const rateRounding = 0.01

var verdicts = map[string]record.Verdict{
	"pass": record.Pass, "passed": record.Pass, "ok": record.Pass, "✅": record.Pass, "✓": record.Pass,
	"fail": record.Fail, "failed": record.Fail, "❌": record.Fail, "✗": record.Fail, "invalid": record.Invalid,
}

// trialRow is the values in a row of trials. Those that it lacks are nil or empty.
type trialRow struct {
	row                  sheet.Row
	rate                 int
	verdict              record.Verdict
	phase                record.Phase
	lane                 int
	aborted              bool
	latencyMS, durationS *float64
	judgedLatencyMS      *float64
	achievedRPS          *float64
	due, late            *float64
	// losses has a cell for each column of errors or successes.
	losses []*amount
	// table names the part of the file that the row is in, if the file has several.
	table string
}

// readRows reads every row, and settles the measure of each column of errors or successes.
func (s *trialSheet) readRows() ([]trialRow, error) {
	rows, err := sheet.Read(s.Table, s.options.Notation, s.readRow)
	if errors.Is(err, sheet.ErrNoUnit) && s.Columns.Has(latencyColumn) && s.Columns[latencyColumn].Unit == 0 {
		err = fmt.Errorf("%w, or give --latency-unit", err)
	}
	for i := range s.losses {
		err = cmp.Or(err, s.losses[i].settleMeasure(i, rows))
	}
	return rows, err
}

func (s *trialSheet) readRow(c *sheet.Cells) trialRow {
	r := trialRow{row: c.Row, rate: readRate(c, s.rateRank)}
	r.verdict = sheet.Choice(c, verdictColumn, "pass, fail or invalid", verdicts)
	r.aborted = c.Bool(abortedColumn)
	r.phase = record.Phase(strings.ToLower(c.Text(phaseColumn)))
	r.lane, _ = strconv.Atoi(c.Text(laneColumn)) // It is 0 without the column, which is kept only if it has numbers.
	r.latencyMS = c.Figure(latencyColumn, c.Time(latencyColumn, time.Millisecond))
	r.judgedLatencyMS = c.Figure(judgedColumn, c.Time(judgedColumn, time.Millisecond))
	r.durationS = c.Figure(durationColumn, c.Time(durationColumn, time.Second))
	if lo.FromPtr(r.durationS) < 1 {
		r.durationS = nil // No trial is so short, so this is how long a request took.
	}
	if r.durationS == nil && s.options.DurationS > 0 {
		r.durationS = new(float64(s.options.DurationS))
	}
	r.achievedRPS = c.Figure(achievedColumn, func(text string) (float64, error) { return readThroughput(c, achievedColumn, text) })
	if achieved := c.Columns[achievedColumn]; achieved.Percentage && r.achievedRPS != nil {
		*r.achievedRPS *= float64(r.rate) / 100
	}
	count := func(text string) (float64, error) { return readCount(c, text) }
	r.due, r.late = c.Figure(dueColumn, count), c.Figure(lateColumn, count)
	for _, l := range s.losses {
		r.losses = append(r.losses, l.read(c))
	}
	return r
}

func readRate(c *sheet.Cells, rank int) int {
	text := c.Text(rateColumn)
	rate, err := c.Notation.Rate(text)
	scaled := rateHeading.InThousands.MatchString(c.Columns[rateColumn].Words)
	if err == nil && !scaled {
		return rate
	}
	switch exact, notNumber := readThroughput(c, rateColumn, text); {
	case notNumber != nil, errors.Is(err, units.ErrAmbiguous) && !scaled, exact == 0:
		err = cmp.Or(err, notNumber)
	case exact > spec.RateLimit:
		err = fmt.Errorf("%.40q is too large: the limit is %d", text, spec.RateLimit)
	case rank == unitRank && math.Abs(exact-math.Round(exact)) > knee.Tolerance*exact:
		err = fmt.Errorf("%.40q looks like a rate that was achieved: name the offered one with --column rate=HEADING", text)
	case math.Abs(exact-math.Round(exact)) <= rateRounding*exact:
		return int(math.Round(exact))
	}
	c.Check(rateColumn, err)
	return 0
}

// readThroughput reads a rate in the unit of its heading, unless the cell has its own.
func readThroughput(c *sheet.Cells, k sheet.Kind, text string) (float64, error) {
	number, unit := units.SplitUnit(text)
	if unit == "%" && c.Columns[k].Percentage {
		text = number
	}
	rate, err := c.Throughput(text)
	if unit == "" && rateHeading.InThousands.MatchString(c.Columns[k].Words) {
		rate *= 1000
	}
	return rate, err
}

func readCount(c *sheet.Cells, text string) (float64, error) {
	if count, err := strconv.ParseUint(text, 10, 53); err == nil {
		return float64(count), nil // Most cells are plain, and this is far quicker.
	}
	if count, err := c.Notation.Count(text); err == nil {
		return float64(count), nil
	}
	// It may be a mean of counts, or more than units.MaxCount.
	return c.Notation.Number(text)
}

// adoptByCells settles the columns whose headings alone don't tell what they hold.
func (s *trialSheet) adoptByCells() {
	only := func(c sheet.Column, known func(string) bool) bool {
		return !slices.ContainsFunc(s.valuesIn(c), func(cell string) bool { return !known(cell) })
	}
	// Other people's sheets have phases of their own.
	ownPhase := func(cell string) bool { return cell == string(record.Probe) || cell == string(record.Deciding) }
	if phase, found := s.Columns[phaseColumn]; found && !only(phase, ownPhase) {
		delete(s.Columns, phaseColumn)
	}
	// Only in a run's own table are the lanes known to be of one system.
	if lane, found := s.Columns[laneColumn]; found && (!s.Columns.Has(phaseColumn) || !only(lane, isBareNumber)) {
		delete(s.Columns, laneColumn)
	}
	// A duration with no unit is of use only to weigh counts, and the flag gives one.
	if duration, found := s.Columns[durationColumn]; found && duration.Unit == 0 && only(duration, isBareNumber) {
		delete(s.Columns, durationColumn)
	}
	// A "result" or "status" of passes and failures is the verdict. One about an SLA only restates the latency.
	for _, c := range s.Unread() {
		cells := s.valuesIn(c)
		if !s.Columns.Has(verdictColumn) && !s.options.setAside(c) && !otherHeading.Outcome.MatchString(c.Words) &&
			slices.ContainsFunc(cells, func(cell string) bool { return verdicts[cell] != record.Pass }) &&
			only(c, func(cell string) bool { return verdicts[cell] != "" }) {
			s.Columns[verdictColumn] = c
		}
	}
}

func isBareNumber(cell string) bool { return strings.Trim(cell, "0123456789.,") == "" }

// valuesIn returns a column's values in lower case, each once. Blank cells are left out.
func (s *trialSheet) valuesIn(c sheet.Column) []string {
	return slices.DeleteFunc(distinct(s.Rows, func(r sheet.Row) string { return strings.ToLower(r.Cell(c)) }), sheet.Blank)
}

// distinct returns the keys of the items, each once, in the order that they come.
func distinct[T any, K comparable](items []T, keyOf func(T) K) []K {
	return lo.UniqMap(items, func(item T, _ int) K { return keyOf(item) })
}
