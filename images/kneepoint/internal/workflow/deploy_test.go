package workflow

import (
	"errors"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/hook"
)

func TestDeployFormsTheApplicationAndNotesItsPods(t *testing.T) {
	s, servers := newSteps(t), newMonitoring(t)
	application := fakeApplication(&s)
	addNodes(t, s, "a", "b")
	must(t, check(t, s, servers, Request{Workflow: "w"}))
	run := saved(t, s, "w")
	setPod(t, s, run, "first", 0)
	must(t, doTo(t, s, "deploy", "w"))
	application.require(t, "apply form await")
	if run = saved(t, s, "w"); !hasNamespace(t, s, run) || len(run.Pods) != 1 || len(application.applied) == 0 {
		t.Errorf("applied %d objects, and noted the pods %v", len(application.applied), run.Pods)
	}

	application.failures["form"], application.failures["unready"] = errors.New("no primary"), errors.New("a pod is pending")
	setNode(t, s, "a", corev1.ConditionUnknown)
	err := doTo(t, s, "deploy", "w")
	for _, cause := range []string{"node a is not ready", "can't become ready", "a pod is pending\nno primary"} {
		requireError(t, err, cause)
	}
}

func TestResetReplacesThePodsAndThenRestoresAnyData(t *testing.T) {
	for app, calls := range map[string]string{"builtin": "retire delete gone form await restore", "calibration": "delete gone await"} {
		s := newSteps(t)
		application := fakeApplication(&s)
		before := deployed(t, s, "a", "node", "load", "app="+app)
		setPod(t, s, before, "first", 1)
		must(t, doTo(t, s, "reset", "a"))
		application.require(t, calls)
		if run := saved(t, s, "a"); len(run.Resets) != 1 || run.Resets[0].BeforeTrial != 1 || maps.Equal(run.Pods, before.Pods) {
			t.Errorf("%s: saved the resets %v and the pods %v", app, run.Resets, run.Pods)
		}
	}
}

func TestAResetWritesTheDataAgainOnlyIfItsSnapshotIsLost(t *testing.T) {
	s := newSteps(t)
	application := fakeApplication(&s)
	deployed(t, s, "a", "node", "load")
	application.failures["restore"] = errors.New("no luck")
	requireError(t, doTo(t, s, "reset", "a"), "restoring the data: no luck")
	application.require(t, "retire delete gone form await restore retire delete gone form await restore")

	application.replies = map[hook.Name]hook.Reply{
		hook.Restore: {NoSnapshot: true},
		hook.Prepare: {Data: []byte(`{"seeded": {"posts": 7}}`)},
		hook.Verify:  {Data: []byte(`{"snapshot": {"keys":5}}`)},
	}
	must(t, doTo(t, s, "reset", "a"))
	application.require(t, "retire delete gone form await restore prepare verify")
	requireContains(t, string(application.requests[hook.Verify].Data), `"posts":7`)
	if run := saved(t, s, "a"); len(run.Resets) != 1 || string(run.Data.Snapshot) != `{"keys":5}` {
		t.Errorf("saved the resets %v and the data %+v", run.Resets, run.Data)
	}
}
