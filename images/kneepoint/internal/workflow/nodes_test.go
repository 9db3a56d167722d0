package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
)

// nodeRun saves a run on the nodes a and b.
func nodeRun(t *testing.T, s Steps, lab bool, suites string) nodebench.Result {
	t.Helper()
	p, benchmarks, problems := suite.ParsePlan(map[string]string{
		"suites": suites, "thread-modes": "all", "price-per-hour": "2", "baseline-node": "a", "pushgateway-url": awayURL, "prometheus-url": awayURL,
	}, nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	node := func(name string) record.Node {
		return record.Node{Name: name, Hostname: "host-" + name, Architecture: "amd64", CPUs: 8}
	}
	run := nodebench.Result{Benchmarks: benchmarks, Result: record.Result{
		SchemaVersion: record.SchemaVersion, WorkflowUID: "uid", Status: record.Running, Plan: p,
		Nodes: record.Placement{Measured: []record.Node{node("a"), node("b")}, Load: []record.Node{node("client")}, Lab: lab},
	}}
	for i, test := range benchmarks.Tests {
		benchmarks.Tests[i].Skip = whySkipped(test, run.Nodes)
	}
	run, err := create(t.Context(), s.Runs, run, []string{"run"})
	must(t, err)
	return run
}

// leaveScores does what a test's pod does. Without values, the test failed.
func leaveScores(t *testing.T, s Steps, run nodebench.Result, test, node string, values ...float64) {
	t.Helper()
	for _, job := range run.Jobs() {
		if job.Test.Name != test {
			continue
		}
		measured := nodebench.New(job.Test, job.ThreadModes()[0], node)
		if measured.Status = nodebench.Failed; len(values) > 0 {
			measured.Measure(values)
		}
		if err := s.Runs.In(job.Namespace).SaveScores(t.Context(), run.Run, []nodebench.Score{measured}); err != nil {
			t.Fatal(err)
		}
	}
}

func addPod(t *testing.T, s Steps, pod corev1.Pod) {
	t.Helper()
	if _, err := clusterOf(s).Client.CoreV1().Pods(s.Home).Create(t.Context(), &pod, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
}

func savedNodeRun(t *testing.T, s Steps) nodebench.Result {
	t.Helper()
	run, err := s.Runs.Load(t.Context(), "run")
	if err != nil {
		t.Fatal(err)
	}
	return run.(nodebench.Result)
}

func TestScoreAccountsForEveryTestOfEveryNode(t *testing.T) {
	s := newSteps(t)
	run := nodeRun(t, s, true, "sysbench-cpu ab redis-benchmark-twemproxy fortio-http")
	leaveScores(t, s, run, "sysbench-cpu", "a", 99, 100, 101)
	leaveScores(t, s, run, "sysbench-cpu", "b", 49, 50, 51)
	leaveScores(t, s, run, "ab", "a", 10, 10)
	leaveScores(t, s, run, "redis-benchmark-twemproxy", "", 40, 40)
	addPod(t, s, corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: "lost", Labels: map[string]string{cluster.RunLabel: "run", testLabel: "ab"}, Annotations: map[string]string{nodeAnnotation: "b"},
		},
		Status: corev1.PodStatus{Reason: "Evicted", Message: "out of\n\tmemory"},
	})
	// Argo may repeat the step.
	for range 2 {
		if err := doTo(t, s, "score", "run"); err != nil {
			t.Fatal(err)
		}
	}

	run = savedNodeRun(t, s)
	if !strings.Contains(report.Table(run), "Evicted: out of memory\n") {
		t.Errorf("a message of two lines breaks its row:\n%s", report.Table(run))
	}
	table := strings.Join(strings.Fields(report.Table(run)), " ")
	for _, want := range []string{
		"sysbench-cpu all b 50.00 49.00 51.00 events/s 0.50 slow: 50% of the speed of its twin a",
		"ab - b - - - requests/s - failed: its pod saved no scores: Evicted",
		"fortio-http - a - - - ms - skipped: the lab has no fortio",
		"4 scores of 2 node(s) measured, 1 failed, 2 skipped; slower than their twins: b",
	} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in\n%s", want, report.Table(run))
		}
	}
	folder := t.TempDir()
	if err := s.Runs.Export(t.Context(), run, folder); err != nil {
		t.Fatal(err)
	}
	for file, wanted := range map[string][]string{
		// A test of both nodes costs twice one node's price.
		"scores.csv":  {"sysbench-cpu,all,a,measured,events/s,more,3,100,99,101,", ",1,50,,,,\n", "twemproxy,,,measured,requests/s,more,2,40,40,40,40,40,,10,"},
		"report.html": {"Failed tests", "ab on b: its pod saved no scores: Evicted", "sysbench-cpu, all threads on b: 50% of the speed of a", "<svg"},
		"report.md":   {"Skipped tests", "workflowtemplate/node-benchmarks"},
	} {
		content, err := os.ReadFile(filepath.Join(folder, file))
		for _, want := range wanted {
			if !strings.Contains(string(content), want) {
				t.Errorf("%s lacks %q (%v)", file, want, err)
			}
		}
	}
}

func TestARunWithNoFigureFails(t *testing.T) {
	s := newSteps(t)
	nodeRun(t, s, false, "ab")
	// Argo repeats the step, and shows the second message.
	for range 2 {
		err := doTo(t, s, "score", "run")
		if err == nil || !strings.Contains(err.Error(), "no test gave a figure") || savedNodeRun(t, s).CountScores(nodebench.Failed) != 2 {
			t.Error(err)
		}
	}
}

