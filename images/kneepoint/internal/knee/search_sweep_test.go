package knee_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

var twoSeconds = spec.SLA{LatencyMS: 2000, Percentile: 99}

func at(rate int, latencies ...float64) (trials []knee.Observation) {
	for _, latency := range latencies {
		trials = append(trials, knee.Observation{Rate: rate, DurationS: 300, Verdict: verdict(latency <= 2000), LatencyMS: new(latency)})
	}
	return trials
}

func TestSweepRules(t *testing.T) {
	bumpy := slices.Concat(at(100, 10, 10), at(200, 100, 3000), at(300, 5000, 5000), at(400, 1000, 4000), at(500, 9000, 9000))
	one := func(t knee.Observation) []knee.Observation { t.Rate = 200; return append(at(100, 10), t) }
	for name, c := range map[string]struct {
		aggregate spec.Aggregate
		rule      spec.Rule
		trials    []knee.Observation
		want      string
	}{
		"geomean forgives a slow repeat":    {spec.Geomean, spec.FirstBreak, bumpy, "200 requests/s (200 passed, 300 failed"},
		"a geomean equal to the SLA passes": {spec.Geomean, spec.HighestPass, bumpy, "400 requests/s (400 passed, 500 failed"},
		"worst does not forgive":            {spec.Worst, spec.HighestPass, bumpy, "100 requests/s (100 passed, 200 failed"},
		"just over fails":                   {spec.Geomean, spec.FirstBreak, at(100, 2000.001), "below 100"},
		"the first rate breaks":             {spec.Worst, spec.FirstBreak, slices.Concat(at(100, 3000), at(200, 10)), "below 100"},
		"the last rate passes":              {spec.Worst, spec.HighestPass, slices.Concat(at(100, 3000), at(200, 10)), "at least 200"},
		"lost requests fail a quick rate":   {spec.Geomean, spec.FirstBreak, one(knee.Observation{Verdict: record.Fail, LatencyMS: new(5.0), Lost: true}), "100 requests/s (100 passed, 200 failed"},
		"most repeats missed":               {spec.Geomean, spec.FirstBreak, slices.Concat(at(100, 10), at(200, 10, 3000, 3000)), "100 requests/s (100 passed, 200 failed"},
		"a quick failure stands":            {spec.Geomean, spec.FirstBreak, slices.Concat(at(200, 10, 10), one(knee.Observation{Verdict: record.Fail, LatencyMS: new(5.0)})), "100 requests/s (100 passed, 200 failed"},
		"a shortfall fails":                 {spec.Geomean, spec.FirstBreak, one(knee.Observation{Verdict: record.Pass, LatencyMS: new(5.0), AchievedRPS: new(189.0)}), "100 requests/s (100 passed, 200 failed"},
		"95% is served":                     {spec.Geomean, spec.FirstBreak, one(knee.Observation{Verdict: record.Pass, LatencyMS: new(5.0), AchievedRPS: new(190.0)}), "at least 200"},
		"a queue inside the SLA is served":  {spec.Geomean, spec.FirstBreak, one(knee.Observation{Verdict: record.Pass, DurationS: 20, LatencyMS: new(1900.0), AchievedRPS: new(182.0)}), "at least 200"},
		"no latency fails":                  {spec.Geomean, spec.FirstBreak, one(knee.Observation{Verdict: record.Fail}), "100 requests/s (100 passed, 200 failed"},
		"an invalid rate is left out":       {spec.Geomean, spec.FirstBreak, one(knee.Observation{Verdict: record.Invalid, LatencyMS: new(9000.0)}), "at least 100"},
	} {
		knee, err := knee.Estimate(spec.Search{Strategy: spec.Sweep, SLA: twoSeconds, Aggregate: c.aggregate, Rule: c.rule}, c.trials)
		if err != nil || !strings.HasPrefix(knee.String(), c.want) {
			t.Errorf("%s: got %s, %v; want %s", name, knee, err, c.want)
		}
	}
}

func TestSweepAggregatesAtTheKnee(t *testing.T) {
	trials := at(100, 10, 1000)
	trials[0].AchievedRPS, trials[1].AchievedRPS = new(102.01), new(96.04)
	config := spec.Search{Strategy: spec.Sweep, SLA: twoSeconds}
	found, err := knee.Estimate(config, trials)
	if err != nil || math.Abs(*found.LatencyMS-100) > 1e-9 || math.Abs(*found.AchievedRPS-98.98) > 1e-9 {
		t.Errorf("got %+v, %v", found, err)
	}
	trials[1].AchievedRPS = nil
	if knee, _ := knee.Estimate(config, trials); knee.AchievedRPS != nil {
		t.Errorf("a missing throughput gave %v", *knee.AchievedRPS)
	}
}

func TestSweepOrder(t *testing.T) {
	script := func(verdicts string) server {
		return func(index int, _ knee.Step) record.Verdict {
			return map[byte]record.Verdict{'p': record.Pass, 'f': record.Fail, 'i': record.Invalid}[verdicts[index]]
		}
	}
	for name, c := range map[string]struct {
		repeats, stop, limit int
		verdicts             string
		want                 []int
	}{
		"every rate":                   {2, 0, 0, "ppffffffff", []int{1, 1, 2, 2, 3, 3, 4, 4, 5, 5}},
		"two failing rates in a row":   {1, 2, 0, "fpff", []int{1, 2, 3, 4}},
		"up to the maximum":            {1, 0, 3, "ppp", []int{1, 2, 3}},
		"each invalid trial repeated":  {2, 1, 0, "ipipff", []int{1, 1, 1, 1, 2, 2}},
		"a rate with nothing valid":    {1, 0, 0, "pii", []int{1, 2, 2}},
		"a rate with too few repeated": {2, 1, 0, "piiff", []int{1, 1, 1, 2, 2}},
	} {
		config := spec.Search{
			Strategy: spec.Sweep, SLA: twoSeconds, DurationS: 5, Rates: []int{1, 2, 3, 4, 5}, MaxInvalid: 1,
			Repeats: c.repeats, StopAfterFailures: c.stop, MaxRPS: c.limit,
		}
		if _, trials := mustDrive(t, config, script(c.verdicts)); !slices.Equal(rates(trials), c.want) {
			t.Errorf("%s: offered %v, want %v", name, rates(trials), c.want)
		}
	}
}
