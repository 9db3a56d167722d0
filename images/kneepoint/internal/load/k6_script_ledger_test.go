package load

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// scriptSamples returns what k6 would print of iterations that send one request to one queue, and then sleep.
func scriptSamples(rate, vus int, serviceMS func(atMS float64) float64, delayMS float64, sleep func(n int) float64) (samples []sample) {
	const epoch = 1e12
	freeAt, servedAt := make([]float64, vus), 0.0
	for n := range 100 * rate {
		at := float64(n) * 1000 / float64(rate)
		vu := slices.IndexFunc(freeAt, func(free float64) bool { return free <= at })
		if vu < 0 {
			samples = append(samples, sample{metric: metricDropped, atMS: epoch + at})
			continue
		}
		servedAt = max(servedAt, at) + serviceMS(max(servedAt, at))
		took, sleepMS := servedAt+delayMS-at, sleep(n)
		freeAt[vu] = at + took + sleepMS + 0.001
		samples = append(samples, sample{metric: metricBegun, vu: vu, atMS: epoch + at},
			sample{metric: metricDuration, vu: vu, atMS: epoch + at + took, value: took, status: "200", method: "GET", name: "http://a/v1/items/17?q=1"},
			sample{metric: metricEnded, vu: vu, atMS: epoch + at + took + sleepMS, value: took + sleepMS})
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.atMS, b.atMS) })
	return samples
}

func TestAScriptsIterationsAreJudgedByTheirRequests(t *testing.T) {
	steady := func(capacity float64) func(float64) float64 { return func(float64) float64 { return 1000 / capacity } }
	stalled := false
	stallOnce := func(atMS float64) float64 {
		if atMS < 10_000 || stalled {
			return 1
		}
		stalled = true
		return 800
	}
	for name, c := range map[string]struct {
		rate, vus        int
		service          func(float64) float64
		delayMS, sleepMS float64
		verdict          record.Verdict
		says             string
	}{
		"sleeps are not latency":             {100, 0, steady(200), 0, 3000, record.Pass, ""},
		"just under the knee":                {208, 0, steady(200), 0, 0, record.Pass, ""},
		"just over the knee":                 {213, 0, steady(200), 0, 0, record.Fail, "late"},
		"drops count":                        {400, 0, steady(200), 0, 0, record.Fail, "dropped"},
		"frozen":                             {100, 0, func(atMS float64) float64 { return max(1, atMS-5000) }, 0, 0, record.Fail, "unanswered"},
		"too few VUs for the idle service":   {100, 50, steady(1e6), 900, 0, record.Invalid, "load-pods="},
		"too few VUs for a tolerable stall":  {100, 20, stallOnce, 0, 0, record.Invalid, "load-pods="},
		"too few VUs, but overloaded anyway": {300, 50, steady(200), 0, 0, record.Fail, "dropped"},
	} {
		t.Run(name, func(t *testing.T) {
			config, lengthS := configFor(spec.K6, ""), (c.delayMS+c.sleepMS+5)/1000
			config.Workload, config.Threads, config.Iteration = spec.K6Script, c.vus, spec.Iteration{LengthS: lengthS, MeanS: lengthS, Requests: 1}
			o, _ := judgeScript(t, config, c.rate, c.service, c.delayMS, func(int) float64 { return c.sleepMS })
			if expect(t, o, c.verdict, c.says); o.Due != int64(20*c.rate) || o.Requests[0].Name != "GET /v1/items/ID" {
				t.Errorf("%d were due, of %+v", o.Due, o.Requests[0].Name)
			}
			if c.verdict == record.Pass && (*o.AchievedRPS < 0.99*float64(min(c.rate, 200)) || (c.rate < 200 && o.Unserved > 0)) {
				t.Errorf("got %s, with a backlog of %d", o.Summary(), o.Unserved)
			}
		})
	}
}

func judgeScript(t *testing.T, config spec.Load, rate int, serviceMS func(float64) float64, delayMS float64, sleep func(int) float64) (record.Outcome, record.Part) {
	book := newScriptLedger(config, rate, 20*time.Second)
	part := record.Part{Rate: rate, Generator: record.Generator{MostInFlight: book.vus}}
	if !slices.ContainsFunc(scriptSamples(rate, book.vus, serviceMS, delayMS, sleep), book.enter) || book.fill(&part) != nil {
		t.Fatal("the ledger never ended")
	}
	return judge(config, Request{Rate: rate, Duration: 20 * time.Second}, part), part
}

func TestALongSleepThatTheTryMissedIsNotTheApplicationsFault(t *testing.T) {
	config := configFor(spec.K6, "")
	config.Workload, config.Iteration = spec.K6Script, spec.Iteration{LengthS: 0.005, MeanS: 0.005, Requests: 1}
	for _, want := range []record.Verdict{record.Invalid, record.Pass} {
		o, part := judgeScript(t, config, 100, func(float64) float64 { return 1 }, 0, func(n int) float64 { return 30_000 * float64(n%10/9) })
		expect(t, o, want, "")
		config.Iteration = part.Iteration
	}
}
