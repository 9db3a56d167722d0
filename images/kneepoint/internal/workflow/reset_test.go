package workflow

import (
	"errors"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
)

// afterATrial records a first trial, which passes.
func afterATrial(t *testing.T, s Steps, parameters ...string) record.Result {
	run := deployed(t, s, "a", "node", "load", parameters...)
	offer(t, s, run, 1, record.Counts{Due: 1000})
	must(t, do(t, s, "record", Request{Run: "a", WorkflowUID: run.WorkflowUID, Round: 1}))
	return run
}

func TestRecordDeletesThePodsOnlyIfAResetComesNext(t *testing.T) {
	for _, c := range []struct{ reset, rates, calls string }{
		{"true", "100,200", "check retire delete"},
		{"false", "100,200", "check"},
		{"true", "100", "check"},
	} {
		s := newSteps(t)
		application := fakeApplication(&s)
		afterATrial(t, s, "reset="+c.reset, "rates="+c.rates)
		application.require(t, c.calls)
	}
}

func TestAResetKeepsThePodsThatWereReplacedForItUnlessItIsRepeated(t *testing.T) {
	s := newSteps(t)
	application := fakeApplication(&s)
	setPod(t, s, afterATrial(t, s, "reset=true"), "second", 0)
	application.require(t, "check retire delete")

	application.failures["restore"] = errors.New("cut short")
	// doTo repeats a step that fails.
	requireError(t, doTo(t, s, "reset", "a"), "cut short")
	application.require(t, "gone form await restore retire delete gone form await restore")
}

func TestAResetDeletesThePodsThatRecordCouldNot(t *testing.T) {
	s := newSteps(t)
	application, log := fakeApplication(&s), logOf(&s)
	application.failures["delete"] = errors.New("the API server is away")
	afterATrial(t, s, "reset=true")
	application.require(t, "check retire delete")
	requireContains(t, log.String(), "ahead of the reset: the API server is away")

	delete(application.failures, "delete")
	must(t, doTo(t, s, "reset", "a"))
	application.require(t, "retire delete gone form await restore")
}

func TestAResetReplacesEveryPodIfOneUsedPodIsLeft(t *testing.T) {
	s := newSteps(t)
	application := fakeApplication(&s)
	deployed(t, s, "a", "node", "load")
	must(t, s.Runs.Update(t.Context(), "a", func(saved *record.Result) { saved.Pods["redis-0"] = "deleted/0" }))
	must(t, doTo(t, s, "reset", "a"))
	application.require(t, "retire delete gone form await restore")
}
