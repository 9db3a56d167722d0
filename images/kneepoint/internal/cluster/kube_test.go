package cluster_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/cluster"
)

func pod(t *testing.T, name, status string) *corev1.Pod {
	made := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "run", UID: "first"}}
	if err := yaml.UnmarshalStrict([]byte(status), &made.Status); err != nil {
		t.Fatal(err)
	}
	return made
}

const running = `{conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: main, state: {running: {}}}]}`

// deployment has two replicas, and a status that says how many of them are up to date.
func deployment(updated int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: run}, spec: {replicas: 2}, status: {
		replicas: 2, updatedReplicas: %d, readyReplicas: 2, availableReplicas: 2, conditions: [{type: Available, status: "True"}]}}`, updated)
}

func podManifest(name, status string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: run}, status: %s}`, name, status)
}

// The Deployment's status says that all is well, as it does just after its pods are deleted.
func TestARolloutThatTimesOutNamesThePodAndTheReason(t *testing.T) {
	for want, status := range map[string]string{
		"pod p: ImagePullBackOff: no such tag": `{containerStatuses: [{state: {waiting: {reason: ImagePullBackOff, message: no such tag}}}]}`,
		"pod p: Unschedulable: no CPU":         `{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no CPU}]}`,
		"pod p: container main crashed (OOMKilled, exit status 137)": `{containerStatuses: [{name: main,
			state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]}`,
		"pod p: not ready":       `{containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}`,
		"only 1 of 2 pods exist": running,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if err := clusterOf(t, `{}`, deployment(2), podManifest("p", status)).AwaitReady(ctx, "run"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		cancel()
	}
}

func TestReadyPodsAreNotEnoughWhileARolloutOrAJobGoesOn(t *testing.T) {
	jobPod := func(status string) string {
		return podManifest("j, labels: {batch.kubernetes.io/job-name: seed}", status)
	}
	for want, objects := range map[string][]string{
		"<nil>":                      {deployment(2), job("seed", "", "Complete"), jobPod(`{phase: Succeeded}`), job("reset", "suspend: true", "Suspended")},
		"Deployment d: Updated: 1/2": {deployment(1)},
		"Job seed has not finished":  {deployment(2), job("seed", "", ""), jobPod(running)},
	} {
		objects = append(objects, podManifest("p", running), podManifest("q", running))
		if err := clusterOf(t, `{}`, objects...).Unready(t.Context(), "run"); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func job(name, spec, condition string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s, namespace: run, labels: {kneepoint.io/stage: %[1]s}},
		spec: {%s}, status: {conditions: [{type: %q, status: "True"}]}}`, name, spec, condition)
}

// The context has no deadline, so only giving up ends these.
func TestAHopelessRolloutEndsAtOnce(t *testing.T) {
	for want, objects := range map[string][]string{
		"pod p: ImagePullBackOff: no such tag": {podManifest("p", `{containerStatuses: [{state: {waiting: {reason: ImagePullBackOff, message: no such tag}}}]}`)},
		"the Job seed failed: container main crashed (Error, exit status 1): no table": {
			job("seed", "", "Failed"),
			podManifest("j, labels: {batch.kubernetes.io/job-name: seed}",
				`{phase: Failed, containerStatuses: [{name: main, state: {terminated: {reason: Error, exitCode: 1, message: no table}}}]}`),
		},
	} {
		if err := clusterOf(t, `{}`, objects...).AwaitReady(t.Context(), "run"); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRestartsAreNamed(t *testing.T) {
	var before []corev1.Pod
	for _, name := range []string{"crashed", "replaced", "restarted", "steady", "gone"} {
		before = append(before, *pod(t, name, running))
	}
	marks := cluster.RestartMarks(before)
	after := before[:4]
	after[0].Status.ContainerStatuses[0].State.Running = nil
	after[1].UID = "second"
	after[2].Status.ContainerStatuses[0].RestartCount++
	if got := cluster.Restarted(marks, cluster.RestartMarks(after)); !slices.Equal(got, []string{"crashed", "gone", "replaced", "restarted"}) {
		t.Error(got)
	}
	if got := cluster.Gone(marks, cluster.RestartMarks(after)); !slices.Equal(got, []string{"gone", "replaced"}) {
		t.Error(got)
	}
}

func TestAnotherOwnersNamespaceIsNeitherAdoptedNorDeleted(t *testing.T) {
	cluster := cluster.Cluster{Client: fake.NewClientset(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "theirs"}})}
	if err := cluster.CreateNamespace(t.Context(), "theirs", "run", "w", "uid", false); err == nil || !strings.Contains(err.Error(), "isn't this run's") {
		t.Error(err)
	}
	for _, step := range []error{
		cluster.CreateNamespace(t.Context(), "ours", "run", "w", "uid", false), cluster.CreateNamespace(t.Context(), "ours", "run", "w", "uid", false),
		cluster.DeleteNamespaces(t.Context(), "uid", "theirs", "ours"),
	} {
		if step != nil {
			t.Fatal(step)
		}
	}
	left, err := cluster.Client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
	if err != nil || len(left.Items) != 1 || left.Items[0].Name != "theirs" {
		t.Error(left, err)
	}
}

func TestFlagsOverrideTheFileWhichOverridesTheTemplate(t *testing.T) {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(`
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: w, namespace: home}
spec:
  workflowTemplateRef: {name: benchmark}
  arguments:
    parameters: [{name: nodes, value: "3"}, {name: nodes, value: "2"}, {name: sla, value: "{{x}}"}, {name: resume, value: "null"}]
status:
  storedWorkflowTemplateSpec:
    arguments:
      parameters: [{name: nodes, value: "2"}, {name: sla, value: 2s}, {name: app, value: builtin}]
`), &object); err != nil {
		t.Fatal(err)
	}
	cluster := cluster.Cluster{Home: "home", Dynamic: dynamicfake.NewSimpleDynamicClient(runtime.NewScheme(), &object)}
	workflow, err := cluster.Workflow(t.Context(), "w")
	if want := map[string]string{"nodes": "3", "sla": "{{x}}", "app": "builtin", "resume": ""}; err != nil ||
		len(workflow.Arguments) != 4 || !maps.Equal(workflow.Parameters, want) {
		t.Error(workflow, err)
	}
}
