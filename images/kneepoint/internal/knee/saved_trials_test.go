package knee

import (
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// At full length and away from the suggested rate, a trial with no phase would count as deciding.
func TestASavedPhaseIsNotDerivedAgain(t *testing.T) {
	trial := func(phase record.Phase, rate int, verdict record.Verdict) record.Trial {
		return record.Trial{Phase: phase, Rate: rate, DurationS: 20, Outcome: record.Outcome{Verdict: verdict}}
	}
	run := record.Result{Trials: []record.Trial{
		trial(record.Probe, 150, record.Pass), trial(record.Deciding, 140, record.Pass), trial(record.Deciding, 160, record.Fail),
	}}
	knee, err := Estimate(spec.Search{StartRPS: 100, DurationS: 20}, History(run))
	if err != nil || knee.Trials != 2 {
		t.Errorf("the knee rests on %d trials, want the 2 deciding ones: %v", knee.Trials, err)
	}
}
