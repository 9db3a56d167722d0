package workflow

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
)

func listed(t *testing.T, s Steps, name string) cluster.ListedWorkflow {
	t.Helper()
	workflow, err := clusterOf(s).FindWorkflow(t.Context(), name, "")
	must(t, err)
	return *workflow
}

func requireDescription(t *testing.T, s Steps, name, want string) {
	t.Helper()
	if got := listed(t, s, name).Description; !strings.Contains(got, want) {
		t.Errorf("the description of %s lacks %q: %s", name, want, got)
	}
}

func TestTheDescriptionFollowsARunUntilItIsCutShort(t *testing.T) {
	s, ctx := newSteps(t), t.Context()
	run := deployed(t, s, "a", "node", "load", "system-name=m7g")
	must(t, inOpenRun(t, s, run, func() error { return nil }))
	requireDescription(t, s, "a", "Trial 1, deciding&#10;100/s")
	_, err := recordNext(t, s, "a")
	must(t, err)
	requireDescription(t, s, "a", "Trial 2, deciding&#10;200/s&#10;Est. left:&#10;1 trial&#10;Provisional knee:&#10;below 100/s")
	if title, knee := listed(t, s, "a").Title, saved(t, s, "a").Knee; title != "m7g · a" || knee != nil {
		t.Errorf("the title is %q, and the saved knee %v", title, knee)
	}
	must(t, s.tearDown(ctx, leaveKept, run))
	requireDescription(t, s, "a", "Cut short after 1 trial:")
}

func TestTheDescriptionNamesTheRunsAhead(t *testing.T) {
	s, ctx := newSteps(t), t.Context()
	first, second := deployed(t, s, "a", "node", "load"), deployed(t, s, "b", "node", "load")
	must(t, s.Runs.Update(ctx, "b", func(saved *record.Result) { saved.Pods = nil }))
	must(t, s.Claim(ctx, first))
	s.publish(ctx, second)
	requireDescription(t, s, "b", "Waiting for nodes, behind a")
	must(t, s.tearDown(ctx, leaveKept, first))
	must(t, s.Claim(ctx, second))
	requireDescription(t, s, "b", "Deploying")
}

func TestTheReportIsLinkedUnlessItsPodFails(t *testing.T) {
	s, ctx := newSteps(t), t.Context()
	deployed(t, s, "a", "node", "load")
	must(t, s.Runs.Update(ctx, "a", func(saved *record.Result) {
		saved.Status, saved.Knee = record.Complete, &record.Knee{RPS: 200, Bound: record.AtLeast}
	}))
	pods := clusterOf(s).Client.CoreV1().Pods("home")
	pod, err := pods.Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: "a-report-7", Labels: map[string]string{cluster.ReportLabel: "a", cluster.ArgoWorkflowLabel: "a"},
		Annotations: map[string]string{"workflows.argoproj.io/node-id": "a-7"},
	}}, metav1.CreateOptions{})
	must(t, err)
	must(t, doTo(t, s, "report", "a"))
	requireDescription(t, s, "a", "Knee at least&#10;200/s&#10;[Report](<https://localhost:2746/artifact-files/home/workflows/a/a-7/outputs/report>)")

	pod.Status.Phase = corev1.PodFailed
	_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	must(t, err)
	s.retitle(ctx, "a", "a-uid")
	requireDescription(t, s, "a", "`kneepoint runs get a`")
}

func TestAWorkflowShowsNoOtherWorkflowsRun(t *testing.T) {
	s, ctx := newSteps(t), t.Context()
	deployed(t, s, "a", "node", "load")
	must(t, clusterOf(s).Retitle(ctx, listed(t, s, "a"), "copied", "Knee 100/s"))
	s.retitle(ctx, "a", "an-earlier-uid")
	requireDescription(t, s, "a", "Knee 100/s")

	must(t, clusterOf(s).Client.CoreV1().ConfigMaps("home").Delete(ctx, "kneepoint-a", metav1.DeleteOptions{}))
	s.retitle(ctx, "a", "a-uid")
	if got := listed(t, s, "a"); got.Title+got.Description != "" {
		t.Errorf("a workflow with no run shows %+v", got)
	}
}

func TestARefusedPatchOnlyWarns(t *testing.T) {
	var log strings.Builder
	s := newSteps(t)
	s.Log = &log
	deployed(t, s, "a", "node", "load")
	clusterOf(s).Dynamic.(*dynamicfake.FakeDynamicClient).PrependReactor("patch", "workflows", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, errors.New("forbidden")
	})
	if _, err := recordNext(t, s, "a"); err != nil || !strings.Contains(log.String(), "Warning: the workflow's title and description were not updated: forbidden") {
		t.Error(err, log.String())
	}
}
