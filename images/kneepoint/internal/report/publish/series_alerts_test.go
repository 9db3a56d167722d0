package publish

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func alertInputs(t *testing.T, run record.Result) map[string]float64 {
	t.Helper()
	series, registry := gauges{}, prometheus.NewRegistry()
	series.addAlertInputs(run)
	for _, gauge := range series {
		registry.MustRegister(gauge)
	}
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for _, family := range families {
		values[family.GetName()] = family.GetMetric()[0].GetGauge().GetValue()
	}
	return values
}

func TestOnlyAGeneratorThatLackedCPUCountsAsSaturated(t *testing.T) {
	spec := record.TrialSpec{Rate: 100, DurationS: 10, Pods: 1, SLA: spec.SLA{LatencyMS: 100, Percentile: 99}}
	for name, c := range map[string]struct {
		generator record.Generator
		want      float64
	}{
		"busy":                  {record.Generator{CPUCores: new(0.95), CPULimit: new(1.0)}, 1},
		"waiting for CPU":       {record.Generator{RunnableShare: new(0.9)}, 1},
		"paused":                {record.Generator{PausedShare: new(0.5)}, 1},
		"throttled":             {record.Generator{ThrottledShare: new(0.5)}, 1},
		"only too few requests": {record.Generator{CPUCores: new(0.1), CPULimit: new(1.0)}, 0},
	} {
		start := time.Now()
		outcome := knee.Judge(spec, []record.Part{{Rate: 100, Generator: c.generator, Start: start, End: start.Add(10 * time.Second)}})
		got := alertInputs(t, record.Result{Status: record.Running, Trials: []record.Trial{{Number: 1, Outcome: outcome}}})
		if got["kneepoint_latest_trial_generator_saturated"] != c.want || got["kneepoint_latest_trial_broke_sla"] != 0 {
			t.Errorf("%s: %v for %s", name, got, outcome.Summary())
		}
	}
}

func TestARunIsAllowedItsSeedingOnlyBeforeItsFirstTrial(t *testing.T) {
	p, problems := params.Parse(map[string]string{"generator": "k6", "duration": "2h"})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	run := record.Result{Status: record.Running, Plan: p}
	first := alertInputs(t, run)["kneepoint_run_stuck_after_seconds"]
	run.Trials = []record.Trial{{Number: 1, Outcome: record.Outcome{Verdict: record.Fail}}}
	later := alertInputs(t, run)
	if allowed := later["kneepoint_run_stuck_after_seconds"]; allowed <= 7200 || first < allowed+3600 || later["kneepoint_latest_trial_broke_sla"] != 1 {
		t.Errorf("%g s at first, and then %v", first, later)
	}
	run.Status = record.Incomplete
	if ended := alertInputs(t, run); len(ended) != 1 || ended["kneepoint_run_running"] != 0 {
		t.Errorf("an ended run has %v", ended)
	}
}
