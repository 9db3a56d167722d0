package workflow

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

var workflows = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "workflows"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// deployed returns a sweep with a running workflow, a namespace, a ready node and one pod, all named after id.
func deployed(t *testing.T, s Steps, id, node, loadNode string, parameters ...string) record.Result {
	ctx := t.Context()
	run := record.Result{
		SchemaVersion: record.SchemaVersion, Run: id, Workflow: id, WorkflowUID: id + "-uid", Status: record.Running,
		Plan: planOf(t, append([]string{
			"generator=k6", "search=sweep", "rates=100,200", "duration=10s", "reset=false", "jaeger-url=none",
		}, parameters...)...),
		Nodes: record.Placement{Measured: []record.Node{{Name: node, Hostname: "host-" + node}}, Load: []record.Node{{Name: loadNode, Hostname: "host-" + loadNode}}},
	}
	run.Plan.Assign(id)
	must(t, s.Runs.Create(ctx, run))
	_, err := clusterOf(s).Dynamic.Resource(workflows).Namespace("home").Create(ctx, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": map[string]any{"name": id, "uid": run.WorkflowUID},
	}}, metav1.CreateOptions{})
	must(t, err)
	must(t, s.makeNamespace(ctx, run))
	setNode(t, s, node, corev1.ConditionTrue)
	setPod(t, s, run, "first", 0)
	must(t, s.notePods(ctx, run, func(*record.Result) {}))
	beginRound(t, s, id)
	return saved(t, s, id)
}

// beginRound saves a run's first turn, as claim does, without queuing for its nodes.
func beginRound(t *testing.T, s Steps, id string) {
	coming, err := upcomingTrial(saved(t, s, id))
	must(t, err)
	must(t, s.Runs.Update(t.Context(), id, func(run *record.Result) { run.Round = record.Round{Number: 1, Turns: []record.Turn{coming.Turn}} }))
}

func saved(t *testing.T, s Steps, id string) record.Result {
	run, err := s.Runs.Get(t.Context(), id)
	must(t, err)
	return run
}

func setNode(t *testing.T, s Steps, name string, ready corev1.ConditionStatus) {
	nodes := clusterOf(s).Client.CoreV1().Nodes()
	_ = nodes.Delete(t.Context(), name, metav1.DeleteOptions{})
	_, err := nodes.Create(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: "host-" + name}},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}},
			NodeInfo:   corev1.NodeSystemInfo{OperatingSystem: "linux", Architecture: "amd64"},
			Capacity:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("8")},
		},
	}, metav1.CreateOptions{})
	must(t, err)
}

func setPod(t *testing.T, s Steps, run record.Result, uid types.UID, restarts int32) {
	pods := clusterOf(s).Client.CoreV1().Pods(run.Plan.Deployment.Namespace)
	_ = pods.Delete(t.Context(), "mongodb-0", metav1.DeleteOptions{})
	label, value, _ := strings.Cut(cluster.MeasuredPods, "=")
	_, err := pods.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "mongodb-0", UID: uid, Labels: map[string]string{label: value}},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
			{RestartCount: restarts, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
		}},
	}, metav1.CreateOptions{})
	must(t, err)
}

// offerLoad saves the part of a trial at 100 requests/s, of which half failed.
func offerLoad(t *testing.T, s Steps, run record.Result, number int) {
	offer(t, s, run, number, record.Counts{Due: 1000, Failed: 500})
}

func offer(t *testing.T, s Steps, run record.Result, number int, counts record.Counts) {
	histogram := knee.NewHistogram()
	replies := counts.Due - counts.Failed
	histogram.Record(time.Millisecond, replies)
	encoded, _ := histogram.Encode()
	end := time.Now()
	part, _ := json.Marshal(record.Part{
		Rate: 100, Start: end.Add(-10 * time.Second), End: end, Counts: counts, Replies: replies, Histogram: encoded, Log: "as printed\n",
	})
	must(t, s.Runs.In(run.Plan.Deployment.Namespace).SavePart(t.Context(), number, 0, part))
}

