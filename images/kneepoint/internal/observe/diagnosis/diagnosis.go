// Package diagnosis says what limits a run's throughput, from its trials' usage and traces, or that this is unclear.
package diagnosis

import (
	"fmt"
	"math"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

// diagnoseRun explains each failing trial at the knee, and returns the explanation that most of them show.
// The run need not have a knee.
func diagnoseRun(run record.Result) record.Diagnosis {
	failed := failuresAtKnee(run)
	if len(failed) == 0 {
		return withoutFailure(run)
	}
	// Figures borrowed from a passing trial are a last resort, and errors need none.
	mustBorrow := !slices.ContainsFunc(failed, hasServiceCPU)
	var findings []finding
	for _, heavy := range failed {
		if mustBorrow || hasServiceCPU(heavy) || failedOnErrors(heavy) {
			f := newFailure(run, heavy)
			findings = append(findings, finding{f.diagnose(), f})
		}
	}
	return agreed(findings, failed)
}

func withoutFailure(run record.Result) record.Diagnosis {
	highest, passed := heaviestPass(run, math.MaxInt, func(record.Trial) bool { return true })
	for _, t := range byRate(run, record.Invalid) {
		if t.Rate > highest.Rate && t.GeneratorWasTheLimit() {
			d := unclear("the load generator could not offer %d/s, so the application's limit was not reached", t.Rate)
			d.Evidence = append([]string{trialEvidence(t)}, nodeEvidence(t)...)
			return *d
		}
	}
	if !passed {
		return *unclear("no trial was valid")
	}
	d := unclear("no trial failed at up to %d/s, the highest rate that passed", highest.Rate)
	d.Evidence = nodeEvidence(highest)
	if all := ceilings(run.Plan.Deployment.Application(), highest); len(all) > 0 && all[0].use >= burstyUse {
		d.Evidence = append(d.Evidence, all[0].evidence(highest))
	}
	return *d
}

func trialEvidence(t record.Trial) string {
	verdict := "failed"
	if t.Verdict == record.Invalid {
		verdict = "was invalid"
	}
	line := fmt.Sprintf("Trial %d %s at %d/s", t.Number, verdict, t.Rate)
	if len(t.Reasons) > 0 {
		line += ": " + t.Reasons[0]
	}
	return line + "."
}

func limits(cause, subject, facts string) *record.Diagnosis {
	return &record.Diagnosis{Cause: cause, Subject: subject, Sentence: fmt.Sprintf("%s limits throughput: %s.", subject, facts)}
}

func unclear(format string, args ...any) *record.Diagnosis {
	return &record.Diagnosis{Cause: record.CauseUnclear, Sentence: "The bottleneck is unclear: " + fmt.Sprintf(format, args...) + "."}
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// percentRange reads like "93% to 99%".
func percentRange(shares []float64) string {
	lowest, highest := percent(slices.Min(shares)), percent(slices.Max(shares))
	if lowest == highest {
		return lowest
	}
	return lowest + " to " + highest
}