func TestAStoppedRunKeepsItsScores(t *testing.T) {
	s := newSteps(t)
	leaveScores(t, s, nodeRun(t, s, false, "sysbench"), "sysbench-cpu", "a", 1, 2)
	if err := do(t, s, "finish", Request{WorkflowUID: "uid"}); err != nil {
		t.Fatal(err)
	}
	if run := savedNodeRun(t, s); run.Status != record.Incomplete || len(run.Scores) != 1 || !strings.Contains(run.Summary(), "incomplete") {
		t.Error(report.Table(run))
	}
	if err := doTo(t, s, "score", "run"); err == nil || savedNodeRun(t, s).Status != record.Incomplete {
		t.Errorf("a retry after the tear-down gave %v", err)
	}
}

func TestAnImageThatWontStartCostsOnlyItsTestsOnThatNode(t *testing.T) {
	s := newSteps(t)
	run := nodeRun(t, s, false, "sysbench-cpu memtier-redis ab fortio-http")
	pulls := pullsOf(run)
	if len(pulls) != 6 {
		t.Errorf("two images on each of three nodes are %v", pulls)
	}
	for i, p := range pulls {
		pod := corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("pull-", i), Labels: map[string]string{cluster.RunLabel: "run", pullLabel: "uid"}},
			Spec:       corev1.PodSpec{NodeSelector: map[string]string{corev1.LabelHostname: p.Host}, Containers: []corev1.Container{{Name: "main", Image: p.Image}}},
		}
		if strings.Contains(p.Image, "fortio") || (strings.Contains(p.Image, "memtier") && p.Host == "host-b") {
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}}}}
		}
		addPod(t, s, pod)
	}
	if err := doTo(t, s, "schedule", "run"); err != nil {
		t.Fatal(err)
	}

	listed := func(name string) (items string) {
		var all []struct{ Test, Node, Except string }
		content, _ := os.ReadFile(filepath.Join(s.OutputFolder, name))
		if err := json.Unmarshal(content, &all); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(all)
	}
	if local, network := listed("local"), listed("network"); local != "[{memtier-redis  b,} {sysbench-cpu  }]" || network != "[{ab a } {ab b }]" {
		t.Errorf("%s, and then %s", local, network)
	}
	if run = savedNodeRun(t, s); run.CountScores(nodebench.Failed) != 3 || !strings.Contains(run.Scores[0].Reason, "ErrImagePull") {
		t.Error(report.Table(run))
	}
}

func TestTheLabSkipsAToolsOwnImageUnlessItIsGivenAnother(t *testing.T) {
	run := nodeRun(t, newSteps(t), true, "all")
	var skipped []string
	for _, test := range run.Benchmarks.Tests {
		if test.Skip == "" {
			continue
		}
		skipped = append(skipped, test.Name)
		test = test.WithImages(func(string) string { return "kneepoint.local/tool:1" })
		if test.Skip = ""; whySkipped(test, run.Nodes) != "" {
			t.Errorf("%s is skipped though it has an image", test.Name)
		}
	}
	want := "cassandra-write cassandra-read cassandra-latency fortio-http fortio-grpc memtier-memcached memtier-redis wrk2 memtier-twemproxy"
	if got := strings.Join(skipped, " "); got != want {
		t.Error(got)
	}
}

func TestCheckNodesSavesThePlanAndListsTheImagesToPull(t *testing.T) {
	s, servers := newSteps(t), newMonitoring(t)
	addNodes(t, s, "a", "b")
	check := func(name string, assignments ...string) error {
		assignments = append(assignments, "suites=memtier-redis", "prometheus-url="+servers.url, "pushgateway-url="+servers.url)
		return do(t, s, "check-nodes", Request{Workflow: submitted(t, s, name, assignments...)})
	}
	requireError(t, check("refused", "baseline-node=c"), `baseline-node: "c" is not one of the measured nodes, a, b`)
	must(t, check("run"))

	run := savedNodeRun(t, s)
	if len(run.Nodes.Measured) != 2 || run.Benchmarks.BaselineNode != "a" || len(run.Benchmarks.Tests) != 1 || run.Status != record.Running {
		t.Errorf("saved %+v", run)
	}
	requireOutputs(t, s, map[string]string{"setup": `"record":"kneepoint-run"`, "surveys": `["host-a","host-b"]`, "pulls": `{"host":"host-b","image":`})
	if all, _, err := s.Runs.List(t.Context(), ""); err != nil || len(all) != 1 || !servers.got("PUT /metrics/job/kneepoint/run/run") {
		t.Errorf("%d runs are saved, and the servers got %v: %v", len(all), servers.requests, err)
	}
}

func TestServeKeepsTheScoresSoFarAndReplacesTheServers(t *testing.T) {
	s := newSteps(t)
	events := fakeApplication(&s)
	leaveScores(t, s, nodeRun(t, s, false, "ab"), "ab", "a", 10, 10)
	request := Request{Run: "run", WorkflowUID: "uid", Test: "ab", Node: "b"}
	must(t, do(t, s, "serve", request))
	events.require(t, "remove apply await")
	if scores := savedNodeRun(t, s).Scores; len(scores) != 1 || scores[0].Node != "a" || len(events.applied) == 0 {
		t.Errorf("applied %d objects, and saved %+v", len(events.applied), scores)
	}

	events.failures["await"] = errors.New("no such image")
	requireError(t, do(t, s, "serve", request), "no such image")
	if scores := savedNodeRun(t, s).Scores; len(scores) != 2 || scores[1].Reason != "its server did not start: no such image" {
		t.Errorf("saved %+v", scores)
	}
	request.Node = "c"
	requireError(t, do(t, s, "serve", request), `no test "ab" of node "c"`)
}