func recordNext(t *testing.T, s Steps, id string) (record.Trial, error) {
	run := saved(t, s, id)
	number := len(run.Trials) + 1
	if len(run.Round.Turns) == 0 || run.Round.Turns[0].Trial != number {
		beginRound(t, s, id)
		run = saved(t, s, id)
	}
	offerLoad(t, s, run, number)
	err := do(t, s, "record", Request{Run: id, WorkflowUID: run.WorkflowUID, Round: run.Round.Number})
	return saved(t, s, id).Trials[number-1], err
}

func deleteWorkflow(t *testing.T, s Steps, name string) {
	must(t, clusterOf(s).Dynamic.Resource(workflows).Namespace("home").Delete(t.Context(), name, metav1.DeleteOptions{}))
}

func hasNamespace(t *testing.T, s Steps, run record.Result) bool {
	found, err := s.Namespaces.Namespace(t.Context(), run.WorkflowUID, run.Plan.Deployment.Namespace)
	must(t, err)
	return found.Exists
}

func TestACrashIsExcusedOnceAndFollowedByAReset(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	for i, want := range []record.Verdict{record.Invalid, record.Fail} {
		setPod(t, s, run, "first", int32(i+1))
		got, err := recordNext(t, s, "a")
		if err != nil || got.Verdict != want || got.Rate != 100 || len(got.Restarts) != 1 {
			t.Fatalf("trial %d is %+v: %v", i+1, got, err)
		}
		if coming, err := upcomingTrial(saved(t, s, "a")); err != nil || !coming.Reset {
			t.Errorf("after trial %d comes %+v: %v", i+1, coming, err)
		}
	}
}

func TestDeletedPodsAndLostNodesNeverMoveTheKneeAndEndTheRunUntilItIsReopened(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	for _, uid := range []types.UID{"second", "third"} {
		setPod(t, s, run, uid, 0)
		if got, err := recordNext(t, s, "a"); err != nil || got.Verdict != record.Invalid || got.Reasons[0] != "deleted or evicted: mongodb-0" {
			t.Fatalf("%+v: %v", got, err)
		}
	}
	setNode(t, s, "node", corev1.ConditionUnknown)
	if _, err := recordNext(t, s, "a"); err == nil || !strings.Contains(err.Error(), "3 trials in a row were disrupted; in the last: node node is not ready") {
		t.Fatal(err)
	}

	if err := doTo(t, s, "reopen", "a"); err == nil || !strings.Contains(err.Error(), "resume=a") {
		t.Fatalf("before the tear-down, reopen gave %v", err)
	}
	must(t, do(t, s, "finish", Request{WorkflowUID: run.WorkflowUID}))
	if checkOpen(saved(t, s, "a")) == nil {
		t.Error("a step may use the nodes of a run that was torn down")
	}
	must(t, doTo(t, s, "reopen", "a"))
	run = saved(t, s, "a")
	coming, err := upcomingTrial(run)
	if err != nil || checkOpen(run) != nil || checkSetAside(run) != nil || coming.Trial != 4 || coming.Rate != 100 || coming.Reset {
		t.Errorf("%+v goes on with %+v: %v", run, coming, err)
	}
}

func TestALoadNodeExcusesOnlyATrialWhoseLoadItSent(t *testing.T) {
	s := newSteps(t)
	deployed(t, s, "a", "node", "load")
	setNode(t, s, "load", corev1.ConditionUnknown)
	_, err := clusterOf(s).Client.CoreV1().Pods("home").Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "load", Labels: map[string]string{cluster.RunLabel: "a", cluster.TrialLabel: "1"}},
		Spec:       corev1.PodSpec{NodeName: "load"},
	}, metav1.CreateOptions{})
	must(t, err)
	for _, want := range []record.Verdict{record.Invalid, record.Fail} {
		if got, err := recordNext(t, s, "a"); err != nil || got.Verdict != want {
			t.Fatalf("want %s, got %+v: %v", want, got, err)
		}
	}
}

