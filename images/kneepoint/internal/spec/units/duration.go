package units

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// twoRoundNumbers matches 500,1000 and 20,50, as a decimal would be typed without its last zero.
var twoRoundNumbers = regexp.MustCompile(`^[1-9]\d*,[1-9]\d*0$`)

// DurationUnit returns the length of a unit of time such as "ms", "sec" or "minutes", in any letter case.
func DurationUnit(name string) (time.Duration, bool) {
	switch strings.ToLower(name) {
	case "ns", "nsec", "nanosecond", "nanoseconds":
		return time.Nanosecond, true
	case "us", "µs", "μs", "usec", "usecs", "microsecond", "microseconds":
		return time.Microsecond, true
	case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	}
	return 0, false
}

// ParseDuration reads "2s", "2000 ms", "1,5s", "5 min" or "1m30s". Only zero may go without a unit.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	number, name := SplitUnit(text)
	unit, known := DurationUnit(name)
	value, err := ParseNumber(number)
	// Programs print 1.536s, and nobody groups thousands of seconds so exactly.
	if errors.Is(err, ErrAmbiguous) && unit >= time.Second && strings.Contains(number, ".") && !strings.HasSuffix(number, "0") {
		value, err = DecimalPoint.Number(number)
	}
	if err == nil && twoRoundNumbers.MatchString(number) {
		return 0, maybeTwo(text)
	}
	if err != nil {
		if NotationOf(number) == Either && strings.ContainsAny(strings.ToLower(number), "hms") {
			sum, sumErr := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
			if sumErr == nil && sum > 0 {
				return sum, nil
			}
		}
		return 0, fmt.Errorf("want a duration such as 2s or 200ms: %w", err)
	}
	if name == "" {
		if value == 0 {
			return 0, nil
		}
		return 0, fmt.Errorf("%.40q %w without a unit: write %ss or %sms", text, ErrAmbiguous, text, text)
	}
	if !known {
		return 0, fmt.Errorf("%.40q has the unknown unit %.40q: use us, ms, s, m or h", text, name)
	}
	nanoseconds := math.Round(value * float64(unit))
	switch {
	case nanoseconds >= math.MaxInt64:
		return 0, fmt.Errorf("%.40q is too long", text)
	case nanoseconds == 0 && value > 0:
		return 0, fmt.Errorf("%.40q is shorter than a nanosecond", text)
	}
	return time.Duration(nanoseconds), nil
}
