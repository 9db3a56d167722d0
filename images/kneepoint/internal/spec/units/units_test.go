package units

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
)

// check parses each accepted text to its value, and each refused text to an error holding the given words.
func check[T comparable](t *testing.T, parse func(string) (T, error), accepted map[string]T, refused map[string]string) {
	t.Helper()
	for text, want := range accepted {
		if got, err := parse(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", " ", "abc", "NaN", "Inf", "-Inf", "-1", "1e999", "0x10", ".", ",", "1..2", "1 2", "k", "%", "s"} {
		if _, listed := refused[text]; !listed {
			refused[text] = ""
		}
	}
	for text, want := range refused {
		if got, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestParseNumber(t *testing.T) {
	check(t, ParseNumber, map[string]float64{
		"0": 0, "\t12\n": 12, "+3": 3, "1.5": 1.5, "1,5": 1.5, ".5": 0.5, "0.500": 0.5, "0,125": 0.125, "1e3": 1000,
		"1,234.5": 1234.5, "1.234,5": 1234.5, "1\u00a0234,5": 1234.5, "1'234.5": 1234.5, "1,234,567": 1234567, "1,23,456": 123456, "1234.500": 1234.5,
	}, map[string]string{
		"": "empty", "-1": "negative", "1e999": "too large", "1,500": "write 1500 or 1.5", "1.500": "write 1500 or 1.5",
		"1,536": "write 1536 or 1.5360", "1.536": "write 1536 or 1.5360", "12,34,5": "not a number", "1.2.3": "not a number",
	})
}

func TestParsePrice(t *testing.T) {
	check(t, ParsePrice, map[string]float64{"3.060": 3.06, "1.536": 1.536, "12.000": 12, "0,320": 0.32, "3,06": 3.06, "1,234.5": 1234.5},
		map[string]string{"3,060": "write 3060 or 3.06"})
}

func TestNotationSettlesAmbiguity(t *testing.T) {
	check(t, DecimalPoint.Number, map[string]float64{"1.500": 1.5, "1,500": 1500}, map[string]string{"1,5": "decimal point"})
	check(t, DecimalComma.Number, map[string]float64{"1.500": 1500, "1,500": 1.5}, map[string]string{"1.5": "decimal comma"})
}

func TestParseRate(t *testing.T) {
	check(t, ParseRate, map[string]int{
		"5000": 5000, "5k": 5000, "5 K": 5000, "1.1k": 1100, "1,5k": 1500, "5,000": 5000, "5 000": 5000, "5_000": 5000,
		"2M": 2000000, "5k rps": 5000, "200/s": 200, "200 req/s": 200, "5000.0": 5000, "5e3": 5000,
	}, map[string]string{
		"0": "at least 1", "1.5": "whole", "5.000": "write 5000 or 5", "1,500k": "ambiguous", "5m": "suffix", "9999M": "too large", "rps": "not a number",
	})
}

func TestParseCount(t *testing.T) {
	check(t, ParseCount, map[string]int{"0": 0, "962": 962, "1k": 1000}, map[string]string{"1e-20": "whole", "1e308M": "too large"})
}

func TestParseDuration(t *testing.T) {
	check(t, ParseDuration, map[string]time.Duration{
		"2s": 2 * time.Second, "2000ms": 2 * time.Second, "2 Seconds": 2 * time.Second, "1,5s": 1500 * time.Millisecond, "0": 0, "0s": 0,
		"5 min": 5 * time.Minute, "1m30s": 90 * time.Second, "1h 30m": 90 * time.Minute, "250µs": 250 * time.Microsecond,
		"1.536s": 1536 * time.Millisecond, "1,25s": 1250 * time.Millisecond,
	}, map[string]string{
		"2": "write 2s or 2ms", "-2s": "negative", "-1m30s": "negative", "2d": "unknown unit", "2,000ms": "write 2000 or 2", "1e9h": "too long", "1e-12s": "shorter",
		"1.536ms": "ambiguous", "1.500s": "ambiguous", "500,1000ms": "one value", "20,50ms": "one value",
	})
}

func TestParseShare(t *testing.T) {
	check(t, ParseShare, map[string]float64{"1%": 0.01, "0.01": 0.01, "0,7 %": 0.007, "0": 0, "100%": 1, "1.500%": 0.015},
		map[string]string{"1": "(1%)", "5": "(5%)", "101%": "more than", "1x": "not a share"})
}

func TestParsePercentile(t *testing.T) {
	check(t, ParsePercentile, map[string]float64{"99": 99, "p99.9": 99.9, "P99,9": 99.9, "p(95)": 95, "99.000%": 99, "99th": 99, "100": 100},
		map[string]string{"0.99": "99 for 0.99", "p999": "p99.9", "0": "not a percentile", "p": "not a number",
			"95,99": "if 95.99 is meant", "p99,95": "one value", "99,100": "one value", "50,95,99": "not a number", "95 99": "not a number",
		})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "5k", "1,500", "1.234,5", "2000ms", "1m30s", "0.1%", "p(99.9)", "1e308M", "-0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		hasDigit := strings.ContainsAny(text, "0123456789")
		if value, err := ParseNumber(text); err == nil {
			if !hasDigit || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
				t.Errorf("ParseNumber(%q) = %v", text, value)
			}
			if again, err := DecimalPoint.Number(strconv.FormatFloat(value, 'g', -1, 64)); err != nil || again != value {
				t.Errorf("%v came back as %v, %v", value, again, err)
			}
		}
		if rate, err := ParseRate(text); err == nil && (rate < 1 || rate > MaxCount) {
			t.Errorf("ParseRate(%q) = %v", text, rate)
		}
		if duration, err := ParseDuration(text); err == nil && (!hasDigit || duration < 0) {
			t.Errorf("ParseDuration(%q) = %v", text, duration)
		}
		if share, err := ParseShare(text); err == nil && (!hasDigit || share < 0 || share > 1) {
			t.Errorf("ParseShare(%q) = %v", text, share)
		}
		if percentile, err := ParsePercentile(text); err == nil && (percentile <= 1 || percentile > 100) {
			t.Errorf("ParsePercentile(%q) = %v", text, percentile)
		}
	})
}
