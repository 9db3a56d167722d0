//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/tests/harness/dashboardquery"
)

type nodeScore struct {
	Test, Mode, Node, Status, Reason string
	Values                           []float64
	Summary                          *struct{ Mean, Min, Max, Low, High float64 }
	PerDollar                        float64 `json:"per_dollar"`
	Watts                            float64
	Resumption                       int
}

type slowNode struct{ Node, Test, Mode, Twin string }

// nodeRun is a finished run of node benchmarks, with its files in folder.
type nodeRun struct {
	w      workflow
	folder string
	Scores []nodeScore
	Slow   []slowNode
}

func (r nodeRun) score(test, mode, node string) nodeScore {
	r.w.t.Helper()
	i := slices.IndexFunc(r.Scores, func(s nodeScore) bool { return s.Test == test && s.Mode == mode && s.Node == node })
	if i < 0 {
		r.w.t.Fatalf("there is no score of %s %s %s", test, mode, node)
	}
	return r.Scores[i]
}

// capNodes gives each node its CPUs, and the caps that they had when the test ends.
func capNodes(t testing.TB, caps map[string]string) {
	for node, cpus := range caps {
		before := run(t, "kubectl", "get", "node", node, "--output", `jsonpath={.metadata.labels.kneepoint\.io/lab-cpus}`)
		if before == "" {
			before = "none"
		}
		t.Cleanup(func() { run(t, labScript, "cpus", before, node) })
		run(t, labScript, "cpus", cpus, node)
	}
}

// runNodeBenchmarks measures node1, and node2 with half its CPU. The suite custom is testdata/suites.yaml.
func runNodeBenchmarks(t testing.TB, parameters ...string) nodeRun {
	// Both caps fit in two cores beside the control plane, so the caps alone set the CPU scores.
	capNodes(t, map[string]string{"node1": "0.6", "node2": "0.3"})
	suites := fmt.Sprint("suites-", time.Now().Unix())
	run(t, "kubectl", "create", "configmap", suites, "--from-file", "testdata/suites.yaml")
	t.Cleanup(func() { _, _ = try("kubectl", "delete", "configmap", suites) })

	w := submit(t, "node-benchmarks", append(parameters, "node-selector=kubernetes.io/hostname in (node1,node2)", "custom-suites="+suites,
		"thread-modes=all", "iterations=6", "test-duration=1s", "hang-timeout=20s", "price-per-hour=0.5")...)
	w.await("Succeeded")
	w.requireNoNamespace()
	return readNodeRun(w)
}

func readNodeRun(w workflow) nodeRun {
	t := w.t
	saved := decode[nodeRun](t, run(t, kneepoint, "runs", "get", w.name, "--output", "json"))
	saved.w, saved.folder = w, t.TempDir()
	t.Log("\n" + run(t, kneepoint, "runs", "get", w.name, "--out", saved.folder))
	return saved
}

func (r nodeRun) requireFigures(test, mode string, nodes ...string) {
	for _, node := range nodes {
		s := r.score(test, mode, node)
		if s.Status != "measured" || len(s.Values) != 6 || s.Summary.Min <= 0 || s.Summary.High < s.Summary.Mean || s.PerDollar < s.Summary.Mean {
			r.w.t.Fatalf("%+v", s)
		}
	}
}

func (r nodeRun) requireHalfTheCPUIsFlagged() {
	r.requireFigures("sysbench-cpu", "all", "node1", "node2")
	full, half := r.score("sysbench-cpu", "all", "node1"), r.score("sysbench-cpu", "all", "node2")
	if ratio := half.Summary.Mean / full.Summary.Mean; ratio < 0.3 || ratio > 0.7 {
		r.w.t.Errorf("node2 has %.2f of node1's score, want about half: %v against %v", ratio, half.Values, full.Values)
	}
	if output := r.w.output("slow-nodes"); !slices.Contains(r.Slow, slowNode{"node2", "sysbench-cpu", "all", "node1"}) || !strings.Contains(output, "node2") {
		r.w.t.Errorf("flagged are %+v, and the output is %q", r.Slow, output)
	}
}

