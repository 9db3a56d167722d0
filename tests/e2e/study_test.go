//go:build e2e

package e2e

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// comparison is the part of comparison.json that the tests read.
type comparison struct {
	Systems []struct {
		Name       string
		VsBaseline struct {
			Ranges struct{ Throughput struct{ Low, High float64 } }
		} `json:"vs_baseline"`
	}
}

// It runs alone, as it uses every node. The variants share none, so they run at once.
func TestAStudyOfTwoServersGivesTheirRatio(t *testing.T) {
	w := submit(t, "study", "calibration", "start-rate=170", "precision=10%", "invalid-repeats=5", `variants=
  small: {calibration-capacity: 200, node-selector: kubernetes.io/hostname=node1, load-pods: 2}
  large: {calibration-capacity: 260, node-selector: kubernetes.io/hostname=node2, load-node-selector: kubernetes.io/hostname=node3}`)
	w.await("Succeeded")
	t.Log("\n" + run(t, kneepoint, "runs", "get", w.name))
	large := decode[comparison](t, run(t, kneepoint, "runs", "get", w.output("study"), "--output", "json")).Systems[1]
	if ratio := large.VsBaseline.Ranges.Throughput; large.Name != "large" || ratio.Low > 1.3 || ratio.High < 1.3 || ratio.Low < 1 {
		t.Errorf("the ratio of %s is %+v, and should hold 1.3", large.Name, ratio)
	}
	requireText(t, w.output("summary"), "large serves 1.", "times as much as small (95% interval")
	requireText(t, w.artifact("comparison"), w.output("summary"))
	requireText(t, w.output("dashboard"), "/d/kneepoint-compare", "var-run="+w.output("run-small"), "var-run="+w.output("run-large"))
	requireText(t, w.graph(), "variant-small", "variant-large", "round-2", "results")
}

// threeLanes is the calibration profile on every application node.
var threeLanes = []string{"calibration", "lanes=3", "invalid-repeats=5"}

func BenchmarkLanes(b *testing.B) {
	timed := func(parameters ...string) (minutes, rps float64) {
		started := time.Now()
		found := submit(b, "benchmark", parameters...).result().Knee
		if found.Bound != "exact" || math.Abs(found.RPS/trueKnee-1) > 0.05 {
			b.Errorf("%v give the knee %+v, want within 5%% of %d", parameters, found, trueKnee)
		}
		return time.Since(started).Minutes(), found.RPS
	}
	// The default number of deciding trials, where the profile has fewer.
	const full = "deciding-trials=16"
	three, ofThree := timed(append([]string{full}, threeLanes...)...)
	one, ofOne := timed(full, "calibration", "invalid-repeats=5")
	b.Logf("One lane found %g/s in %.1f min, and three found %g/s in %.1f min", ofOne, one, ofThree, three)
	if b.ReportMetric(three/one, "of-one-lane"); three > one/2 {
		b.Error("three lanes took over half the time of one")
	}
}

func TestFaultAStudyOnOneNodeIsStoppedAndResumed(t *testing.T) {
	w := submit(t, "study", slices.Concat([]string{"variants={a: , b: {calibration-capacity: 260}}", on(ownNode(t))}, threeSureTrials)...)
	w.awaitLoad(150)
	// A trial of a is under way, or else one of b.
	if pods := run(t, "kubectl", "get", "pods", "--all-namespaces", "--selector=kneepoint.io/measured=true", "--output", "jsonpath={..metadata.namespace}"); strings.Count(pods, w.namespace()) != 1 {
		t.Errorf("measured pods run in %s", pods)
	}
	run(t, "argo", "stop", w.name)
	w.await("Failed")
	before := []savedRun{readRun(t, w.name+"-a"), readRun(t, w.name+"-b")}

	again := submit(t, "study", "resume="+w.name)
	again.await("Succeeded")
	for i, variant := range []string{"-a", "-b"} {
		requireContinuation(t, before[i], readRun(t, w.name+variant))
	}
	requireText(t, again.artifact("comparison"), "b against a")
}

func TestFaultALostLaneCostsOnlyItsTrial(t *testing.T) {
	w := submit(t, "benchmark", slices.Concat([]string{"lanes=2", "repeats=2"}, threeSureTrials)...)
	w.awaitLoad(150)
	before := readRun(t, w.name)
	run(t, "kubectl", "delete", "namespace", w.namespace()+"-lane-2", "--wait=false")
	after := w.result()
	if after.Knee.RPS != 150 || len(after.validTrials()) != 6 || !reflect.DeepEqual(before.Trials, after.Trials[:len(before.Trials)]) {
		t.Errorf("the trials are %s, and the knee is %+v", after.verdicts(), after.Knee)
	}
	requireText(t, strings.Join(after.Notes, " "), "Lane 2 (", "was lost")
	w.requireNoNamespace()
}

func TestFaultAFailedVariantLosesNoOther(t *testing.T) {
	variants := "variants={good: , huge: {resources: calibration.requests.cpu=500, rollout-timeout: 20s}}"
	w := submit(t, "study", slices.Concat([]string{variants, on(ownNode(t))}, threeSureTrials)...)
	w.await("Failed")
	requireRightKnee(t, readRun(t, w.name+"-good"))
	requireText(t, w.field(".status.nodes.*.message"), "variant huge has no knee", "the step deploy failed")
	requireText(t, w.output("summary"), "huge has no knee")
}

// socialNetwork's stores lose their data each time that the other variant has the node.
func TestLongAStudyOfSocialNetworkOnOneNode(t *testing.T) {
	w := submit(t, "study", "variants={one: , two: {replicas: text-service=2}}", on("node1"),
		"search=sweep", "rates=20,30", "duration=10s", "warmup=0s", "users=40")
	w.await("Succeeded")
	for _, variant := range []string{"-one", "-two"} {
		if saved := readRun(t, w.name+variant); saved.verdicts() != "20:pass 30:pass" || len(saved.Resets) < 2 {
			t.Errorf("%s has the trials %s, and %d resets", variant, saved.verdicts(), len(saved.Resets))
		}
	}
}
