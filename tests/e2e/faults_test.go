//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// The server's capacity is 200, so a fault in the second trial that passed for overload would lower the knee to 100.
var threeSureTrials = []string{"calibration", "search=sweep", "rates=100,150,400", "duration=10s", "sla=1s", "invalid-repeats=4"}

// submitSweep runs threeSureTrials on a node. Its own parameters win.
func submitSweep(t *testing.T, node string, parameters ...string) workflow {
	t.Helper()
	return submit(t, "benchmark", slices.Concat(parameters, []string{on(node)}, threeSureTrials)...)
}

func requireRightKnee(t *testing.T, saved savedRun) {
	t.Helper()
	if got := saved.verdicts(); got != "100:pass 150:pass 400:fail" || saved.Knee.RPS != 150 || saved.Knee.Bound != "exact" {
		t.Fatalf("the trials are %s, and the knee is %+v", got, saved.Knee)
	}
}

// awaitLoad returns a selector of the load pod that offers a rate, once that is measuring.
func (w workflow) awaitLoad(rate int) (selector string) {
	w.t.Helper()
	w.meanwhile(func() error {
		pods, _ := try("kubectl", "get", "pods", "--selector=kneepoint.io/trial,workflows.argoproj.io/workflow="+w.name,
			"--field-selector=status.phase=Running", "--output", `jsonpath={range .items[*]}{.metadata.name} {..args}{..command}{"\n"}{end}`)
		for pod := range strings.Lines(pods) {
			name, arguments, _ := strings.Cut(pod, " ")
			if log, _ := try("kubectl", "logs", name, "--container", "main"); strings.Contains(arguments, fmt.Sprintf(`"--rate=%d"`, rate)) &&
				strings.Contains(log, "measuring") && !strings.Contains(log, "on its own") {
				selector = "--field-selector=metadata.name=" + name
				return nil
			}
		}
		return fmt.Errorf("no trial at %d requests/s is under way", rate)
	})
	return selector
}

func killPods(t *testing.T, namespace, selector string) {
	t.Helper()
	if deleted := run(t, "kubectl", "delete", "pods", "--namespace", namespace, selector, "--grace-period=1", "--wait=false"); !strings.Contains(deleted, "deleted") {
		t.Fatalf("no pod of %s matches %s", namespace, selector)
	}
}

func requireText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.3000s", want, text)
		}
	}
}

func (r savedRun) disruptions() (all string) {
	for _, trial := range r.Trials {
		all += strings.Join(trial.Disruptions, "; ") + "\n"
	}
	return all
}

func TestQuickFaultALostLoadPodAndADeadGrafana(t *testing.T) {
	w := submitSweep(t, ownNode(t), "keep=true", "grafana-url=http://127.0.0.1:9")
	t.Cleanup(func() { _, _ = try("kubectl", "delete", "namespace", w.namespace()) })
	killPods(t, "kneepoint", w.awaitLoad(150))
	w.requireDashboardsMidRun()
	requireText(t, run(t, kneepoint, "runs", "get", w.name, "--watch"), "Now: Trial", "Knee at p99")

	saved := w.result()
	requireRightKnee(t, saved)
	if len(saved.Trials) == len(saved.validTrials()) {
		t.Error("the trial that lost its load pod is not in the record")
	}
	requireText(t, w.logs(), "Warning: Grafana was not annotated")
	requireText(t, w.graph(), "trial-1.deciding.100-rps", "pass.100-rps", "INVALID.150-rps", "pass.150-rps", "FAIL.400-rps", "knee.150-rps")
	requireText(t, w.description(), "Knee ", "150")
	if strings.Contains(w.logs(), "level=INFO") {
		t.Error("Argo's executor writes to the steps' logs")
	}
	requireText(t, run(t, "kubectl", "get", "pods", "--namespace", w.namespace()), "calibration")
}

