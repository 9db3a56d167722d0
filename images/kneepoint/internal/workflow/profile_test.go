package workflow

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// profilers gives every node that was started a profile, unless it is broken.
type profilers struct {
	missing, broken error
	recording       []string
}

func (p *profilers) CheckProfiler(context.Context) error { return p.missing }

func (p *profilers) StartProfilers(_ context.Context, order cluster.ProfileOrder) []string {
	p.recording = append(p.recording, order.Nodes...)
	return nil
}

func (p *profilers) CollectProfiles(_ context.Context, _ string, nodes []string, start, end time.Time, _ map[string]string) ([]record.NodeProfile, []string) {
	if p.broken != nil || len(p.recording) == 0 {
		return nil, []string{"perf failed."}
	}
	return []record.NodeProfile{{Name: nodes[0], Seconds: end.Sub(start).Seconds(), Pprof: []byte("stacks")}}, nil
}

func (p *profilers) StopProfilers(context.Context, string) error {
	p.recording = nil
	return nil
}

func withProfilers(t *testing.T, nodes ...string) (*argo, *profilers) {
	a, fake := newArgo(t, nodes...), &profilers{}
	a.Profilers = fake
	return a, fake
}

func TestTheProfiledTrialRunsAtTheSafeRateAndNeverMovesTheKnee(t *testing.T) {
	a, fake := withProfilers(t, "a", "b")
	must(t, a.submit(params.Benchmark, "plain", "calibration-capacity=200"))
	must(t, a.finish())
	must(t, a.submit(params.Benchmark, "flame", "calibration-capacity=200", "flame-graph=true"))
	must(t, a.finish())
	plain, run := a.requireKnee("plain", 200), a.requireKnee("flame", 200)
	if !reflect.DeepEqual(plain.Knee, run.Knee) || len(plain.Trials) != len(run.Trials) || plain.Profile != nil {
		t.Errorf("the knee is %v from %d trials, and without a flame graph %v from %d", run.Knee, len(run.Trials), plain.Knee, len(plain.Trials))
	}
	must(t, a.submit(params.Benchmark, "later", "resume=plain", "flame-graph=true"))
	must(t, a.finish())
	if later := a.requireKnee("plain", 200); later.Profile == nil || !reflect.DeepEqual(plain.Knee, later.Knee) {
		t.Errorf("resumed for a flame graph, the run has the knee %v and the profile %v", later.Knee, later.Profile)
	}
	if p := run.Profile; p == nil || p.Trial.Rate != int(*run.Knee.SafeRPS) || string(p.Nodes[0].Pprof) != "stacks" || p.Nodes[0].Seconds != 20 || fake.recording != nil {
		t.Errorf("the profile is %+v, with %v still recording", p, fake.recording)
	}
}

func TestAProfileThatFailsCostsOnlyTheFlameGraph(t *testing.T) {
	for cause, spoil := range map[string]func(*argo, *profilers){
		"perf failed":           func(_ *argo, fake *profilers) { fake.broken = errors.New("broken") },
		"the step reset failed": func(a *argo, _ *profilers) { a.application.failures["await"] = errors.New("no room") },
		"was deleted": func(a *argo, _ *profilers) {
			must(t, a.Namespaces.DeleteNamespaces(t.Context(), "flame-uid-1", "kp-flame"))
		},
	} {
		a, fake := withProfilers(t, "a", "b")
		a.before = func(lane record.Result) {
			if isProfiled(lane.Round.Turns[0]) {
				spoil(a, fake)
			}
		}
		must(t, a.submit(params.Benchmark, "flame", "reset=true", "calibration-capacity=200", "flame-graph=true"))
		must(t, a.finish())
		run := a.requireKnee("flame", 200)
		if requireContains(t, run.NoteOf(record.NoteProfile), cause); run.Profile != nil || run.Failure != "" {
			t.Errorf("the run has the profile %+v, and the failure %q", run.Profile, run.Failure)
		}
	}
}

