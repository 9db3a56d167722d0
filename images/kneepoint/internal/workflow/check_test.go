package workflow

import (
	"context"
	"fmt"
	"reflect"
	"testing"
	"testing/fstest"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func check(t *testing.T, s Steps, servers *monitoring, request Request, assignments ...string) error {
	// Argo adds the template's defaults, of which a resumed run needs the image.
	assignments = append(assignments, "kneepoint-image="+params.Defaults()["kneepoint-image"])
	submitted(t, s, request.Workflow, append(assignments, monitoredBy(servers.url)...)...)
	return do(t, s, "check", request)
}

func TestCheckSavesAndPublishesThePlanAndHandsItToTheTemplates(t *testing.T) {
	s, servers := newSteps(t), newMonitoring(t)
	s.Version = "v1"
	addNodes(t, s, "a", "b", "c")
	must(t, check(t, s, servers, Request{Workflow: "w", Template: "scale-out"}, "nodes=2", "load-pods=2"))

	run := saved(t, s, "w-n2")
	if run.Status != record.Running || run.Version != "v1" || run.WorkflowUID != "w-uid-1" || run.Data == nil ||
		fmt.Sprint(run.Plan.Deployment.NodeNames, run.Plan.Deployment.LoadNodeNames) != "[host-a host-b] [host-c]" {
		t.Errorf("saved %+v", run)
	}
	for _, part := range []string{`"run":"w-n2"`, `"namespace":"kp-w-n2"`, `"prepare":true`, `"idle":false`, `"parts":"[0,1]"`, `"suffix":"-n2"`} {
		requireOutputs(t, s, map[string]string{"setup": part})
	}
	requireOutputs(t, s, map[string]string{"surveys": `["host-a","host-b","host-c"]`})
	if !servers.got("PUT /metrics/job/kneepoint/run/w-n2") {
		t.Error("the run was not published")
	}
}

func TestCheckNamesEveryProblemAndSavesNothing(t *testing.T) {
	s := newSteps(t)
	addNodes(t, s, "a")
	err := check(t, s, &monitoring{url: awayURL}, Request{Workflow: "w"}, "sla=soon", "search=sweep", "rates=fast", "nodes=3", "pull-secret=absent", "graph="+spec.ConfigMapPrefix+"absent")
	for _, parameter := range []string{"sla", "rates", "nodes", "pull-secret", "graph", "prometheus-url", "pushgateway-url"} {
		requireError(t, err, parameter+": ")
	}
	if runs, _, err := s.Runs.List(t.Context(), ""); err != nil || len(runs) > 0 {
		t.Errorf("saved %v: %v", runs, err)
	}
}

func TestCheckResumesARunOnceItsWorkflowHasGone(t *testing.T) {
	s, servers := newSteps(t), newMonitoring(t)
	addNodes(t, s, "a", "b")
	must(t, check(t, s, servers, Request{Workflow: "first"}))
	must(t, s.Runs.Update(t.Context(), "first", func(run *record.Result) { run.Plan.Load.FitToFriends([]int{2, 1, 1}) }))
	fitted := saved(t, s, "first").Plan.Load
	requireError(t, check(t, s, servers, Request{Workflow: "early"}, "resume=first"), "still going, in workflow first")

	deleteWorkflow(t, s, "first")
	must(t, check(t, s, servers, Request{Workflow: "second"}, "resume=first"))
	run := saved(t, s, "first")
	if run.Workflow != "second" || run.Status != record.Running || len(run.Resumptions) != 1 || !reflect.DeepEqual(run.Plan.Load, fitted) {
		t.Errorf("the run goes on as %+v", run)
	}
}

func TestATimeoutIsNeverTakenForAnAnswerFromMonitoring(t *testing.T) {
	s := newSteps(t)
	requireError(t, s.reach(t.Context(), awayURL, func() error { return context.DeadlineExceeded }), "deadline exceeded")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	requireError(t, s.publishAndAwait(stopped, deployed(t, s, "a", "node", "load")), "canceled")
}

func TestSurveySavesTheHardwareOfTheRunsNodesAlone(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	must(t, do(t, s, "survey", Request{Run: "a", WorkflowUID: "a-uid", Hostname: "host-load"}))
	must(t, s.Survey(t.Context(), run, "host-node", fstest.MapFS{"proc/cpuinfo": {Data: []byte("processor\t: 0\nmodel name\t: Z80\n\n")}}))
	requireError(t, do(t, s, "survey", Request{Run: "a", WorkflowUID: "a-uid", Hostname: "other"}), `no node with the host name "other"`)
	hardware := saved(t, s, "a").Hardware
	if _, hasLoad := hardware["load"]; !hasLoad || len(hardware) != 2 || hardware["node"].CPUModel != "Z80" {
		t.Errorf("saved %+v", hardware)
	}
}
