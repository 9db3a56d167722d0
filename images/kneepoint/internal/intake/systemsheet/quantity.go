package systemsheet

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// Smallest and Largest limit a figure, so that no product or quotient of figures overflows.
const (
	Smallest = 1e-9
	Largest  = 1e15
)

// Dollar is the currency of a run, and of prices that name none.
const Dollar = "$"

var (
	perHour      = regexp.MustCompile(`(?i)\s*(/|per )\s*(h|hr|hour)$`)
	currencySign = regexp.MustCompile(`(?i)(?:US)?\p{Sc}|(?:USD|EUR|GBP)`)
	currencyCode = strings.NewReplacer("US$", Dollar, "USD", Dollar, "EUR", "€", "GBP", "£")
)

// parser reads a number.
type parser = func(string) (float64, error)

// CheckSize refuses zero, and figures of absurd size.
func CheckSize(value float64) error {
	switch {
	case value == 0:
		return errors.New("must be above 0")
	case value < Smallest || value > Largest:
		return fmt.Errorf("%g is not from %g to %g", value, Smallest, Largest)
	}
	return nil
}

// sized makes a parser apply CheckSize.
func sized(parse parser) parser {
	return func(text string) (float64, error) {
		value, err := parse(text)
		if err != nil {
			return 0, err
		}
		return value, CheckSize(value)
	}
}

// withUnit makes a parser take the units that scales has, in lower case. "" is a bare number's.
func withUnit(parse parser, scales map[string]float64) parser {
	return func(text string) (float64, error) {
		number, unit := units.SplitUnit(text)
		value, err := parse(number)
		scale, known := scales[strings.ToLower(unit)]
		if err == nil && !known {
			err = fmt.Errorf("%q has the unknown unit %q", text, unit)
		}
		return value * scale, err
	}
}

func watts(parse parser, bare float64) parser {
	return sized(withUnit(parse, map[string]float64{"": bare, "w": 1, "watts": 1, "kw": 1000}))
}

func rackUnits(parse parser) parser {
	return withUnit(parse, map[string]float64{"": 1, "u": 1, "ru": 1})
}

// splitPrice separates "$0.64/h" into "0.64" and "$".
func splitPrice(text string) (number, currency string) {
	text = perHour.ReplaceAllString(text, "")
	sign := currencySign.FindString(text)
	return strings.TrimSpace(strings.Replace(text, sign, "", 1)), currencyCode.Replace(strings.ToUpper(sign))
}

// ParseKW reads a rack's power: "12", "12kW" or "12000 W".
func ParseKW(text string) (float64, error) {
	value, err := watts(units.ParseNumber, 1000)(text)
	return value / 1000, err
}

// ParseRackUnits reads a height, which may be zero: "4" or "4U".
func ParseRackUnits(text string) (float64, error) { return rackUnits(units.ParseNumber)(text) }

// ParseServerUnits reads a server's height, which can't be zero.
func ParseServerUnits(text string) (float64, error) { return sized(ParseRackUnits)(text) }

// ParsePrice reads a price an hour. Its currency is empty for a bare number.
func ParsePrice(text string) (price float64, currency string, err error) {
	amount, currency := splitPrice(text)
	price, err = sized(units.ParsePrice)(amount)
	return price, currency, err
}