// requireFailuresInReport wants the given tests, and no others, to have failed on both nodes.
func (r nodeRun) requireFailuresInReport(reasons map[string]string) {
	markdown, err := os.ReadFile(filepath.Join(r.folder, "report.md"))
	if err != nil {
		r.w.t.Fatal(err)
	}
	wanted := []string{"Failed tests", "Slower than"}
	for test, reason := range reasons {
		wanted = append(wanted, test+", all threads on node1", test+", all threads on node2", reason)
	}
	for name, report := range map[string]string{"report.md": string(markdown), "the artifact": r.w.artifact("report")} {
		for _, want := range wanted {
			if !strings.Contains(report, want) {
				r.w.t.Errorf("%s lacks %q", name, want)
			}
		}
	}
	if failed := r.w.output("failed"); failed != fmt.Sprint(2*len(reasons)) {
		r.w.t.Errorf("%s scores failed, want %d", failed, 2*len(reasons))
	}
}

// requireDashboardAndCompare wants data in every panel with the test chosen, but for those whose titles have excused.
func (r nodeRun) requireDashboardAndCompare(test string, excused ...string) {
	t := r.w.t
	view, err := dashboardquery.ParseLink(r.w.output("dashboard") + "&var-test=" + test)
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, 30*time.Second, func() error {
		answers, err := dashboardquery.Run(t.Context(), dashboardquery.Servers{PrometheusURL: os.Getenv("PROMETHEUS_URL")}, "node-benchmarks", view)
		return errors.Join(err, dashboardquery.Failures(slices.DeleteFunc(answers, func(a dashboardquery.Answer) bool {
			return slices.ContainsFunc(excused, func(title string) bool { return strings.Contains(a.Name, title) })
		})))
	})
	if table := run(t, kneepoint, "compare", r.folder); !strings.Contains(table, test) || !strings.Contains(table, "node2 is slow") {
		t.Errorf("compare printed %s", table)
	}
}

func TestLongNodeBenchmarksFlagASlowNodeAndOutliveAFailure(t *testing.T) {
	r := runNodeBenchmarks(t, "suites=sysbench-cpu fails", "power=none")
	r.requireHalfTheCPUIsFlagged()
	r.requireFailuresInReport(map[string]string{"fails": "Cannot open file"})
	r.requireDashboardAndCompare("sysbench-cpu", "Per watt")
}

// submitUntil starts a run on one node, and returns it once the pod of a test has finished its first iteration of three.
func submitUntil(t *testing.T, suites, test string) workflow {
	w := submit(t, "node-benchmarks", on(ownNode(t)), "suites="+suites, "thread-modes=one", "iterations=3", "test-duration=4s", "power=none")
	w.meanwhile(func() error {
		logs, _ := try("kubectl", "logs", "--selector", podOfTest(w, test))
		if !strings.Contains(logs, "iteration 1 of") {
			return errors.New(test + " has not begun")
		}
		return nil
	})
	return w
}

func podOfTest(w workflow, test string) string {
	return "workflows.argoproj.io/workflow=" + w.name + ",kneepoint.io/test=" + test
}

func stopNodeRun(w workflow) nodeRun {
	run(w.t, "argo", "stop", w.name)
	w.await("Failed")
	w.requireNoNamespace()
	return readNodeRun(w)
}

// requireWentOn wants every test measured: the earlier scores as they were, and the others after the resumption.
func (r nodeRun) requireWentOn(tests int, earlier []nodeScore) {
	kept := slices.DeleteFunc(slices.Clone(r.Scores), func(s nodeScore) bool { return s.Resumption > 0 })
	unmeasured := slices.ContainsFunc(r.Scores, func(s nodeScore) bool { return s.Status != "measured" })
	if len(r.Scores) != tests || unmeasured || len(earlier) == 0 || len(earlier) == tests || !reflect.DeepEqual(kept, earlier) {
		r.w.t.Fatalf("the scores were %+v, and are now %+v", earlier, r.Scores)
	}
	r.w.requireNoNamespace()
}

