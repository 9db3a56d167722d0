package workflow

import (
	"context"
	"errors"
	"io"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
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
		got, err := judgeNext(t, s, run)
		if err != nil || got.Verdict != c.want {
			t.Fatalf("trial %d is %s: %v", i+1, got.Summary(), err)
		}
		run.Trials = append(run.Trials, got)
		if coming, _ := upcomingTrial(run); coming.Reset != (c.lost || c.failure != nil) {
			t.Errorf("after trial %d comes %+v", i+1, coming)
		}
	}
}

func TestPrepareSavesTheDataAndFitsTheLoadToTheFriends(t *testing.T) {
	s := newSteps(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "edges", Namespace: "home"}, Data: map[string]string{"edges.txt": "1 2\n1 3\n"}})
	application := fakeApplication(&s)
	application.replies[hook.Prepare] = hook.Reply{Data: []byte(`{"graph": {"users": 3, "digest": "x"}}`), Friends: []int{2, 1, 1}}
	run := deployed(t, s, "a", "node", "load", "graph="+spec.ConfigMapPrefix+"edges", "posts-per-user=2", "seed=1k")
	must(t, doTo(t, s, "prepare", "a"))

	asked := application.requests[hook.Prepare]
	if asked.File != "1 2\n1 3\n" || asked.Target != run.Plan.Load.TargetURL || asked.Parameters["seed"] != "1000" {
		t.Errorf("the hook was asked %+v", asked)
	}
	if run = saved(t, s, "a"); run.Data.Graph.Digest != "x" || run.Plan.Load.Users != 3 || run.Plan.Load.HomePosts != "040202" {
		t.Errorf("saved %+v, with the load %+v", run.Data, run.Plan.Load)
	}
	stored, err := clusterOf(s).Client.CoreV1().ConfigMaps("home").Get(t.Context(), cluster.RecordName("a"), metav1.GetOptions{})
	must(t, err)
	requireContains(t, stored.Data[cluster.LoadKey(run)], "040202")
}

func TestAResumedRunGivesPrepareItsEarlierDataAndKeepsItIfRefused(t *testing.T) {
	s := newSteps(t)
	application := fakeApplication(&s)
	deployed(t, s, "a", "node", "load")
	must(t, s.Runs.Update(t.Context(), "a", func(run *record.Result) { run.Data = &record.Data{Graph: record.Graph{Digest: "earlier"}} }))
	_, err := s.takeOver(t.Context(), saved(t, s, "a"), func(*record.Result) {})
	must(t, err)

	application.failures["prepare"] = errors.New("the graph has changed")
	requireError(t, doTo(t, s, "prepare", "a"), "the graph has changed")
	requireContains(t, string(application.requests[hook.Prepare].Data), `"digest":"earlier"`)
	requireContains(t, saved(t, s, "a").Data.Graph.Digest, "earlier")
}

func TestVerifySavesTheReplyAndLeavesTheLoadAsItIs(t *testing.T) {
	s := newSteps(t)
	application := fakeApplication(&s)
	application.replies[hook.Verify] = hook.Reply{Data: []byte(`{"verified": {"users":9}, "snapshot": {"keys":5}}`)}
	before := deployed(t, s, "a", "node", "load").Plan.Load
	must(t, doTo(t, s, "verify", "a"))
	application.require(t, "verify")
	if run := saved(t, s, "a"); string(run.Data.Verified) != `{"users":9}` || string(run.Data.Snapshot) != `{"keys":5}` || run.Plan.Load.Users != before.Users {
		t.Errorf("saved %+v, with the load %+v", run.Data, run.Plan.Load)
	}
	application.failures["verify"] = errors.New("user 3 lacks a post")
	requireError(t, doTo(t, s, "verify", "a"), "user 3 lacks a post")
	// One connection to a new Service can fail by chance, so the step is tried once more.
	application.require(t, "verify verify")
}
