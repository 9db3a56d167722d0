package cluster_test

import (
	"context"
	"fmt"
	"testing"
	"time"
)

func stepPod(name, metadata, status string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, status: {%s}, metadata: {name: pod, namespace: home, %s
		labels: {workflows.argoproj.io/workflow: w}, annotations: {workflows.argoproj.io/node-name: %q}}}`, status, metadata, name)
}

func TestAStepIsLostOnlyIfTheClusterTookItsPod(t *testing.T) {
	failed := func(template, host string, minute int) string {
		return fmt.Sprintf(`%s: {name: w.%[1]s, templateName: %[1]s, type: Pod, phase: Failed, hostNodeName: %q, startedAt: "2026-01-01T00:0%d:00Z"}`,
			template, host, minute)
	}
	reset := failed("reset", "node", 1)
	for name, c := range map[string]struct {
		nodes string
		pods  []string
		want  string
	}{
		"gone":                {reset, nil, "reset"},
		"being deleted":       {reset, []string{stepPod("w.reset", `deletionTimestamp: "2026-01-01T00:00:00Z",`, "")}, "reset"},
		"evicted":             {reset, []string{stepPod("w.reset", "", `conditions: [{type: DisruptionTarget, status: "True"}]`)}, "reset"},
		"its own failure":     {reset, []string{stepPod("w.reset", "", "")}, ""},
		"refused":             {failed("reset", "", 1), nil, ""},
		"a load pod":          {failed("load", "node", 1), nil, ""},
		"before another step": {reset + ", " + failed("record", "node", 2), []string{stepPod("w.record", "", "")}, ""},
	} {
		if got, lost := clusterOf(t, `{nodes: {`+c.nodes+`}}`, c.pods...).FailedStep(t.Context(), "w", "u"); lost != (c.want != "") || (lost && got != c.want) {
			t.Errorf("%s: got %q, lost: %t; want %q", name, got, lost, c.want)
		}
	}
}

func TestTearDownWaitsOnlyForItsWorkflowsRunningPods(t *testing.T) {
	const running, waiting = `containerStatuses: [{state: {running: {}}}]`, `containerStatuses: [{state: {waiting: {}}}]`
	for _, c := range []struct {
		step, owner, status string
		waits               bool
	}{
		{"w.next.load(0:0)", "u", running, true},
		{"w.deploy", "u", `initContainerStatuses: [{state: {running: {}}}]`, true},
		{"w.next.load(0:0)", "another", running, false},
		{"w.report", "u", waiting, false},
		{"w.onExit[0].tear-down(0)", "u", running, false},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		pod := stepPod(c.step, `ownerReferences: [{controller: true, uid: `+c.owner+`}],`, c.status)
		if err := clusterOf(t, `{}`, pod).AwaitSteps(ctx, "u"); (err != nil) != c.waits {
			t.Errorf("%+v: %v", c, err)
		}
		cancel()
	}
}
