//go:build e2e

package e2e

import (
	"math"
	"strings"
	"testing"
)

// The server's queue grows by the excess, so 99% of a 20 s trial stays inside 200 ms up to 1% over its capacity of 200.
const trueKnee = 202

// The lab's generator is k6, or the wrk2 that `make lab-up WRK2=...` was given.
func TestThreeLanesFindTheTrueKnee(t *testing.T) {
	// It runs alone, as another run's pods stall the generator while they start. The repeats are for a noisy machine.
	// The server comes as a user's application. Other tests have it as app=calibration.
	app := push(t, "listed", deployedServer+"requests: [{name: a, weight: 3, path: /, expect: {contains: OK}}, {name: b, method: POST, path: /, body: b}]")
	found := submit(t, "benchmark", append([]string{app}, threeLanes...)...).result().Knee
	if found.Bound != "exact" || math.Abs(found.RPS/trueKnee-1) > 0.05 {
		t.Errorf("the knee is %+v, want within 5%% of %d", found, trueKnee)
	}
	if found.Confidence == nil || *found.Low > found.RPS || *found.High < found.RPS {
		t.Errorf("the knee has no interval around it: %+v", found)
	}
}

// It runs alone, as it takes the artifact repository's Secret away. An outside client and a flame graph ride along, to save a run.
func TestARunWithoutTheArtifactSecretReachesItsGateAndIsDeletedWhole(t *testing.T) {
	removeArtifactSecret(t)
	w := submit(t, "benchmark", "calibration", "search=sweep", "rates=50,400", "duration=5s", "sla=1s", "min-knee=1k",
		"load-from=outside", "flame-graph=true")
	startClient(t, 1, w.name)
	w.await("Failed")
	if functions, namesKernel := ownTime(t, w.name, "calibration"); !namesKernel {
		t.Errorf("the server's profile names no function of the kernel: %v", functions)
	}
	const regression = "exit code 3"
	if messages := w.field(".status.nodes.*.message"); !strings.Contains(messages, regression) || w.output("knee-rps") != "50" {
		t.Errorf("the knee is %q, and the steps say %s", w.output("knee-rps"), messages)
	}
	requireText(t, strings.Join(readRun(t, w.name).Notes, " "), "has no artifacts", "the Secret seaweedfs")
	w.requireNoNamespace()
	w.requireDashboardsWithoutPower()

	// The API server warns of each pod that the level would refuse.
	run(t, "kubectl", "label", "namespace", "kneepoint", "pod-security.kubernetes.io/enforce=restricted", "--overwrite", "--dry-run=server", "--warnings-as-errors")

	series := `{run="` + w.name + `", job="kneepoint"}`
	awaitSeries(t, series)
	// A release's policy, which admits no client from outside the cluster.
	const policy = "../../kustomize/monitoring/network-policies/pushgateway.yaml"
	run(t, "kubectl", "apply", "--filename", policy)
	t.Cleanup(func() { run(t, "kubectl", "delete", "--filename", policy) })
	run(t, kneepoint, "runs", "delete", w.name)
	awaitSeries(t, "absent("+series+")")
	if left := run(t, "kubectl", "get", "pods,configmaps", "--output", "name"); strings.Contains(left, w.name) {
		t.Errorf("these are left:\n%s", left)
	}
}
