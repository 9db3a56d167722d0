//go:build integration

package observe_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/promtest"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
)

var sla = spec.SLA{LatencyMS: 100, Percentile: 99}

type monitoring struct {
	prometheus observe.Client
	gatewayURL string
}

func startMonitoring(t *testing.T) monitoring {
	folder := t.TempDir()
	gateway := promtest.Serve(t, "/-/ready", "prometheus-pushgateway", "--persistence.file=")
	config := filepath.Join(folder, "prometheus.yaml")
	scrape := fmt.Sprintf("scrape_configs: [{job_name: gateway, honor_labels: true, scrape_interval: 2s, static_configs: [{targets: [%q]}]}]", gateway)
	if err := os.WriteFile(config, []byte(scrape), 0o600); err != nil {
		t.Fatal(err)
	}
	client, err := observe.NewClient("http://"+promtest.Serve(t, "/-/ready", "prometheus", "--config.file="+config, "--storage.tsdb.path="+folder), http.DefaultTransport)
	if err != nil {
		t.Fatal(err)
	}
	return monitoring{prometheus: client, gatewayURL: "http://" + gateway}
}

func (m monitoring) publish(t *testing.T, runs ...record.Result) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	stamps := map[string]float64{}
	for _, run := range runs {
		stamp, err := publish.Push(ctx, m.gatewayURL, run)
		if err != nil {
			t.Fatal(err)
		}
		stamps[run.Run] = stamp
	}
	for run, stamp := range stamps {
		if err := m.prometheus.AwaitScrape(ctx, run, stamp); err != nil {
			t.Fatal(err)
		}
	}
}

// add appends a trial of 1,000 requests. A latency of 0 is a trial with no reply.
func add(run *record.Result, rate int, phase record.Phase, latencyMS float64, counts record.Counts) {
	counts.Due = 1000
	if latencyMS > sla.LatencyMS {
		counts.Late += 50
	}
	outcome := record.Outcome{Spec: record.TrialSpec{SLA: sla, Probe: phase == record.Probe}, Counts: counts, AchievedRPS: new(float64(rate) * 0.99)}
	if latencyMS > 0 {
		outcome.SLAPercentileMS = &latencyMS
	}
	knee.Decide(&outcome)
	seconds := map[record.Phase]int{record.Probe: 20, record.Deciding: 300}[phase]
	run.Trials = append(run.Trials, record.Trial{Number: len(run.Trials) + 1, Rate: rate, Phase: phase, DurationS: seconds, Outcome: outcome})
}

func newRun(id string, config spec.Search) record.Result {
	run := record.Result{Run: id}
	config.SLA, config.DurationS, config.StartRPS = sla, 300, 100
	run.Plan.Search, run.Plan.Load.SLA = config, sla
	return run
}

// randomRun mixes every kind of trial: on the limit, frozen with a fine percentile, unserved, silent, broken and invalid.
func randomRun(seed uint64) record.Result {
	random := rand.New(rand.NewPCG(seed, 0))
	run := newRun(fmt.Sprint("random-", seed), spec.Search{
		Strategy:  []spec.Strategy{spec.Sweep, spec.Sweep, spec.Bracket, spec.Adaptive}[seed%4],
		Aggregate: []spec.Aggregate{spec.Geomean, spec.Worst}[random.IntN(2)],
		Rule:      []spec.Rule{spec.FirstBreak, spec.HighestPass}[random.IntN(2)],
	})
	for i := range 10 {
		latency, counts, phase := []float64{20, 20, 60, 100, 100, 160}[random.IntN(6)], record.Counts{}, record.Deciding
		if run.Plan.Search.Strategy == spec.Adaptive && i < 4 {
			phase = record.Probe
		}
		kind := random.IntN(25)
		switch kind {
		case 0:
			counts.Unanswered = 300
		case 1:
			latency, counts.Unanswered = 0, 1000
		case 2:
			counts.Late, counts.Failed = 6, 6
		case 3, 4:
			counts.Unserved = 40
		}
		add(&run, 100+i/2*50, phase, latency, counts)
		if kind == 5 {
			run.Trials[i].Broken = true
			knee.Decide(&run.Trials[i].Outcome)
		}
		if kind == 8 {
			run.Trials[i].Requests = []record.RequestFigures{{Name: "rare", LatencyMS: 10, Due: 5, Late: 1}}
			knee.Decide(&run.Trials[i].Outcome)
		}
		if kind == 6 || kind == 7 {
			run.Trials[i].AchievedRPS = new(float64(run.Trials[i].Rate) * []float64{0.9, 0.9499}[kind-6])
		}
		if kind > 22 {
			run.Trials[i].Invalidate(record.ReasonGenerator, "the generator was saturated")
			run.Trials[i].RanOut = []record.Resource{record.CPU}
		}
	}
	return run
}

