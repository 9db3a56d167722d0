package units

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var twoPercentiles = regexp.MustCompile(`^\d+,([1-9]\d|100)$`)

// ParseShare reads a share from 0 to 1, written "1%" or "0.01". A bare "1" is refused, as it may mean 1%.
func ParseShare(text string) (float64, error) {
	text = strings.TrimSpace(text)
	number, unit := SplitUnit(text)
	value, err := smallNumber(number)
	switch {
	case err != nil:
		return 0, fmt.Errorf("want a share such as 1%% or 0.01: %w", err)
	case unit == "%" && value > 100:
		return 0, fmt.Errorf("%.40q is more than 100%%", text)
	case unit == "%":
		// Shifting the decimal text keeps 0.7% equal to 0.007, which dividing by 100 does not.
		return strconv.ParseFloat(strconv.FormatFloat(value, 'f', -1, 64)+"e-2", 64)
	case unit != "":
		return 0, fmt.Errorf("%.40q is not a share: write 1%% or 0.01", text)
	case value >= 1:
		return 0, fmt.Errorf("%.40q %w: write a percentage with its sign (%s%%), or a fraction below 1", text, ErrAmbiguous, text)
	}
	return value, nil
}

// ParsePercentile reads a percentile above 1 and up to 100: "99", "p99.9", "p(95)", "99%" or "99th".
func ParsePercentile(text string) (float64, error) {
	text = strings.TrimSpace(text)
	bare := strings.ToLower(text)
	if len(bare) > 1 && bare[0] == 'p' {
		bare = bare[1:]
		if strings.HasPrefix(bare, "(") && strings.HasSuffix(bare, ")") {
			bare = bare[1 : len(bare)-1]
		}
	}
	number, unit := SplitUnit(bare)
	value, err := smallNumber(number)
	switch {
	case twoPercentiles.MatchString(number):
		return 0, maybeTwo(text)
	case err != nil:
		return 0, fmt.Errorf("want a percentile such as 99 or p99.9: %w", err)
	case unit != "" && unit != "%" && unit != "th", value == 0, value > 100:
		return 0, fmt.Errorf("%.40q is not a percentile: write 99 or p99.9, up to 100", text)
	case value <= 1:
		return 0, fmt.Errorf("%.40q %w: write a percentile out of 100, such as 99 for 0.99", text, ErrAmbiguous)
	}
	return value, nil
}

// smallNumber reads a number known to be below 1,000, in which any mark must be a decimal one.
func smallNumber(text string) (float64, error) {
	value, err := Either.Number(text)
	if errors.Is(err, ErrAmbiguous) {
		return DecimalPoint.Number(strings.ReplaceAll(text, ",", "."))
	}
	return value, err
}
