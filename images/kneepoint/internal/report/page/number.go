package page

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Absent stands in a table for a figure that wasn't measured.
const Absent = "–"

// Number shows three significant digits, and every digit before the point: 12,345, 201, 1.5, 0.0123.
func Number[N int | float64](number N) string {
	value := float64(number)
	if !finite(value) {
		return Absent
	}
	if value == 0 {
		return "0"
	}
	return decimals(value, 2-int(math.Floor(math.Log10(math.Abs(value)))))
}

// Maybe is Number, or Absent for nil.
func Maybe(value *float64) string {
	if value == nil {
		return Absent
	}
	return Number(*value)
}

// Span shows a range: "980 to 1,050".
func Span(low, high *float64) string { return Maybe(low) + " to " + Maybe(high) }

// Percent shows a share of 1.
func Percent(share float64) string {
	if !finite(share) {
		return Absent
	}
	return Number(100*share) + "%"
}

// MaybePercent is Percent, or Absent for nil.
func MaybePercent(share *float64) string {
	if share == nil {
		return Absent
	}
	return Percent(*share)
}

// Count shows a count of things, with the plural's s: "1 trial", "2 trials".
func Count(count int, thing string) string {
	return Number(count) + " " + english.PluralWord(count, thing, thing+"s")
}

// decimals rounds to at most so many places.
func decimals(value float64, places int) string {
	text := message.NewPrinter(language.English).Sprintf("%."+strconv.Itoa(min(max(places, 0), 12))+"f", value)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