// None of the three has a volume, so each comes back empty.
func TestFaultPrometheusThePushgatewayAndArgosControllerRestart(t *testing.T) {
	w := submitSweep(t, "node1")
	w.awaitLoad(100)
	killPods(t, "argo", "--selector=app=workflow-controller")
	w.awaitLoad(150)
	killPods(t, "monitoring", "--selector=app.kubernetes.io/name=prometheus")
	w.awaitLoad(400)
	killPods(t, "monitoring", "--selector=app.kubernetes.io/name=pushgateway")

	saved := w.result()
	requireRightKnee(t, saved)
	if fromPromQL := queryOne(t, saved.Queries["knee"]); fromPromQL != "150" {
		t.Errorf("PromQL gives %s", fromPromQL)
	}
	nodes := len(strings.Fields(run(t, "kubectl", "get", "nodes", "--output", "name")))
	awaitSeries(t, fmt.Sprint(`count(up{job=~"node-exporter|kneepoint-cadvisor"} == 1) == `, 2*nodes))
}

func TestFaultAMongoDBPodIsKilledWhileJaegerIsDown(t *testing.T) {
	node := ownNode(t)
	w := submit(t, "benchmark", append(twoSureTrials("50m", "400"), on(node), "duration=15s", "reset=false", "trace-sampling=50%", "invalid-repeats=4")...)
	w.awaitLoad(15)
	killPods(t, w.namespace(), "--selector=app.kubernetes.io/name=post-storage-mongodb")
	t.Cleanup(func() {
		run(t, "kubectl", "scale", "deployment", "jaeger", "--namespace", "monitoring", "--replicas=1")
	})
	run(t, "kubectl", "scale", "deployment", "jaeger", "--namespace", "monitoring", "--replicas=0")

	saved := w.result()
	if got := saved.verdicts(); got != "15:pass 400:fail" || saved.Knee.RPS != 15 {
		t.Fatalf("the trials are %s, and the knee is %+v", got, saved.Knee)
	}
	requireText(t, saved.disruptions(), "deleted or evicted: post-storage-mongodb")
	if repeated := saved.validTrials()[0]; len(saved.Resets) == 0 || repeated.Failed > 0 || repeated.Traces.Traces > 0 {
		t.Errorf("after %d resets the repeated trial is %+v", len(saved.Resets), repeated)
	}
	requireText(t, strings.Join(saved.validTrials()[0].Traces.NotMeasured, " "), "Traces were not measured: jaeger-url")
}

func TestFaultRedisIsFlushedInTheMiddleOfATrial(t *testing.T) {
	// With upstream's draw an empty page is a right reply, so only the reads after the trial can show the loss.
	w := submit(t, "benchmark", append(twoSureTrials("50m", "400"), on(ownNode(t)), "duration=20s", "reset=false", "pages=upstream", "invalid-repeats=4")...)
	w.awaitLoad(15)
	redis := forwardPort(t, w.namespace(), "service/home-timeline-redis", 6379)
	run(t, "redis-cli", "-u", strings.Replace(redis, "http", "redis", 1), "flushall")

	saved := w.result()
	if got := saved.verdicts(); got != "15:pass 400:fail" || len(saved.Resets) == 0 {
		t.Fatalf("after %d resets the trials are %s", len(saved.Resets), got)
	}
	requireText(t, saved.disruptions(), "no longer had its")
}

func TestFaultLostLoadPodsAndADeletedNamespaceLeaveARunThatIsResumed(t *testing.T) {
	w := submitSweep(t, ownNode(t), "invalid-repeats=2")
	for lost := range 3 {
		killPods(t, "kneepoint", w.awaitLoad(150))
		w.meanwhile(func() error {
			if saved := readRun(t, w.name); len(saved.Trials)-len(saved.validTrials()) <= lost {
				return errors.New("the trial is not recorded yet")
			}
			return nil
		})
	}
	w.await("Failed")
	before := readRun(t, w.name)
	requireText(t, before.Status+" "+before.Interruption, "incomplete", "in a row were invalid", "load pod")

	again := submit(t, "benchmark", "resume="+w.name)
	again.awaitLoad(150)
	run(t, "kubectl", "delete", "namespace", w.namespace(), "--wait=false")
	again.await("Failed")
	requireText(t, readRun(t, w.name).Interruption, w.namespace()+", was deleted")
	requireContinuation(t, before, resume(t, w))
}

