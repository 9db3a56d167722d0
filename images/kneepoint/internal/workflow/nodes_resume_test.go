package workflow

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
)

// begunNodeRun is the run "run" of the nodes a and b, with the client c. It has measured ab on a, and sysbench-cpu on both.
func begunNodeRun(t *testing.T) Steps {
	s := newSteps(t)
	addNodes(t, s, "a", "b", "c")
	url := newMonitoring(t).url
	must(t, checkNodes(t, s, "run", "suites=ab sysbench-cpu", "thread-modes=all", "node-count=2", "prometheus-url="+url, "pushgateway-url="+url))
	run := savedNodeRun(t, s)
	leaveScores(t, s, run, "sysbench-cpu", "a", 100, 101)
	leaveScores(t, s, run, "sysbench-cpu", "b", 50, 51)
	leaveScores(t, s, run, "ab", "a", 10, 11)
	return s
}

func checkNodes(t *testing.T, s Steps, name string, assignments ...string) error {
	assignments = append(assignments, "kneepoint-image=example.com/kneepoint:1")
	return do(t, s, "check-nodes", Request{Workflow: submitted(t, s, name, assignments...)})
}

// endWorkflow runs a workflow's exit handler, and removes the workflow and the scores in the run's namespace.
func endWorkflow(t *testing.T, s Steps, name string) {
	t.Helper()
	must(t, do(t, s, "finish", Request{WorkflowUID: name + "-uid-1"}))
	must(t, clusterOf(s).Dynamic.Resource(workflows).Namespace("home").Delete(t.Context(), name, metav1.DeleteOptions{}))
	emptyRunNamespace(t, s)
}

// emptyRunNamespace does what the fake cluster doesn't when a namespace is deleted.
func emptyRunNamespace(t *testing.T, s Steps) {
	left := clusterOf(s).Client.CoreV1().ConfigMaps(savedNodeRun(t, s).Plan.Deployment.Namespace)
	listed, err := left.List(t.Context(), metav1.ListOptions{})
	must(t, err)
	for _, stored := range listed.Items {
		must(t, left.Delete(t.Context(), stored.Name, metav1.DeleteOptions{}))
	}
}

func requireScores(t *testing.T, run nodebench.Result, want string) {
	t.Helper()
	var got []string
	for _, s := range run.Scores {
		got = append(got, fmt.Sprint(s.Test, " ", s.Node, " ", s.Values, s.Resumption))
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("the scores are %s", strings.Join(got, ", "))
	}
}

func TestResumedNodeBenchmarksRunOnlyTheTestsThatTheyLack(t *testing.T) {
	s := begunNodeRun(t)
	requireError(t, checkNodes(t, s, "early", "resume=run"), "run run is still going")
	log := logOf(&s)
	endWorkflow(t, s, "run")
	requireContains(t, log.String(), "submit node-benchmarks with -p resume=run")
	requireContains(t, report.Table(savedNodeRun(t, s)), "-p resume=run")

	must(t, checkNodes(t, s, "second", "resume=run", "hang-timeout=5m"))
	requireContains(t, log.String(), "goes on from its 3 saved score(s)", "Kept         sysbench-cpu", "about 7m30s of load")
	must(t, doTo(t, s, "schedule", "run"))
	requireOutputs(t, s, map[string]string{"local": `"except":"a,b,"`, "network": `[{"test":"ab","node":"b",`, "pulls": `[{"host":"host-c"`})
	// The first workflow's pods would find their jobs after an argo retry, and send load.
	stored, err := clusterOf(s).Client.CoreV1().ConfigMaps("home").Get(t.Context(), cluster.RecordName("run"), metav1.GetOptions{})
	must(t, err)
	if stored.Data["test-run-uid-1-ab.json"] != "" || !strings.Contains(stored.Data["test-second-uid-1-ab.json"], `"hang_s":300`) {
		t.Errorf("the record has %v", stored.Data)
	}

	leaveScores(t, s, savedNodeRun(t, s), "ab", "b", 10, 12)
	must(t, doTo(t, s, "score", "run"))
	run := savedNodeRun(t, s)
	requireScores(t, run, "ab a [10 11] 0, ab b [10 12] 1, sysbench-cpu a [100 101] 0, sysbench-cpu b [50 51] 0")
	if run.Status != record.Complete || len(run.Slow) != 1 || !strings.Contains(run.NoteOf(record.NoteResumed), "the last of 3 score(s)") {
		t.Errorf("the run is %s, with the findings %v and the notes %v", run.Status, run.Slow, run.Notes)
	}
	endWorkflow(t, s, "second")
	requireError(t, checkNodes(t, s, "third", "resume=run"), "is complete, and no test of it failed")
}

