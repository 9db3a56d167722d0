package params_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func TestParseRates(t *testing.T) {
	for text, want := range map[string][]int{
		"1k,2k": {1000, 2000}, "100, 200 300": {100, 200, 300}, "50,100": {50, 100}, "7": {7}, "5, 500": {5, 500},
		"5000..6000/500": {5000, 5500, 6000}, "100, 1k .. 2k / 0.5k": {100, 1000, 1500, 2000},
	} {
		if got, err := params.ParseRates(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"": "no rates", "5,000": "write 5000", "1,500": "one rate or two", "2k,1k": "must rise", "1k,,2k": "empty", "1k..2k": "needs a step",
		"2k..1k/100": "below its start", "1k..2k/0": "at least 1", "1k..2k/300": "1900 or 2200", "1..1M/1": "more than 1000", "1k-2k": "5000..18000/500",
	} {
		if got, err := params.ParseRates(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestValidateGathersEveryProblem(t *testing.T) {
	for want, config := range map[string]spec.Search{
		"duration start-rate":                 {},
		"search":                              {Strategy: "binary", DurationS: 1},
		"max-rate deciding-trials":            {StartRPS: 1, DurationS: 1, MaxRPS: 5, RateStep: 10, DecidingTrials: 1},
		"rates sla":                           {Strategy: spec.Sweep, DurationS: 1},
		"max-rate rates rates aggregate rule": {Strategy: spec.Sweep, DurationS: 1, Rates: []int{30, 25}, RateStep: 10, MaxRPS: 20, Aggregate: "mean", Rule: "x", SLA: spec.SLA{LatencyMS: 2000}},
	} {
		var names []string
		for _, problem := range config.Validate() {
			name, _, _ := strings.Cut(problem.Error(), ":")
			names = append(names, name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %v, want problems with %s", errors.Join(config.Validate()...), want)
		}
	}
}

func FuzzParseRates(f *testing.F) {
	for _, seed := range []string{"5000..18000/500", "1k,2k", "1,500", "1...3/1", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rates, err := params.ParseRates(text)
		if err != nil {
			return
		}
		if problems := (spec.Search{Strategy: spec.Sweep, DurationS: 1, SLA: spec.SLA{LatencyMS: 2000}, Rates: rates}).Validate(); len(problems) > 0 {
			t.Errorf("%q gave %v: %v", text, rates, problems)
		}
	})
}
