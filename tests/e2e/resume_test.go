//go:build e2e

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// requireContinuation wants the right knee, from the earlier trials unchanged and none of them run again.
func requireContinuation(t *testing.T, before, after savedRun) {
	t.Helper()
	requireRightKnee(t, after)
	if len(before.validTrials()) == 0 || !reflect.DeepEqual(before.Trials, after.Trials[:len(before.Trials)]) {
		t.Errorf("the saved trials were %+v, and are now %+v", before.Trials, after.Trials)
	}
	if after.Status != "complete" || after.Interruption != "" {
		t.Errorf("the run is %s: %s", after.Status, after.Interruption)
	}
}

func resume(t *testing.T, earlier workflow) savedRun {
	t.Helper()
	w := submit(t, "benchmark", "resume="+earlier.name)
	w.await("Succeeded")
	if id, rps := w.output("run"), w.output("knee-rps"); id != earlier.name || rps != "150" {
		t.Errorf("the outputs are run %q and knee-rps %q", id, rps)
	}
	earlier.requireNoNamespace()
	return readRun(t, earlier.name)
}

func TestQuickFaultAStoppedRunGivesAPartialReportAndIsResumed(t *testing.T) {
	const name = `"a" 'b' $(id) {{workflow.name}} <i> "} or vector(1) #`
	w := submitSweep(t, ownNode(t), "system-name="+name)
	w.awaitLoad(150)
	run(t, "argo", "stop", w.name)
	w.await("Failed")
	w.requireNoNamespace()

	before, folder := readRun(t, w.name), t.TempDir()
	run(t, kneepoint, "runs", "get", w.name, "--out", folder)
	report, err := os.ReadFile(filepath.Join(folder, "report.html"))
	if err != nil || before.Status != "incomplete" || before.Knee != nil {
		t.Fatalf("%v: the run is %s, with the knee %+v", err, before.Status, before.Knee)
	}
	for _, page := range []string{string(report), w.artifact("report")} {
		requireText(t, page, "partial run", "argo stop", "$(id) {{workflow.name}} &lt;i&gt;")
	}

	requireText(t, w.description(), "Cut short after")
	w.requireDashboardsWithoutDiagnosis()

	after := resume(t, w)
	requireContinuation(t, before, after)
	if after.Plan.System.Name != name || queryOne(t, after.Queries["knee"]) != "150" {
		t.Errorf("the system's name became %q", after.Plan.System.Name)
	}
}

// With two load pods, as the templates loop only over several. The scale-out has one.
func TestFaultAStoppedRunIsRetried(t *testing.T) {
	w := submitSweep(t, ownNode(t), "load-pods=2")
	w.awaitLoad(150)
	run(t, "argo", "stop", w.name)
	w.await("Failed")
	before := readRun(t, w.name)
	run(t, "argo", "retry", w.name)
	requireContinuation(t, before, w.result())
	w.requireNoNamespace()
}

func TestFaultARunThatWasStoppedWhileWritingItsDataIsRetried(t *testing.T) {
	w := submit(t, "benchmark", on(ownNode(t)), "search=sweep", "rates=20", "duration=10s", "warmup=0s", "users=400")
	w.meanwhile(func() error {
		if !strings.Contains(w.graph(), "prepare") {
			return errors.New("prepare has not begun")
		}
		return nil
	})
	run(t, "argo", "stop", w.name)
	w.await("Failed")
	run(t, "argo", "retry", w.name)
	w.meanwhile(func() error {
		if !strings.Contains(w.graph(), "go-on") {
			return errors.New("the run has not been reopened")
		}
		return nil
	})
	if saved := w.result(); len(saved.validTrials()) != 1 {
		t.Errorf("the trials are %s", saved.verdicts())
	}
}

func TestFaultAStoppedScaleOutIsRetried(t *testing.T) {
	w := submit(t, "scale-out", append([]string{"nodes=1,2", "rates=150,400", "duration=5s"}, threeSureTrials...)...)
	w.awaitLoad(400)
	run(t, "argo", "stop", w.name)
	w.await("Failed")
	run(t, "argo", "retry", w.name)
	w.await("Succeeded")
	for _, size := range []string{"-n1", "-n2"} {
		if id := w.output("run" + size); id != w.name+size || readRun(t, id).Status != "complete" {
			t.Errorf("the output run%s is %q", size, id)
		}
	}
	requireText(t, w.graph(), "variant-n1", "variant-n2", "knee.150-rps")
}

func TestFaultARunGoesOnAfterLosingAStepsPod(t *testing.T) {
	node := ownNode(t)
	w := submitSweep(t, node, "reset=true")
	w.awaitLoad(150)
	before := readRun(t, w.name)
	// The next reset waits for the node, so it can't finish before its pod is deleted.
	run(t, "kubectl", "cordon", node)
	t.Cleanup(func() { run(t, "kubectl", "uncordon", node) })
	const resumed = "resumed on a new deployment"
	// Argo itself replaces a pod that vanishes in its step's first 10 s, or that it last saw as pending, and the run
	// doesn't notice. So the pod is deleted until it does.
	w.meanwhile(func() error {
		if strings.Contains(strings.Join(readRun(t, w.name).Notes, " "), resumed) {
			return nil
		}
		pods, _ := try("kubectl", "get", "pods", "--selector=workflows.argoproj.io/workflow="+w.name, "--field-selector=status.phase=Running", "--output=name")
		for _, pod := range strings.Fields(pods) {
			if strings.Contains(pod, "-reset-") {
				time.Sleep(15 * time.Second)
				run(t, "kubectl", "delete", pod, "--grace-period=1", "--ignore-not-found")
			}
		}
		return errors.New("the run has not been resumed")
	})
	run(t, "kubectl", "uncordon", node)
	after := w.result()
	requireContinuation(t, before, after)
	requireText(t, strings.Join(after.Notes, " "), resumed)
}

func TestFaultATerminatedRunIsCleanedUpAndResumed(t *testing.T) {
	w := submitSweep(t, ownNode(t))
	w.awaitLoad(150)
	if listed := run(t, kneepoint, "cleanup", "--dry-run"); strings.Contains(listed, w.name) {
		t.Errorf("cleanup would take a run that is going: %s", listed)
	}
	run(t, "argo", "terminate", w.name)
	w.await("Failed")
	run(t, "kubectl", "get", "namespace", w.namespace())

	requireText(t, run(t, kneepoint, "cleanup"), "delete namespace "+w.namespace())
	w.requireNoNamespace()
	before := readRun(t, w.name)
	requireText(t, before.Status+" "+before.Interruption, "incomplete", "argo terminate")
	awaitSeries(t, `kneepoint_run_running{run="`+w.name+`"} == 0`)

	refused := submit(t, "benchmark", "resume="+w.name, "sla=5s")
	refused.await("Failed")
	requireText(t, refused.field(".status.nodes.*.message"), `sla: the run has "1s"`)
	requireContinuation(t, before, resume(t, w))
}

func TestFaultASecondRunWaitsForTheNodesEvenIfTheFirstIsDeleted(t *testing.T) {
	node := ownNode(t)
	first := submitSweep(t, node, "duration=10m")
	first.awaitLoad(100)
	second := submitSweep(t, node)
	second.meanwhile(func() error {
		if !strings.Contains(second.logs(), "Waiting for the nodes, behind "+first.name) {
			return errors.New("the second run is not waiting")
		}
		return nil
	})
	second.requireNoNamespace()

	run(t, "argo", "delete", first.name)
	requireRightKnee(t, second.result())
	first.requireNoNamespace()
	requireText(t, readRun(t, first.name).Interruption, "its workflow was deleted")
}
