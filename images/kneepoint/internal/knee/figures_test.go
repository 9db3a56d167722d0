package knee

import (
	"math"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func drawing(rate int, verdict record.Verdict, watts, latencyMS float64) record.Trial {
	return record.Trial{Rate: rate, Phase: record.Deciding, Power: &record.PowerReading{Watts: watts}, Outcome: record.Outcome{
		Verdict: verdict, SLAPercentileMS: &latencyMS, Spec: record.TrialSpec{SLA: spec.SLA{LatencyMS: 500}},
	}}
}

func TestWattsAtTheKnee(t *testing.T) {
	probe, crashed := drawing(100, record.Pass, 999, 1), drawing(100, record.Fail, 1, 1)
	probe.Phase, crashed.Broken = record.Probe, true
	ignored := []record.Trial{probe, crashed, drawing(100, record.Invalid, 999, 1), drawing(130, record.Fail, 999, 1)}
	for name, c := range map[string]struct {
		trials           []record.Trial
		watts, high, rps float64
	}{
		"one trial has no interval":   {[]record.Trial{drawing(95, record.Pass, 50, 1)}, 50, 0, 95},
		"a line is read at the knee":  {[]record.Trial{drawing(90, record.Pass, 45, 1), drawing(92, record.Pass, 46, 1), drawing(104, record.Fail, 52, 1)}, 50, 50, 100},
		"but never outside its rates": {[]record.Trial{drawing(90, record.Pass, 45, 1), drawing(91, record.Pass, 60, 1)}, 60, 0, 91},
		// Logs of ln 2 on each side of their mean, with Student's 4.303 for two degrees of freedom.
		"failures add their scatter": {[]record.Trial{drawing(100, record.Pass, 25, 1), drawing(100, record.Fail, 50, 1), drawing(100, record.Fail, 100, 1)}, 50, 279.75, 100},
	} {
		got := FigureAtKnee(record.Result{Knee: &record.Knee{RPS: 100, Bound: record.Exact}, Trials: append(c.trials, ignored...)}, record.Trial.Watts)
		high := 0.0
		if got.High != nil {
			high = *got.High
		}
		if math.Abs(got.Value-c.watts) > 0.01 || math.Abs(high-c.high) > 0.01 || got.RPS != c.rps || got.Trials != len(c.trials) {
			t.Errorf("%s: got %+v, up to %v", name, got, high)
		}
	}
	if got := FigureAtKnee((record.Result{Knee: &record.Knee{RPS: 100, Bound: record.Exact}, Trials: ignored}), record.Trial.Watts); got != nil {
		t.Errorf("with no trial near the knee: %+v", got)
	}
}

func TestLatencyAtTheKnee(t *testing.T) {
	flattering := drawing(104, record.Fail, 1, 5)
	flattering.Lost = true
	mixed := []record.Trial{drawing(100, record.Pass, 1, 20), drawing(98, record.Pass, 1, 300), drawing(102, record.Fail, 1, 9000)}
	for name, c := range map[string]struct {
		confidence *float64
		trials     []record.Trial
		want       float64
	}{
		"an adaptive search's median":          {new(0.95), mixed, 300},
		"a bracket's own rate":                 {nil, mixed, 20},
		"lost requests rank as the slowest":    {new(0.95), []record.Trial{mixed[0], mixed[1], flattering}, 300},
		"and give no median where most are so": {new(0.95), []record.Trial{mixed[0], flattering, flattering}, 0},
	} {
		got := LatencyAtKnee(record.Result{Knee: &record.Knee{RPS: 100, Bound: record.Exact, Confidence: c.confidence}, Trials: c.trials})
		if (got == nil) != (c.want == 0) || got != nil && *got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
