package diagnosis

import (
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/record"
)

// Of says what limits throughput, from the saved trials, so that an old run gets today's reasoning.
// If the run has no knee, or its trials lack the figures, it returns the saved diagnosis, which may be nil.
func Of(r record.Result) *record.Diagnosis {
	if r.Knee == nil {
		return r.Diagnosis
	}
	made := diagnoseRun(r)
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
	light, heavy, found := trialsToCompare(r, lo.FromPtr(r.Diagnosis).HeavyTrial)
	if !found {
		return compared, false
	}
	compared = LoadComparison{light, heavy, traces.Compare(*light.Traces, *heavy.Traces)}
	return compared, len(compared.Requests) > 0
}