func TestFaultPrometheusIsAwayAtTheLastStep(t *testing.T) {
	scale := func(replicas int) {
		run(t, "kubectl", "patch", "prometheus", "k8s", "--namespace", "monitoring", "--type=merge", "--patch", fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
	}
	w := submitSweep(t, "node1")
	w.awaitLoad(400)
	t.Cleanup(func() {
		scale(1)
		eventually(t, 5*time.Minute, func() error {
			_, err := try("curl", "--fail", os.Getenv("PROMETHEUS_URL")+"/-/ready")
			return err
		})
		awaitSeries(t, `up{job="pushgateway"} == 1`)
	})
	scale(0)
	requireRightKnee(t, w.result())
	requireText(t, w.output("summary"), "not confirmed by PromQL")
}

func TestFaultGrafanaAnswers500And401(t *testing.T) {
	node := ownNode(t)
	startGrafana(t)
	const grafana = "grafana-url=http://grafana-contract.monitoring.svc:3000"
	for status, parameters := range map[string][]string{"500": {grafana + "/broken", "grafana-secret=grafana-token"}, "401": {grafana}} {
		w := submitSweep(t, node, append(parameters, "rates=150,400", "duration=5s")...)
		if saved := w.result(); saved.Knee.RPS != 150 {
			t.Errorf("with %s the knee is %+v", status, saved.Knee)
		}
		_, warning, _ := strings.Cut(w.logs(), "Warning: Grafana was not annotated")
		requireText(t, warning, status)
		if strings.Contains(w.logs()+w.field("@")+run(t, kneepoint, "runs", "get", w.name, "--output", "json"), "e2e-token") {
			t.Error("Grafana's token is in a log, the workflow or the result")
		}
	}
}

func cutOff(t *testing.T, node string) (restore func()) {
	restore = func() {
		run(t, labScript, "link", node, "up")
		run(t, "kubectl", "wait", "node", node, "--for=condition=Ready", "--timeout=3m")
		eventually(t, time.Minute, func() error {
			if taints := run(t, "kubectl", "get", "node", node, "--output", "jsonpath={.spec.taints}"); taints != "" {
				return fmt.Errorf("%s still has %s", node, taints)
			}
			return nil
		})
	}
	t.Cleanup(restore)
	run(t, labScript, "link", node, "down")
	return restore
}

// Kubernetes never notices a cut this short.
func TestFaultANodeIsCutOffForSeconds(t *testing.T) {
	node := ownNode(t)
	w := submitSweep(t, node, "duration=25s")
	w.awaitLoad(150)
	restore := cutOff(t, node)
	time.Sleep(15 * time.Second) // the length of the fault
	restore()

	saved := w.result()
	requireRightKnee(t, saved)
	requireText(t, saved.disruptions(), "node "+node)
}

func TestFaultANodeIsCutOffUntilTheRunFailsAndIsRetried(t *testing.T) {
	node := ownNode(t)
	w := submitSweep(t, node, "duration=20s", "rollout-timeout=45s")
	w.awaitLoad(150)
	restore := cutOff(t, node)
	w.meanwhile(func() error {
		if !strings.Contains(w.field(".status.nodes.*.message"), "go on with `argo retry") {
			return fmt.Errorf("%s has not given up", w.name)
		}
		return nil
	})
	restore()
	w.await("Failed")

	before := readRun(t, w.name)
	if before.Knee != nil || before.verdicts() != "100:pass" {
		t.Fatalf("the trials are %s, and the knee is %+v", before.verdicts(), before.Knee)
	}
	requireText(t, before.Interruption, "node "+node+" is not ready")
	run(t, "argo", "retry", w.name)
	requireContinuation(t, before, w.result())
}

func TestFaultARolloutThatTimesOutNamesThePodAndTheReason(t *testing.T) {
	w := submitSweep(t, ownNode(t), "rollout-timeout=20s", "resources=calibration.requests.cpu=999")
	w.await("Failed")
	requireText(t, readRun(t, w.name).Interruption, "the step deploy failed", "pod calibration-", "Unschedulable", "Insufficient cpu")
	w.requireNoNamespace()
}
