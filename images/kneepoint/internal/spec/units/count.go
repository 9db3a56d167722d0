package units

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
)

// MaxCount is the largest count or rate accepted. It fits an int on every platform.
const MaxCount = math.MaxInt32

var perSecond = regexp.MustCompile(`(?i)[\s\p{Zs}]*([rq]ps|(r|req|reqs|requests)?\s*/\s*(s|sec|second))$`)

// ParseCount reads a whole number, zero included: "962", "5k", "1.5k", "5,000" or "1M".
func ParseCount(text string) (int, error) { return Either.Count(text) }

// ParseRate reads a positive whole number of requests per second: "5000", "5k" or "5k rps".
func ParseRate(text string) (int, error) { return Either.Rate(text) }

// Count is ParseCount for text in a known notation.
func (n Notation) Count(text string) (int, error) {
	// Nobody writes a whole number with three decimals after a comma, so 5,000 is five thousand.
	if number, unit := SplitUnit(text); n == Either && unit == "" && strings.Contains(number, ",") && NotationOf(number) == Either {
		n = DecimalPoint
	}
	value, err := n.scaled(text)
	if err != nil {
		return 0, err
	}
	whole := math.Round(value)
	switch {
	case whole > MaxCount:
		return 0, fmt.Errorf("%.40q is too large: the limit is %d", strings.TrimSpace(text), MaxCount)
	case math.Abs(value-whole) > 1e-12*whole:
		return 0, fmt.Errorf("%.40q is not a whole number", strings.TrimSpace(text))
	}
	return int(whole), nil
}

// Rate is ParseRate for text in a known notation.
func (n Notation) Rate(text string) (int, error) {
	rate, err := n.Count(withoutPerSecond(text))
	if err == nil && rate == 0 {
		return 0, errors.New("a rate must be at least 1 request per second")
	}
	return rate, err
}

// Throughput reads a measured rate, which may be fractional or zero: "4987.2" or "4.9k rps".
func (n Notation) Throughput(text string) (float64, error) { return n.scaled(withoutPerSecond(text)) }

func withoutPerSecond(text string) string {
	if rest := perSecond.ReplaceAllString(strings.TrimSpace(text), ""); rest != "" {
		return rest
	}
	return text
}

func (n Notation) scaled(text string) (float64, error) {
	number, unit := SplitUnit(text)
	value, err := n.Number(number)
	scale, known := map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6}[unit]
	if err != nil && !known {
		// What looked like a suffix is just more of the text, and belongs in the message.
		return 0, fmt.Errorf("%.40q is not a number", strings.TrimSpace(text))
	}
	if err != nil {
		return 0, err
	}
	if !known {
		return 0, fmt.Errorf("%.40q has the unknown suffix %.40q: write 5000, 5k or 1M", strings.TrimSpace(text), unit)
	}
	if math.IsInf(value*scale, 0) {
		return 0, fmt.Errorf("%.40q is too large", strings.TrimSpace(text))
	}
	return value * scale, nil
}
