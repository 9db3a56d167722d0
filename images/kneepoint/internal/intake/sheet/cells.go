package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// blanks are what people and programs write for a figure that they don't have.
var blanks = []string{"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none"}

// ErrNoUnit is wrapped by the error for a time whose unit is nowhere given.
var ErrNoUnit = errors.New("has no unit")

// Blank reports whether a cell says nothing.
func Blank(cell string) bool { return slices.Contains(blanks, strings.ToLower(cell)) }

// Cells reads the cells of one row, and keeps the first error.
type Cells struct {
	*Table
	Row      Row
	Notation units.Notation
	err      error
}

// Read turns each row into a value, and stops at the first bad cell. Under units.Either the table's own numbers
// choose the notation.
func Read[T any](t Table, notation units.Notation, read func(*Cells) T) ([]T, error) {
	if notation == units.Either {
		notation = t.notation()
	}
	var values []T
	for _, r := range t.Rows {
		c := Cells{Table: &t, Row: r, Notation: notation}
		if values = append(values, read(&c)); c.err != nil {
			return nil, c.err
		}
	}
	return values, nil
}

// notation returns the decimal mark that the table's numbers show, or Either if they show none or both.
func (t *Table) notation() units.Notation {
	seen := map[units.Notation]bool{}
	grouped := false
	for _, r := range t.Rows {
		for k := range t.Columns {
			if !strings.ContainsAny(t.cell(r, k), ".,") || slices.Contains(t.format.Prose, k) {
				continue
			}
			number, unit := units.SplitUnit(strings.TrimLeftFunc(t.cell(r, k), func(r rune) bool { return unicode.Is(unicode.Sc, r) }))
			seen[units.NotationOf(number)] = true
			// Nobody groups thousands before an exponent, so the mark in 1.000E+03 is the decimal one.
			if exponent := strings.IndexAny(number, "eE"); exponent > 0 {
				seen[units.NotationOf(number[:exponent]+"0")] = true
			}
			// The comma in a rate of 5,000 groups thousands if rates are whole, or if commas also part the cells.
			grouped = grouped || (k == t.format.Rate && unit == "" && strings.Contains(number, ",") && (t.format.WholeRate || t.delimiter == ','))
		}
	}
	switch point, comma := seen[units.DecimalPoint], seen[units.DecimalComma]; {
	case comma && !point:
		return units.DecimalComma
	case !comma && (point || grouped):
		return units.DecimalPoint
	default:
		return units.Either
	}
}

// Text returns a cell, or "" if the row or the table lacks it.
func (c *Cells) Text(k Kind) string { return c.cell(c.Row, k) }

// Check keeps the row's first error, with its line and column.
func (c *Cells) Check(k Kind, err error) {
	if err == nil || c.err != nil {
		return
	}
	if errors.Is(err, units.ErrAmbiguous) && c.Notation == units.Either {
		err = fmt.Errorf("%w, or give --decimal point or --decimal comma", err)
	}
	c.err = fmt.Errorf("line %d, column %.40q: %w", c.Row.Line, c.Columns[k].Heading, err)
}

// Figure parses a cell, or returns nil for a blank one.
func (c *Cells) Figure(k Kind, parse func(string) (float64, error)) *float64 {
	text := c.Text(k)
	if Blank(text) {
		return nil
	}
	value, err := parse(text)
	c.Check(k, err)
	return &value
}

// Choice looks a cell up in values. A blank one is the zero value.
func Choice[T any](c *Cells, k Kind, want string, values map[string]T) T {
	text := strings.ToLower(c.Text(k))
	value, known := values[text]
	if !known && !Blank(text) {
		c.Check(k, fmt.Errorf("want %s, not %.40q", want, c.Text(k)))
	}
	return value
}

// Bool reads yes or no, however it is written. A blank cell is no.
func (c *Cells) Bool(k Kind) bool {
	return Choice(c, k, "true or false", map[string]bool{
		"true": true, "yes": true, "y": true, "1": true, "false": false, "no": false, "n": false, "0": false,
	})
}

// NotationOf settles 1.500 in a comma-separated file, whose decimal mark is the point unless it shows otherwise.
func (c *Cells) NotationOf(text string) units.Notation {
	if c.Notation == units.Either && c.delimiter == ',' && !strings.Contains(text, ",") {
		return units.DecimalPoint
	}
	return c.Notation
}

// Number parses a figure that has no unit.
func (c *Cells) Number(text string) (float64, error) { return c.NotationOf(text).Number(text) }

// Throughput parses a measured rate.
func (c *Cells) Throughput(text string) (float64, error) { return c.NotationOf(text).Throughput(text) }

// Time parses a length of time as a number of per. The cell's unit overrides the heading's.
func (c *Cells) Time(k Kind, per time.Duration) func(string) (float64, error) {
	return func(text string) (float64, error) {
		number, name := units.SplitUnit(text)
		value, err := c.Number(number)
		if err != nil {
			return 0, err
		}
		unit := c.Columns[k].Unit
		if name != "" {
			if unit, _ = units.DurationUnit(name); unit == 0 {
				return 0, fmt.Errorf("%q has the unknown unit %q: use us, ms, s, m or h", text, name)
			}
		}
		if unit == 0 {
			return 0, fmt.Errorf("%q %w: add one to the heading, as in %s, or to each cell", text, ErrNoUnit, k)
		}
		if unit >= per {
			return value * float64(unit/per), nil
		}
		return value / float64(per/unit), nil
	}
}