func TestARunStoppedInItsProfiledTrialKeepsThatOutOfItsTrialsAndIsProfiledOnceResumed(t *testing.T) {
	a, _ := withProfilers(t, "a", "b")
	must(t, a.submit(params.Benchmark, "flame", "calibration-capacity=200", "flame-graph=true"))
	for a.next.Name != "flame-graph" {
		must(t, a.run(1))
	}
	stopped := saved(t, a.Steps, "flame")
	a.takeTurn(stopped, handOverTurn(stopped.Plan, stopped.Round.Turns[0]))
	must(t, do(t, a.Steps, "finish", a.request))
	if cut := saved(t, a.Steps, "flame"); cut.Status != record.Complete || cut.Knee == nil {
		t.Errorf("the run is %s, with the knee %v", cut.Status, cut.Knee)
	}
	must(t, a.submit(params.Benchmark, "again", "resume=flame"))
	must(t, a.finish())
	run := a.requireKnee("flame", 200)
	if len(run.Trials) != len(stopped.Trials) || run.Profile == nil || len(a.rounds) != 2 || !strings.HasSuffix(a.rounds[0], "set-up") {
		t.Errorf("%d trials became %d, after %v, with the profile %v", len(stopped.Trials), len(run.Trials), a.rounds, run.Profile)
	}
}

func TestVariantsOnOneNodeAreProfiledInTurnOnceEverySearchHasEnded(t *testing.T) {
	a, _ := withProfilers(t, "a", "b")
	must(t, a.submit(params.Study, "s", "variants={x: {calibration-capacity: 200}, y: {calibration-capacity: 260}}", "flame-graph=true"))
	must(t, a.finish())
	x, y := a.requireKnee("s-x", 200), a.requireKnee("s-y", 260)
	if peers, _ := a.Runs.Study(t.Context(), "s"); len(peers[0].Profile.Nodes) != 1 || len(peers[1].Profile.Nodes) != 1 {
		t.Error("the study is loaded without its stacks")
	}
	last := a.rounds[len(a.rounds)-2:]
	if x.Profile == nil || y.Profile == nil || !strings.HasPrefix(last[0], "x:") || !strings.HasPrefix(last[1], "y:") || strings.Contains(last[0], "+") {
		t.Errorf("the rounds are %v, and the profiles %v and %v", a.rounds, x.Profile, y.Profile)
	}
}

func TestThereIsNoProfiledTrialWithoutASafeRateOrTheTimeForIt(t *testing.T) {
	for want, capacity := range map[string]int{"no rate met the SLA": 50, "the time limit": 150} {
		run := record.Result{Status: record.Running, Plan: planOf(t, "search=sweep", "rates=100,200", "flame-graph=true", "time-limit=1h")}
		run.State, run.Claimed = record.Ready, time.Now().Add(-58*time.Minute)
		for i, rate := range []int{100, 200} {
			outcome := record.Outcome{Verdict: record.Pass, SLAPercentileMS: new(1.0)}
			if rate > capacity {
				outcome.Verdict, outcome.Lost = record.Fail, true
			}
			run.Trials = append(run.Trials, trialOf(record.Turn{Trial: i + 1, Rate: rate, DurationS: 300, Phase: record.Deciding}, outcome))
		}
		if coming := nextRound([]record.Result{run}, time.Now())[0]; coming.turns != nil || coming.failure != nil || coming.noProfile == nil || !strings.Contains(coming.noProfile.Error(), want) {
			t.Errorf("got %+v, want no profile as %s", coming, want)
		}
	}
}

func TestCheckSaysThatTheProfilerIsMissing(t *testing.T) {
	a, fake := withProfilers(t, "a", "b")
	fake.missing = errors.New("the profiler isn't installed")
	if err := a.submit(params.Benchmark, "flame", "flame-graph=true"); err == nil || !strings.Contains(err.Error(), "flame-graph: the profiler isn't installed") {
		t.Errorf("got %v", err)
	}
}
