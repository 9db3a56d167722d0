package params

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

var (
	rangeMark     = regexp.MustCompile(`\s*(\.\.|/)\s*`)
	groupedStart  = regexp.MustCompile(`^\d{1,2},\d{3}\b|^\d,\d{1,2}[kKM]`)
	listSeparator = regexp.MustCompile(`\s*[,;]\s*|\s+`)
)

// ParseRates reads a rising list of rates and ranges, such as "1k,2k" or "500,5000..18000/500".
// A range is FIRST..LAST/STEP, and its steps must land on LAST.
func ParseRates(text string) ([]int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("no rates are given: write a range such as 5000..18000/500, or a list such as 1k,2k")
	}
	var rates []int
	for _, item := range listSeparator.Split(rangeMark.ReplaceAllString(text, "$1"), -1) {
		if len(item) >= 3 && item[0] == '0' && item[1] != '.' {
			return nil, fmt.Errorf("rates %q: commas and spaces separate rates, so write 5000 or 5k for five thousand", text)
		}
		more, err := parseRange(item)
		if err != nil {
			return nil, fmt.Errorf("rates %q: %w", text, err)
		}
		if len(rates) > 0 && more[0] <= rates[len(rates)-1] {
			return nil, fmt.Errorf("rates %q must rise, but %d follows %d", text, more[0], rates[len(rates)-1])
		}
		if rates = append(rates, more...); len(rates) > spec.TrialLimit {
			return nil, fmt.Errorf("rates %q are more than %d", text, spec.TrialLimit)
		}
	}
	if grouped := groupedStart.FindString(text); grouped != "" && rates[1] >= 10*rates[0] {
		return nil, fmt.Errorf("rates %q: %s may be one rate or two: drop the comma, or put a space after it", text, grouped)
	}
	return rates, nil
}

func parseRange(item string) ([]int, error) {
	firstText, rest, isRange := strings.Cut(item, "..")
	first, err := units.ParseRate(firstText)
	if err != nil {
		return nil, fmt.Errorf("%w (a range is written 5000..18000/500)", err)
	}
	if !isRange {
		return []int{first}, nil
	}
	lastText, stepText, hasStep := strings.Cut(rest, "/")
	if !hasStep {
		return nil, fmt.Errorf("the range %s needs a step, as in 5000..18000/500", item)
	}
	last, err := units.ParseRate(lastText)
	if err != nil {
		return nil, fmt.Errorf("the end of the range: %w", err)
	}
	step, err := units.ParseRate(stepText)
	if err != nil {
		return nil, fmt.Errorf("the step of the range: %w", err)
	}
	steps := (last - first) / step
	switch {
	case last < first:
		return nil, fmt.Errorf("the range %s ends below its start", item)
	case steps >= spec.TrialLimit:
		return nil, fmt.Errorf("the range %s has more than %d rates", item, spec.TrialLimit)
	case first+steps*step != last:
		return nil, fmt.Errorf("steps of %d from %d miss %d: end the range at %d or %d", step, first, last, first+steps*step, first+(steps+1)*step)
	}
	return lo.RangeWithSteps(first, last+1, step), nil
}