func TestTheAdviceFitsWhatCanGoOn(t *testing.T) {
	for want, run := range map[string]record.Result{
		"`argo retry w`, or submit with -p resume=w": {Run: "w", Workflow: "w"},
		"mended, submit scale-out with -p resume=w":  {Run: "w-n2", Workflow: "w", Study: &record.Membership{ID: "w", ScaleOut: true}},
	} {
		if got := howToGoOn(run); !strings.Contains(got, want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestCleanupSavesAFinishedTrialAndSparesRunsThatAreGoingOrKept(t *testing.T) {
	s := newSteps(t)
	going, ended, kept := deployed(t, s, "going", "1", "load"), deployed(t, s, "ended", "2", "load"), deployed(t, s, "kept", "3", "load")
	must(t, s.Runs.Update(t.Context(), "kept", func(run *record.Result) { run.Plan.Keep = true }))
	offerLoad(t, s, ended, 1)
	deleteWorkflow(t, s, "ended")
	deleteWorkflow(t, s, "kept")

	for _, c := range []struct {
		options CleanupOptions
		left    [3]bool
	}{
		{CleanupOptions{DryRun: true, Kept: true}, [3]bool{true, true, true}},
		{CleanupOptions{}, [3]bool{true, false, true}},
		{CleanupOptions{Kept: true}, [3]bool{true, false, false}},
	} {
		must(t, s.Cleanup(t.Context(), c.options))
		if left := [3]bool{hasNamespace(t, s, going), hasNamespace(t, s, ended), hasNamespace(t, s, kept)}; left != c.left {
			t.Errorf("%+v left %v", c.options, left)
		}
	}
	ended = saved(t, s, "ended")
	if ended.Status != record.Incomplete || ended.Interruption != "its workflow was deleted" || len(ended.Trials) != 1 || saved(t, s, "going").Status != record.Running {
		t.Errorf("%+v", ended)
	}
}

func TestRunsThatWouldDisturbOneAnotherTakeTurnsInOrder(t *testing.T) {
	s := newSteps(t)
	first, second, third := deployed(t, s, "first", "1", "load"), deployed(t, s, "second", "1", "load"), deployed(t, s, "third", "2", "1")
	apart := deployed(t, s, "apart", "3", "load")
	requireAhead := func(run record.Result, want string) {
		t.Helper()
		if ahead, err := s.runsAhead(t.Context(), cluster.ClaimOf(run)); err != nil || strings.Join(ahead, " ") != want {
			t.Fatalf("%s waits for %v, want %q: %v", run.Run, ahead, want, err)
		}
	}
	must(t, doTo(t, s, "claim", "first"))
	requireAhead(second, "first")
	requireAhead(third, "first second")
	requireAhead(apart, "")
	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.Claim(impatient, second); err == nil || !strings.Contains(err.Error(), "behind first") {
		t.Errorf("the second run got the nodes: %v", err)
	}

	must(t, do(t, s, "finish", Request{WorkflowUID: first.WorkflowUID}))
	requireAhead(third, "second")
	deleteWorkflow(t, s, "second")
	requireAhead(third, "")
	if hasNamespace(t, s, second) {
		t.Error("the abandoned run's pods stay on the nodes")
	}
}

func TestOnlyOneWorkflowTakesOverARun(t *testing.T) {
	s := newSteps(t)
	earlier := deployed(t, s, "a", "node", "load")
	for uid, workflow := range []string{"winner", "loser"} {
		_, err := s.takeOver(t.Context(), earlier, func(run *record.Result) { run.Workflow, run.WorkflowUID = workflow, workflow })
		if (err == nil) != (uid == 0) {
			t.Errorf("%s: %v", workflow, err)
		}
	}
	must(t, do(t, s, "finish", Request{WorkflowUID: earlier.WorkflowUID}))
	if run := saved(t, s, "a"); run.Status != record.Running || checkOwner(run, "winner") != nil || checkOwner(run, earlier.WorkflowUID) == nil {
		t.Errorf("%+v", run)
	}
}

func TestARunIsNotResumedOnOtherHardwareOrOverlay(t *testing.T) {
	with := func(cpus int64, commit string) (run record.Result) {
		run.Nodes.Measured = []record.Node{{Name: "a", Hostname: "a", CPUs: cpus}}
		run.Plan.Deployment.OverlayCommit = commit
		return run
	}
	if same, other := changedSince(with(4, "x"), with(4, "x")), changedSince(with(4, "x"), with(8, "y")); len(same) != 0 || len(other) != 2 {
		t.Error(same, other)
	}
}
