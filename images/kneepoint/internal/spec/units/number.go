// Package units reads numbers, rates, durations and shares as people type them.
// Empty, negative, non-numeric and ambiguous text is an error, never zero.
package units

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Notation says which of the point and the comma marks decimals. The other may group thousands.
type Notation int

const (
	// Either accepts both marks and refuses text, such as 1,500, whose value depends on the choice.
	Either Notation = iota
	// DecimalPoint reads 1,234.5.
	DecimalPoint
	// DecimalComma reads 1.234,5.
	DecimalComma
)

// ErrAmbiguous is wrapped by the error for text that has two plausible values.
var ErrAmbiguous = errors.New("is ambiguous")

var (
	errEmpty = errors.New("the value is empty")

	// Spaces, apostrophes and underscores only ever group thousands.
	groupMarks = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "_", " ")

	pointNumber = numberPattern(`\.`, `,`)
	commaNumber = numberPattern(`,`, `\.`)
	quantity    = regexp.MustCompile(`^(.*[0-9.,])[\s\p{Zs}]*([^0-9.,]*)$`)
)

func numberPattern(decimal, group string) *regexp.Regexp {
	whole := `(\d+|[1-9]\d{0,2}( \d{3})+|[1-9]\d{0,2}(` + group + `\d{3})+|[1-9]\d?(` + group + `\d{2})+` + group + `\d{3})`
	return regexp.MustCompile(`^\+?(` + whole + `(` + decimal + `\d*)?|` + decimal + `\d+)([eE][-+]?\d+)?$`)
}

// ParseNumber reads a finite number that is not negative. It refuses 1,500 and 1.500.
func ParseNumber(text string) (float64, error) { return Either.Number(text) }

// ParsePrice is ParseNumber for an hour's price. Price lists give three decimals, so 3.060 is 3.06.
func ParsePrice(text string) (float64, error) {
	value, err := ParseNumber(text)
	if errors.Is(err, ErrAmbiguous) && strings.Contains(text, ".") {
		return DecimalPoint.Number(text)
	}
	return value, err
}

// Number reads a finite number that is not negative, written in this notation.
func (n Notation) Number(text string) (float64, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, errEmpty
	}
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "−") {
		if strings.ContainsAny(text, "0123456789") {
			return 0, fmt.Errorf("%.40q is negative", text)
		}
	}
	point, comma := readings(text)
	var plain string
	switch {
	case point == "" && comma == "":
		return 0, fmt.Errorf("%.40q is not a number", text)
	case n == DecimalPoint && point == "":
		return 0, fmt.Errorf("%.40q is not a number with a decimal point", text)
	case n == DecimalComma && comma == "":
		return 0, fmt.Errorf("%.40q is not a number with a decimal comma", text)
	case n == DecimalPoint || comma == "":
		plain = point
	case n == DecimalComma || point == "" || point == comma:
		plain = comma
	default:
		return 0, ambiguous(text, point, comma)
	}
	value, err := strconv.ParseFloat(plain, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is too large", text)
	}
	return value, nil
}

// NotationOf returns the only notation in which text is a number, or Either if it tells nothing.
func NotationOf(text string) Notation {
	switch point, comma := readings(strings.TrimSpace(text)); {
	case point != "" && comma == "":
		return DecimalPoint
	case point == "" && comma != "":
		return DecimalComma
	default:
		return Either
	}
}

// SplitUnit separates "12.5 ms" into "12.5" and "ms". Text with no digit is all number, and so fails as one.
func SplitUnit(text string) (number, unit string) {
	text = strings.TrimSpace(text)
	match := quantity.FindStringSubmatch(text)
	if match == nil {
		return text, ""
	}
	return match[1], match[2]
}

// readings returns text in Go's syntax under each notation, or "" where it doesn't fit.
func readings(text string) (point, comma string) {
	text = groupMarks.Replace(text)
	if pointNumber.MatchString(text) {
		point = strings.NewReplacer(" ", "", ",", "").Replace(text)
	}
	if commaNumber.MatchString(text) {
		comma = strings.NewReplacer(" ", "", ".", "", ",", ".").Replace(text)
	}
	return point, comma
}

func ambiguous(text, whole, decimal string) error {
	if strings.Contains(whole, ".") {
		whole, decimal = decimal, whole
	}
	if strings.HasSuffix(decimal, "0") {
		decimal = strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
	} else if !strings.ContainsAny(decimal, "eE") {
		decimal += "0"
	}
	return fmt.Errorf("%.40q %w: write %s or %s", text, ErrAmbiguous, whole, decimal)
}

// maybeTwo is the error for text whose comma may mark decimals, or stand between two values.
func maybeTwo(text string) error {
	return fmt.Errorf("%.40q %w: give one value, and if %s is meant, write that", text, ErrAmbiguous, strings.ReplaceAll(text, ",", "."))
}
