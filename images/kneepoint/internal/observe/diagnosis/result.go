package diagnosis

import (
	"slices"

	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/record"
)

// Of says what limits throughput, from the saved trials, so that an old run gets today's reasoning.
// If the run has no knee, or its trials lack the figures, it returns the saved diagnosis, which may be nil.
func Of(r record.Result) *record.Diagnosis {
	if r.Knee == nil {
		return r.Diagnosis
	}
	made := Diagnose(diagnosisInput(r))
	hasFigures := slices.ContainsFunc(r.Trials, func(t record.Trial) bool { return t.Usage != nil || t.Traces != nil })
	if made.Cause == record.CauseUnclear && !hasFigures {
		return r.Diagnosis
	}
	return &made
}

// LoadComparison is where the time of each request type went, under light and heavy load.
type LoadComparison struct {
	Light, Heavy record.Trial
	Requests     []traces.RequestGrowth
}

// CompareLoads compares the traces of a light trial and a heavy one, which is that of r.Diagnosis if it has traces.
// It is false without two such trials.
func CompareLoads(r record.Result) (compared LoadComparison, found bool) {
	diagnosed := 0
	if r.Diagnosis != nil {
		diagnosed = r.Diagnosis.HeavyTrial
	}
	light, heavy, found := TrialsToCompare(diagnosisInput(r), diagnosed)
	if !found {
		return compared, false
	}
	numbered := func(number int) record.Trial {
		return r.Trials[slices.IndexFunc(r.Trials, func(t record.Trial) bool { return t.Number == number })]
	}
	compared = LoadComparison{numbered(light.Number), numbered(heavy.Number), traces.Compare(*light.Traces, *heavy.Traces)}
	return compared, len(compared.Requests) > 0
}

func diagnosisInput(r record.Result) Run {
	run := Run{Knee: r.Knee, Nodes: r.Nodes, Deployment: r.Plan.Deployment}
	for _, t := range r.Trials {
		run.Trials = append(run.Trials, Trial{
			Number: t.Number, Rate: t.Rate, Restarts: t.Restarts, DataLoss: t.DataLoss, Outcome: t.Outcome, Usage: t.Usage, Traces: t.Traces,
		})
	}
	return run
}
