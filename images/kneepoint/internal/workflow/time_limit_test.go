package workflow

import (
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestATimeLimitEndsASearchWithAKneeOrLeavesItToBeResumed(t *testing.T) {
	a := newArgo(t, "1", "2")
	timeRunsOutAfter := func(deciding int) {
		a.before = func(run record.Result) {
			if validTrials(run, record.Deciding) == deciding-1 && run.Round.Turns[0].Phase == record.Deciding {
				// Time for the closing steps is left, but not for a trial as well.
				claimed := time.Now().Add(spec.ClosingTime + 10*time.Second - time.Hour)
				must(t, a.Runs.Update(t.Context(), run.Run, func(saved *record.Result) { saved.Claimed = claimed }))
			}
		}
	}
	timeRunsOutAfter(2)
	must(t, a.submit("benchmark", "w", "time-limit=1h", "calibration-capacity=200", "deciding-trials=8"))
	requireError(t, a.run(100), "the time limit of 1h0m0s came after 2 deciding trial(s)")

	timeRunsOutAfter(5)
	must(t, a.submit("benchmark", "second", "resume=w"))
	must(t, a.finish())
	requireContains(t, a.requireKnee("w", 200).NoteOf(record.NoteTimeLimit), "after 5 deciding trials")

	must(t, a.submit("benchmark", "third", "resume=w"))
	must(t, a.finish())
	if run := a.requireKnee("w", 200); run.Knee.Trials < 8 || run.NoteOf(record.NoteTimeLimit) != "" {
		t.Errorf("the knee rests on %d trials, with the notes %v", run.Knee.Trials, run.Notes)
	}
	requireError(t, a.submit("benchmark", "x", "time-limit=5m"), "time-limit: this needs about")
}

func TestACompleteRunOrStudyGoesOnToAFinerPrecision(t *testing.T) {
	for template, id := range map[string]string{"benchmark": "w", "study": "w-a"} {
		a := newArgo(t, "1", "2")
		parameters := map[string]string{"benchmark": "calibration-capacity=200", "study": twoServers}
		must(t, a.submit(template, "w", parameters[template], "precision=20%"))
		must(t, a.finish())
		rough := a.requireKnee(id, 200).Knee
		requireError(t, a.submit(template, "same", "resume=w"), "is complete")
		requireError(t, a.submit(template, "absurd", "resume=w", "precision=90%"), "precision: must be from")
		must(t, a.submit(template, "stopped", "resume=w", "precision=3%", "time-limit=5m"))
		must(t, do(t, a.Steps, "finish", a.request))
		if run := saved(t, a.Steps, id); run.Status != record.Complete || run.Knee.RPS != rough.RPS || run.NoteOf(record.NoteCutShort) == "" {
			t.Fatalf("%s: stopped on its way, the run is %s, with the knee %v", template, run.Status, run.Knee)
		}
		must(t, a.submit(template, "finer", "resume=w", "time-limit=", "precision=3%"))
		must(t, a.finish())
		if fine := a.requireKnee(id, 200).Knee; fine.Trials <= rough.Trials || (*fine.High-*fine.Low)/2/fine.RPS > 0.03 {
			t.Errorf("%s: %v became %v", template, rough, fine)
		}
	}
}
