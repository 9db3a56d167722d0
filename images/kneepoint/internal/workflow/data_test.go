package workflow

import (
	"context"
	"errors"
	"io"
	"testing"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/record"
)

func TestATrialThatLosesDataNeverPasses(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load", "app=builtin", "rates=100", "repeats=9")
	for i, c := range []struct {
		afterReset   bool
		lost         bool
		failure      error
		late         int64
		want         record.Verdict
		writesBefore int
	}{
		{false, false, nil, 0, record.Pass, 0},
		{false, true, nil, 0, record.Invalid, 100},
		{true, false, nil, 0, record.Pass, 0},
		{false, true, nil, 0, record.Invalid, 300},
		{true, true, nil, 0, record.Fail, 0},
		{true, true, nil, 0, record.Invalid, 0},
		{true, true, nil, 500, record.Fail, 0},
		{true, false, errors.New("no answer"), 0, record.Invalid, 0},
	} {
		if c.afterReset {
			run.Resets = append(run.Resets, record.Reset{BeforeTrial: i + 1})
		}
		s.Hooks = func(_ context.Context, _ string, name hook.Name, request hook.Request, _ io.Writer) (hook.Reply, error) {
			if want := (hook.Trial{Requests: 1000, WritesSeen: c.writesBefore}); name != hook.Check || request.Trial != want {
				t.Errorf("after trial %d, %s is asked %+v", i+1, name, request.Trial)
			}
			if c.lost {
				return hook.Reply{DataLoss: []string{"posts have gone"}}, nil
			}
			return hook.Reply{WritesSeen: new(100 * (i + 1))}, c.failure
		}
		offer(t, s, run, i+1, record.Counts{Due: 1000, Late: c.late})
		got, _, err := s.judge(t.Context(), run)
		if err != nil || got.Verdict != c.want {
			t.Fatalf("trial %d is %s: %v", i+1, got.Summary(), err)
		}
		run.Trials = append(run.Trials, got)
		if coming, _ := upcomingTrial(run); coming.Reset != (c.lost || c.failure != nil) {
			t.Errorf("after trial %d comes %+v", i+1, coming)
		}
	}
}