func TestLongTCPLatencyIsMeasuredAcrossAResumption(t *testing.T) {
	w := submitUntil(t, "sysbench-cpu tcp-latency", "tcp-nagle-off")
	before := stopNodeRun(w)
	requireText(t, w.logs(), "-p resume="+w.name)
	resumed := submit(t, "node-benchmarks", "resume="+w.name)
	resumed.await("Succeeded")
	after := readNodeRun(w)
	after.requireWentOn(5, before.Scores)
	for _, s := range before.Scores {
		if strings.Contains(resumed.graph(), "test-"+s.Test) {
			t.Errorf("%s was run again", s.Test)
		}
	}
	mean := func(test string) float64 { return after.score(test, "", after.Scores[0].Node).Summary.Mean }
	// Linux delays an acknowledgement by some 40 ms.
	if off, on, mtu := mean("tcp-nagle-off"), mean("tcp-nagle-on"), mean("path-mtu"); off > 10_000 || on < 30_000 || mtu != 1500 {
		t.Errorf("%g us without Nagle's algorithm, %g us with it, and an MTU of %g", off, on, mtu)
	}
	requireText(t, run(t, kneepoint, "compare", after.folder), "tcp-nagle-off", "tcp-nagle-on", "path-mtu")
}

func TestLongStoppedNodeBenchmarksAreRetried(t *testing.T) {
	w := submitUntil(t, "iperf3-single sysbench", "sysbench-memory")
	before := stopNodeRun(w)
	run(t, "argo", "retry", w.name)
	w.await("Succeeded")
	readNodeRun(w).requireWentOn(4, before.Scores)
}

func TestLongANodeTestWhosePodIsLostIsRunAgain(t *testing.T) {
	w := submitUntil(t, "sysbench-cpu sysbench-memory", "sysbench-memory")
	run(t, "kubectl", "delete", "pod", "--selector", podOfTest(w, "sysbench-memory"))
	w.await("Succeeded")
	after := readNodeRun(w)
	after.requireWentOn(2, after.Scores[:1])
}

// This adds the network, the servers, a hang and power.
func BenchmarkNodeBenchmarks(b *testing.B) {
	startPowerSensor(b)
	r := runNodeBenchmarks(b, "suites=sysbench-cpu stress-ng-matrix iperf3-parallel ab redis custom")
	r.requireHalfTheCPUIsFlagged()
	for test, mode := range map[string]string{"stress-ng-matrix": "all", "redis-on-node": "all", "iperf3-parallel": "", "ab": "", "redis-benchmark": ""} {
		r.requireFigures(test, mode, "node1", "node2")
	}
	r.requireFigures("redis-benchmark-twemproxy", "", "")
	if s := r.score("memtier-twemproxy", "", ""); s.Status != "skipped" || s.Summary != nil || !strings.Contains(s.Reason, "no memtier") {
		b.Errorf("the lab has no memtier, yet: %+v", s)
	}
	// Only these last long enough for two readings of the sensor.
	for nodes, s := range map[float64]nodeScore{1: r.score("redis-benchmark", "", "node2"), 2: r.score("redis-benchmark-twemproxy", "", "")} {
		if math.Abs(s.Watts/(nodes*sensorWatts)-1) > 0.1 {
			b.Errorf("%s drew %g W, want about %g", s.Test, s.Watts, nodes*sensorWatts)
		}
	}
	r.requireFailuresInReport(map[string]string{"fails": "Cannot open file", "hangs": "stress-ng hung"})
	r.requireDashboardAndCompare("redis-benchmark")
}