func TestACompleteRunIsResumedForItsFailedTests(t *testing.T) {
	s := begunNodeRun(t)
	for i, values := range [][]float64{nil, nil, {10, 12}} {
		name := "run"
		if i > 0 {
			name = fmt.Sprint("again-", i)
			must(t, checkNodes(t, s, name, "resume=run"))
			if run := savedNodeRun(t, s); len(run.Slow) > 0 || len(turnsLeft(run)) != 1 {
				t.Errorf("it goes on with the findings %v, and the turns %v", run.Slow, turnsLeft(run))
			}
		}
		leaveScores(t, s, savedNodeRun(t, s), "ab", "b", values...)
		must(t, doTo(t, s, "score", "run"))
		requireScores(t, savedNodeRun(t, s), fmt.Sprintf("ab a [10 11] 0, ab b %v %d, sysbench-cpu a [100 101] 0, sysbench-cpu b [50 51] 0", values, i))
		endWorkflow(t, s, name)
	}
}

func TestNodeBenchmarksAreNotResumedToMeasureSomethingElse(t *testing.T) {
	s := begunNodeRun(t)
	endWorkflow(t, s, "run")
	for i, assignment := range []string{"iterations=3", "suites=ab", "price-per-hour=2", "load-node-selector=a=b", "toolbox-image=example.com/other:1"} {
		name, _, _ := strings.Cut(assignment, "=")
		requireError(t, checkNodes(t, s, fmt.Sprint("changed-", i), "resume=run", assignment), name+": the run has")
	}
	requireError(t, checkNodes(t, s, "unknown", "resume=other"), `no run "other" is saved`)
	requireError(t, do(t, s, "check", Request{Workflow: submitted(t, s, "knee", "resume=run")}), "resume it with the node-benchmarks template")
	deployed(t, s, "search", "node", "load")
	requireError(t, checkNodes(t, s, "nodes", "resume=search"), "resume it with the benchmark template")

	nodes := clusterOf(s).Client.CoreV1().Nodes()
	client, err := nodes.Get(t.Context(), "c", metav1.GetOptions{})
	must(t, err)
	client.Status.NodeInfo.KernelVersion = "newer"
	_, err = nodes.Update(t.Context(), client, metav1.UpdateOptions{})
	must(t, err)
	requireError(t, checkNodes(t, s, "upgraded", "resume=run"), "on newer: start a new run")
	requireError(t, doTo(t, s, "reopen", "run"), "on newer: start a new run")
	setNode(t, s, "b", corev1.ConditionFalse)
	requireError(t, checkNodes(t, s, "lost", "resume=run"), "node b can no longer be measured")
	addNodes(t, s, "spare")
	setNode(t, s, "c", corev1.ConditionFalse)
	requireError(t, checkNodes(t, s, "no-client", "resume=run"), "the nodes and the client that it began with, a, b, c")
	if run := savedNodeRun(t, s); run.Status != record.Incomplete || len(run.Resumptions) > 0 {
		t.Errorf("the refusals left the run %s, with %v", run.Status, run.Resumptions)
	}
}

func TestATestWhosePodLeftNoScoresIsRepeatedOnce(t *testing.T) {
	s := begunNodeRun(t)
	requireError(t, doTo(t, s, "score", "run"), "the pods of 1 test(s) left no scores")
	failStepOf(t, s, "run", "score", "")
	must(t, doTo(t, s, "reopen", "run"))
	emptyRunNamespace(t, s)
	must(t, doTo(t, s, "score", "run"))
	requireScores(t, savedNodeRun(t, s), "ab a [10 11] 0, ab b [] 1, sysbench-cpu a [100 101] 0, sysbench-cpu b [50 51] 0")
	requireError(t, doTo(t, s, "reopen", "run"), "3 scores of 2 node(s) measured, 1 failed")
}

func TestNodeBenchmarksOutliveALostStepButNotAFailedOne(t *testing.T) {
	s := begunNodeRun(t)
	failStepOf(t, s, "run", "schedule", "")
	requireError(t, doTo(t, s, "reopen", "run"), "-p resume=run")
	failStepOf(t, s, "run", "schedule", "c")
	for range mostFruitlessResumptions {
		must(t, doTo(t, s, "reopen", "run"))
	}
	requireError(t, doTo(t, s, "reopen", "run"), "the pod of the step schedule was deleted or evicted")
}
