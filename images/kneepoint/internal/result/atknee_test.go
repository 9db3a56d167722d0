package result

import (
	"math"
	"testing"

	"kneepoint/images/kneepoint/internal/power"
	"kneepoint/images/kneepoint/internal/search"
	"kneepoint/images/kneepoint/internal/trial"
)

func drawing(rate int, verdict trial.Verdict, watts, latencyMS float64) Trial {
	return Trial{Rate: rate, Phase: search.Deciding, Power: &power.Reading{Watts: watts}, Outcome: trial.Outcome{
		Verdict: verdict, SLAPercentileMS: &latencyMS, Spec: trial.Spec{SLA: trial.SLA{LatencyMS: 500}},
	}}
}

func TestWattsAtTheKnee(t *testing.T) {
	probe, crashed := drawing(100, trial.Pass, 999, 1), drawing(100, trial.Fail, 1, 1)
	probe.Phase, crashed.Broken = search.Probe, true
	ignored := []Trial{probe, crashed, drawing(100, trial.Invalid, 999, 1), drawing(130, trial.Fail, 999, 1)}
	for name, c := range map[string]struct {
		trials           []Trial
		watts, high, rps float64
	}{
		"one trial has no interval":   {[]Trial{drawing(95, trial.Pass, 50, 1)}, 50, 0, 95},
		"a line is read at the knee":  {[]Trial{drawing(90, trial.Pass, 45, 1), drawing(92, trial.Pass, 46, 1), drawing(104, trial.Fail, 52, 1)}, 50, 50, 100},
		"but never outside its rates": {[]Trial{drawing(90, trial.Pass, 45, 1), drawing(91, trial.Pass, 60, 1)}, 60, 0, 91},
		// Logs of ln 2 on each side of their mean, with Student's 4.303 for two degrees of freedom.
		"failures add their scatter": {[]Trial{drawing(100, trial.Pass, 25, 1), drawing(100, trial.Fail, 50, 1), drawing(100, trial.Fail, 100, 1)}, 50, 279.75, 100},
	} {
		got := Result{Knee: &search.Knee{RPS: 100, Bound: search.Exact}, Trials: append(c.trials, ignored...)}.AtKnee(Trial.Watts)
		high := 0.0
		if got.High != nil {
			high = *got.High
		}
		if math.Abs(got.Value-c.watts) > 0.01 || math.Abs(high-c.high) > 0.01 || got.RPS != c.rps || got.Trials != len(c.trials) {
			t.Errorf("%s: got %+v, up to %v", name, got, high)
		}
	}
	if got := (Result{Knee: &search.Knee{RPS: 100, Bound: search.Exact}, Trials: ignored}).AtKnee(Trial.Watts); got != nil {
		t.Errorf("with no trial near the knee: %+v", got)
	}
}

func TestLatencyAtTheKnee(t *testing.T) {
	flattering := drawing(104, trial.Fail, 1, 5)
	flattering.Lost = true
	mixed := []Trial{drawing(100, trial.Pass, 1, 20), drawing(98, trial.Pass, 1, 300), drawing(102, trial.Fail, 1, 9000)}
	for name, c := range map[string]struct {
		confidence *float64
		trials     []Trial
		want       float64
	}{
		"an adaptive search's median":          {new(0.95), mixed, 300},
		"a bracket's own rate":                 {nil, mixed, 20},
		"lost requests rank as the slowest":    {new(0.95), []Trial{mixed[0], mixed[1], flattering}, 300},
		"and give no median where most are so": {new(0.95), []Trial{mixed[0], flattering, flattering}, 0},
	} {
		got := Result{Knee: &search.Knee{RPS: 100, Bound: search.Exact, Confidence: c.confidence}, Trials: c.trials}.LatencyAtKnee()
		if (got == nil) != (c.want == 0) || got != nil && *got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
