// Package diagnosis says what limits a run's throughput, from its trials' usage and traces, or that this is unclear.
package diagnosis

import (
	"fmt"
	"math"
	"slices"

	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/trial"
)

// The values of result.Diagnosis.Cause.
const (
	CPULimit = "cpu-limit"
	NodeCPU  = "node-cpu"
	Service  = "service"
	Network  = "network"
	Errors   = "errors"
	Unclear  = "unclear"
)

// Diagnose explains each failing trial at the knee, and returns the explanation that they agree on.
// The run need not have a knee.
func Diagnose(run result.Result) result.Diagnosis {
	run = withLabMachine(run)
	failed := failuresAtKnee(run)
	if len(failed) == 0 {
		return withoutFailure(run)
	}
	// Figures borrowed from a passing trial are a last resort, and errors need none.
	if slices.ContainsFunc(failed, hasServiceCPU) {
		failed = result.Where(failed, func(t result.Trial) bool { return hasServiceCPU(t) || failedOnErrors(t) })
	}
	var all []result.Diagnosis
	for _, heavy := range failed {
		all = append(all, newFailure(run, heavy).diagnose())
	}
	return agreed(all)
}

// agreed returns the first diagnosis that two thirds of the clear ones share, if they are a third of all.
func agreed(all []result.Diagnosis) result.Diagnosis {
	isUnclear := func(d result.Diagnosis) bool { return d.Cause == Unclear }
	named := slices.DeleteFunc(slices.Clone(all), isUnclear)
	if 3*len(named) < len(all) {
		return all[slices.IndexFunc(all, isUnclear)]
	}
	for _, d := range named {
		// Which of several full nodes is fullest is chance.
		same := slices.DeleteFunc(slices.Clone(named), func(other result.Diagnosis) bool {
			return other.Cause != d.Cause || (other.Subject != d.Subject && d.Cause != NodeCPU)
		})
		if 3*len(same) >= 2*len(named) {
			if len(all) > 1 {
				d.Evidence = append(d.Evidence, fmt.Sprintf("%d of the %d failing trials examined show this.", len(same), len(all)))
			}
			return d
		}
	}
	disputed := unclear("the failing trials point to different causes")
	for _, d := range named {
		disputed.Evidence = append(disputed.Evidence, fmt.Sprintf("Trial %d: %s", d.HeavyTrial, d.Sentence))
	}
	return *disputed
}

func withoutFailure(run result.Result) result.Diagnosis {
	highest, passed := heaviestPass(run, math.MaxInt, func(result.Trial) bool { return true })
	for _, t := range byRate(run, trial.Invalid) {
		if t.Rate > highest.Rate && t.GeneratorWasTheLimit() {
			d := unclear("the load generator could not offer %d requests/s, so the application's limit was not reached", t.Rate)
			d.Evidence = append([]string{trialEvidence(t)}, nodeEvidence(t)...)
			return *d
		}
	}
	if !passed {
		return *unclear("no trial was valid")
	}
	d := unclear("no trial failed at up to %d requests/s, the highest rate that passed", highest.Rate)
	d.Evidence = nodeEvidence(highest)
	if all := ceilings(highest); len(all) > 0 && all[0].use >= burstyUse {
		d.Evidence = append(d.Evidence, all[0].evidence(highest))
	}
	return *d
}

func trialEvidence(t result.Trial) string {
	verdict := "failed"
	if t.Verdict == trial.Invalid {
		verdict = "was invalid"
	}
	line := fmt.Sprintf("Trial %d %s at %d requests/s", t.Number, verdict, t.Rate)
	if len(t.Reasons) > 0 {
		line += ": " + t.Reasons[0]
	}
	return line + "."
}

func limits(cause, subject, facts string) *result.Diagnosis {
	return &result.Diagnosis{Cause: cause, Subject: subject, Sentence: fmt.Sprintf("%s limits throughput: %s.", subject, facts)}
}

func unclear(format string, args ...any) *result.Diagnosis {
	return &result.Diagnosis{Cause: Unclear, Sentence: "The bottleneck is unclear: " + fmt.Sprintf(format, args...) + "."}
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
