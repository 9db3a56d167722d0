package compare

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// Figures stay within these limits so that no product or quotient of them overflows.
const smallest, largest = 1e-9, 1e15

var (
	perHour      = regexp.MustCompile(`(?i)\s*(/|per )\s*(h|hr|hour)$`)
	currencySign = regexp.MustCompile(`(?i)(?:US)?\p{Sc}|(?:USD|EUR|GBP)`)
	currencyCode = strings.NewReplacer("US$", dollar, "USD", dollar, "EUR", "€", "GBP", "£")
)

// parser reads a number.
type parser = func(string) (float64, error)

func checkSize(value float64) error {
	switch {
	case value == 0:
		return errors.New("must be above 0")
	case value < smallest || value > largest:
		return fmt.Errorf("%g is not from %g to %g", value, smallest, largest)
	}
	return nil
}

// sized makes a parser refuse zero, and figures of absurd size.
func sized(parse parser) parser {
	return func(text string) (float64, error) {
		value, err := parse(text)
		if err != nil {
			return 0, err
		}
		return value, checkSize(value)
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

// sharedCurrency returns the currency of all the prices. Bare numbers are in that of the others, or in dollars.
func sharedCurrency(systems []System) (string, error) {
	var first System
	for _, s := range systems {
		switch {
		case s.PricePerHour == nil || s.currency == "":
		case first.currency == "":
			first = s
		case s.currency != first.currency:
			return "", fmt.Errorf("%s is priced in %s and %s in %s: give all prices in one currency", first.Name, first.currency, s.Name, s.currency)
		}
	}
	return cmp.Or(first.currency, dollar), nil
}
