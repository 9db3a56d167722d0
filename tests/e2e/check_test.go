//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestBadParametersFailTheFirstStepTogether(t *testing.T) {
	t.Parallel()
	w := submit(t, "benchmark", "quick",
		"sla=fast", "workload=browse", "duraton=5s", "nodes=40", "graph=configmap:absent", "start-rate=",
		`seed=$(id) "{{workflow.name}}"`, "prometheus-url=http://127.0.0.1:9")
	w.await("Failed")

	// What the Argo UI shows on the failed step.
	message := w.field(`.status.nodes.*.message`)
	for _, want := range []string{
		`"fast" is not a number`, `workload: "browse"`, "did you mean duration?", "nodes: 40 are asked for", `graph: `, `"absent" not found`,
		"start-rate: is empty", `$(id) \"{{workflow.name}}\"`, "prometheus-url: ",
	} {
		if !strings.Contains(message, want) {
			t.Errorf("the failure doesn't say %s:\n%s", want, message)
		}
	}
	if log := w.logs(); strings.Contains(log, "Argo's version is unknown") {
		t.Errorf("check didn't read the executor's version:\n%s", log)
	}
	steps := run(t, "kubectl", "get", "pods", "--selector", "workflows.argoproj.io/workflow="+w.name, "--output", "name")
	if len(strings.Fields(steps)) != 2 || !strings.Contains(steps, "-check-") || !strings.Contains(steps, "-finish-") {
		t.Errorf("want only check and the exit handler to run, got:\n%s", steps)
	}
	w.requireNoNamespace()
}

func TestNodeBenchmarksThatCheckRefusesFail(t *testing.T) {
	t.Parallel()
	w := submit(t, "node-benchmarks", "suites=absent")
	w.await("Failed")
	requireText(t, w.field(".status.nodes.*.message"), `suites: "absent"`)
}

// Argo's form submits every field, and check needs the template to tell which were changed.
func TestCheckReadsTheTemplateOfAWholeForm(t *testing.T) {
	t.Parallel()
	form := run(t, "kubectl", "get", "workflowtemplate", "benchmark", "--output",
		`jsonpath={range .spec.arguments.parameters[*]}{.name}={.value}{"\n"}{end}`)
	w := submit(t, "benchmark", strings.Split(strings.Replace(form, "\nresume=\n", "\nresume=absent\n", 1), "\n")...)
	w.await("Failed")
	requireText(t, w.field(".status.nodes.*.message"), "resume: ", "absent")
	if log := w.logs(); strings.Contains(log, "can't be told from") {
		t.Errorf("check couldn't read the template:\n%s", log)
	}
}

// It runs alone, as each of these would stop any run.
func TestWhatTheClusterWouldRefuseIsNamedBeforeAnythingIsDeployed(t *testing.T) {
	removeArtifactSecret(t)
	archiveLogs(t)
	t.Cleanup(func() {
		run(t, "kubectl", "uncordon", "load")
		run(t, "kubectl", "delete", "--filename", "testdata/obstacles.yaml")
	})
	run(t, "kubectl", "apply", "--filename", "testdata/obstacles.yaml")
	run(t, "kubectl", "cordon", "load")

	w := submit(t, "benchmark", "calibration", "prometheus-url=http://guarded.argo.svc:9090")
	w.await("Failed")
	requireText(t, w.field(".status.nodes.*.message"),
		"Argo archives logs", "the Secret seaweedfs", "load is cordoned", "the LimitRange small", "the NetworkPolicy argo/guarded keeps")
}
