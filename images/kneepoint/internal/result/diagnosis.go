package result

import (
	"slices"

	"kneepoint/images/kneepoint/internal/diagnosis"
	"kneepoint/images/kneepoint/internal/traces"
)

// Diagnosis is one sentence on the bottleneck, and what it rests on.
type Diagnosis = diagnosis.Diagnosis

// Diagnose says what limits throughput, from the saved trials, so that an old run gets today's reasoning.
// If the run has no knee, or its trials lack the figures, it returns the saved diagnosis, which may be nil.
func (r Result) Diagnose() *Diagnosis {
	if r.Knee == nil {
		return r.Diagnosis
	}
	made := diagnosis.Diagnose(r.diagnosisInput())
	hasFigures := slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Usage != nil || t.Traces != nil })
	if made.Cause == diagnosis.Unclear && !hasFigures {
		return r.Diagnosis
	}
	return &made
}

// LoadComparison is where the time of each request type went, under light and heavy load.
type LoadComparison struct {
	Light, Heavy Trial
	Requests     []traces.RequestGrowth
}

// CompareLoads compares the traces of a light trial and a heavy one, which is that of r.Diagnosis if it has traces.
// It is false without two such trials.
func (r Result) CompareLoads() (compared LoadComparison, found bool) {
	diagnosed := 0
	if r.Diagnosis != nil {
		diagnosed = r.Diagnosis.HeavyTrial
	}
	light, heavy, found := diagnosis.TrialsToCompare(r.diagnosisInput(), diagnosed)
	if !found {
		return compared, false
	}
	numbered := func(number int) Trial {
		return r.Trials[slices.IndexFunc(r.Trials, func(t Trial) bool { return t.Number == number })]
	}
	compared = LoadComparison{numbered(light.Number), numbered(heavy.Number), traces.Compare(*light.Traces, *heavy.Traces)}
	return compared, len(compared.Requests) > 0
}

func (r Result) diagnosisInput() diagnosis.Run {
	run := diagnosis.Run{Knee: r.Knee, Nodes: r.Nodes, Deployment: r.Plan.Deployment}
	for _, t := range r.Trials {
		run.Trials = append(run.Trials, diagnosis.Trial{
			Number: t.Number, Rate: t.Rate, Restarts: t.Restarts, DataLoss: t.DataLoss, Outcome: t.Outcome, Usage: t.Usage, Traces: t.Traces,
		})
	}
	return run
}
