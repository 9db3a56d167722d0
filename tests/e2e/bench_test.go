//go:build e2e

package e2e

import (
	"slices"
	"testing"
	"time"
)

var shortTrials = []string{"calibration", "search=sweep", "duration=2s", "sla=500ms"}

// BenchmarkOverhead times whole turns of the loop, from one record to the next, less the load.
func BenchmarkOverhead(b *testing.B) {
	reportOverhead(b, submit(b, "benchmark", append(slices.Clone(shortTrials), "rates=100", "repeats=4")...).result())
}

// BenchmarkLongSweep has the published sweep's shape, 27 rates five times over, on a stock controller.
func BenchmarkLongSweep(b *testing.B) {
	w := submit(b, "benchmark", append(slices.Clone(shortTrials), "rates=50..310/10", "repeats=5", "rule=highest-pass")...)
	saved := w.result()
	if len(saved.Trials) < 135 || saved.Knee.Bound != "exact" {
		b.Fatalf("%d trials gave the knee %+v", len(saved.Trials), saved.Knee)
	}
	reportOverhead(b, saved)
	b.ReportMetric(float64(len(saved.Trials)), "trials")
	b.ReportMetric(float64(len(w.field("@")))/1000, "kB-workflow")
}

func reportOverhead(b *testing.B, saved savedRun) {
	reportSeconds(b, "s", timesBetweenTrials(saved))
}

// timesBetweenTrials are the seconds from each trial's record to the next trial's, less that trial's load.
func timesBetweenTrials(saved savedRun) (seconds []float64) {
	for i, trial := range saved.Trials[1:] {
		turn := trial.Recorded.Sub(saved.Trials[i].Recorded)
		seconds = append(seconds, (turn - time.Duration(trial.DurationS)*time.Second).Seconds())
	}
	return seconds
}

// BenchmarkReset times the reset step on 962 users with 10 posts each, and the whole time between trials that it is part of.
func BenchmarkReset(b *testing.B) {
	saved := submit(b, "benchmark", "search=sweep", "rates=50", "repeats=4", "duration=10s", "warmup=0s").result()
	var resets []float64
	for _, reset := range saved.Resets {
		resets = append(resets, reset.Seconds)
	}
	between := timesBetweenTrials(saved)
	if len(resets) < len(between) {
		b.Fatalf("%d trials had only %d resets", len(saved.Trials), len(resets))
	}
	b.Logf("resets took %.1f s, and the times between trials were %.1f s", resets, between)
	reportSeconds(b, "s-reset", resets)
	reportSeconds(b, "s-between", between)
}

// BenchmarkAbort times the load pod of a 120 s trial at twice the server's capacity, in a lab that was given wrk2.
func BenchmarkAbort(b *testing.B) {
	w := submit(b, "benchmark", "calibration", "generator=wrk2", "search=bracket", "bracket-trials=1", "start-rate=400", "duration=120s", "sla=2s")
	verdicts := w.result().verdicts()
	ran := decode[struct{ StartedAt, FinishedAt time.Time }](b, run(b, "kubectl", "get", "pods", "--selector=kneepoint.io/trial=1,kneepoint.io/run="+w.name,
		"--output", `jsonpath={.items[0].status.containerStatuses[?(@.name=="main")].state.terminated}`))
	took := ran.FinishedAt.Sub(ran.StartedAt)
	if b.ReportMetric(took.Seconds(), "s"); verdicts != "400:fail" || took >= 40*time.Second {
		b.Errorf("the trial is %s after %s, and should fail within 40 s", verdicts, took)
	}
}

func BenchmarkScaleOut(b *testing.B) {
	w := submit(b, "scale-out", "quick", "nodes=1,2,3", "start-rate=40", "users=40", "duration=10s", "bracket-trials=4")
	w.await("Succeeded")
	for _, size := range decode[[]struct {
		Run  string
		Knee knee
	}](b, w.output("scaling")) {
		b.Log("\n" + run(b, kneepoint, "runs", "get", size.Run))
	}
	b.Log(w.output("summary"))
}

func reportSeconds(b *testing.B, unit string, seconds []float64) {
	slices.Sort(seconds)
	b.ReportMetric(seconds[len(seconds)/2], unit+"-median")
	b.ReportMetric(slices.Max(seconds), unit+"-worst")
}