func TestPromQLAgainstARealPrometheus(t *testing.T) {
	m := startMonitoring(t)

	t.Run("it gives the knee of the saved trials", func(t *testing.T) {
		var runs []record.Result
		for seed := range uint64(60) {
			runs = append(runs, randomRun(seed))
		}
		m.publish(t, runs...)
		bounds := map[record.Bound]int{}
		for _, run := range runs {
			got, err := m.prometheus.Knee(t.Context(), run)
			want, _ := knee.Estimate(run.Plan.Search, knee.Observations(run.Trials))
			if err != nil || got.RPS != want.RPS || got.Bound != want.Bound || !reflect.DeepEqual(got.High, want.High) {
				t.Errorf("%s: got %v, want %v: %v", run.Run, got, want, err)
			}
			bounds[got.Bound]++
		}
		if len(bounds) != 3 {
			t.Errorf("the runs cover only %v", bounds)
		}
	})

	frozen := newRun("frozen", spec.Search{Strategy: spec.Sweep, Rule: spec.HighestPass})
	add(&frozen, 100, record.Deciding, 8, record.Counts{})
	add(&frozen, 200, record.Deciding, 8, record.Counts{Late: 6, Failed: 6})
	add(&frozen, 300, record.Deciding, 8, record.Counts{Unanswered: 300})
	mostMissed := newRun("most-missed", spec.Search{Strategy: spec.Sweep})
	for _, latency := range []float64{8, 8, 160} {
		add(&mostMissed, 100, record.Deciding, latency, record.Counts{})
		add(&mostMissed, 200, record.Deciding, 168-latency, record.Counts{})
	}
	short := newRun("short", spec.Search{Strategy: spec.Sweep})
	add(&short, 100, record.Deciding, 8, record.Counts{})
	add(&short, 200, record.Deciding, 8, record.Counts{})
	short.Trials[1].AchievedRPS = new(150.0)
	m.publish(t, frozen, mostMissed, short)

	t.Run("a fine latency doesn't pass a rate that froze, mostly missed or wasn't served", func(t *testing.T) {
		for _, run := range []record.Result{frozen, mostMissed, short} {
			if knee, err := m.prometheus.Knee(t.Context(), run); err != nil || knee.RPS != 100 || knee.Bound != record.Exact {
				t.Error(run.Run, knee, err)
			}
		}
	})

	t.Run("a disagreement gives no knee", func(t *testing.T) {
		frozen.Trials[2].Verdict = record.Pass
		if _, err := m.prometheus.Knee(t.Context(), frozen); err == nil || !strings.Contains(err.Error(), "trial 3 is") {
			t.Error(err)
		}
		add(&frozen, 400, record.Deciding, 8, record.Counts{})
		if _, err := m.prometheus.Knee(t.Context(), frozen); err == nil || !strings.Contains(err.Error(), "has 3 trials, and 4 are saved") {
			t.Error(err)
		}
	})

	t.Run("a push that is never scraped is named", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := m.prometheus.AwaitScrape(ctx, "absent", 1); err == nil || !strings.Contains(err.Error(), "never scraped") {
			t.Error(err)
		}
	})
}
