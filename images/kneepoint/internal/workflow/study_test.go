package workflow

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

const twoServers = "variants=\n  a: {calibration-capacity: 200, price-per-hour: 1}\n  b: {calibration-capacity: 260, price-per-hour: 2}"

func streamsOf(turns []record.Turn, phase record.Phase) []int {
	return lo.FilterMap(turns, func(turn record.Turn, _ int) (int, bool) { return turn.Stream, turn.Phase == phase })
}

func TestVariantsOnOneNodeAlternateWithTheSameRequestsAndAreCompared(t *testing.T) {
	a := newArgo(t, "1", "2")
	turns := map[string][]record.Turn{}
	a.before = func(lane record.Result) { turns[lane.Run] = append(turns[lane.Run], lane.Round.Turns...) }
	must(t, a.submit("study", "w", twoServers))
	must(t, a.run(4))
	a.application.require(t, "apply await park:kp-w-a apply await park:kp-w-b delete gone unpark await park:kp-w-a delete gone unpark await")
	must(t, a.finish())

	order := regexp.MustCompile(`:\d+`).ReplaceAllString(strings.Join(a.rounds, " "), "")
	if !strings.HasPrefix(order, "a:set-up b:set-up a b a b") || !strings.Contains(order, "a b a b a b a b") || strings.Contains(order, "+") {
		t.Errorf("the rounds are %v", a.rounds)
	}
	if first, second := streamsOf(turns["w-a"], record.Deciding), streamsOf(turns["w-b"], record.Deciding); !slices.Equal(first[:4], second[:4]) || first[0] == first[1] {
		t.Errorf("the deciding trials had the streams %v and %v", first, second)
	}
	a.requireKnee("w-a", 200)
	if run := a.requireKnee("w-b", 260); hasNamespace(t, a.Steps, run) || run.NoteOf(record.NoteStudy) == "" {
		t.Errorf("its namespace is left, or its notes are %v", run.Notes)
	}
	requireOutputs(t, a.Steps, map[string]string{
		"study": "w", "summary": "b serves 1.", "dashboard": "/d/kneepoint-compare?", "comparison.html": "as much as b for a dollar",
	})
}

func TestVariantsThatShareNothingRunAtOnceAndTheLoadKeepsOffTheirNodes(t *testing.T) {
	const pinned = "variants={a: {node-selector: kubernetes.io/hostname=host-1}, b: {node-selector: kubernetes.io/hostname=host-2}}"
	a := newArgo(t, "1", "2", "3", "4")
	must(t, a.submit("study", "w", pinned))
	must(t, a.run(3))
	if load := record.NodeNames(saved(t, a.Steps, "w-a").Nodes.Load); !slices.Equal(load, []string{"3", "4"}) ||
		strings.Join(a.rounds, " ") != "a:set-up+b:set-up a:120 b:120" {
		t.Errorf("with the load on %v, the rounds are %v", load, a.rounds)
	}
	must(t, a.submit("study", "x", strings.Replace(pinned, "}, b: {", ", load-node-selector: kubernetes.io/hostname=host-3}, b: {", 1),
		"load-node-selector=kubernetes.io/hostname=host-4"))
	must(t, a.run(2))
	if strings.Join(a.rounds, " ") != "a:set-up+b:set-up a:120+b:120" || slices.Contains(a.application.calls, "unpark") {
		t.Errorf("the rounds are %v, and the calls %v", a.rounds, a.application.calls)
	}
}

func TestAStoppedStudyResumesAsAWholeAndRepeatsNoTrial(t *testing.T) {
	whole := newArgo(t, "1", "2")
	must(t, whole.submit("study", "w", twoServers))
	must(t, whole.finish())

	a := newArgo(t, "1", "2")
	must(t, a.submit("study", "w", twoServers))
	must(t, a.run(len(whole.rounds)/2))
	before := saved(t, a.Steps, "w-b").Trials
	requireError(t, a.submit("benchmark", "single", "resume=w"), "resume it with the study template")
	requireError(t, a.submit("study", "other", "resume=w", "variants={a: , c: }"), "the study has a, b")
	requireError(t, a.submit("study", "slower", "resume=w", "sla=1s"), "\n  - sla: the run has")
	requireError(t, a.submit("study", "dearer", "resume=w", "price-per-hour=5"), "price-per-hour: the variants have their own")
	must(t, a.submit("study", "again", "resume=w", twoServers))
	must(t, a.finish())
	rates := func(of *argo, id string) []int {
		return lo.Map(saved(t, of.Steps, id).Trials, func(t record.Trial, _ int) int { return t.Rate })
	}
	for _, id := range []string{"w-a", "w-b"} {
		if !slices.Equal(rates(a, id), rates(whole, id)) {
			t.Errorf("%s offered %v, and without a stop %v", id, rates(a, id), rates(whole, id))
		}
	}
	if after := a.requireKnee("w-b", 260).Trials; len(before) == 0 || !reflect.DeepEqual(before, after[:len(before)]) {
		t.Error("the saved trials have changed")
	}
	requireError(t, a.submit("study", "once-more", "resume=w"), "study w is complete")
}

func TestAFailedVariantLosesNoOtherAndIsResumedAlone(t *testing.T) {
	a := newArgo(t, "1", "2")
	a.before = func(lane record.Result) {
		a.application.failures["apply"] = lo.Ternary(lane.Run == "w-a" && lane.Workflow == "w", errors.New("no such image"), nil)
	}
	must(t, a.submit("study", "w", twoServers+"\n  c: {calibration-capacity: 130}"))
	requireError(t, a.finish(), "variant a has no knee, and the others are saved: the step deploy failed: no such image. Submit study with -p resume=w")
	requireOutputs(t, a.Steps, map[string]string{"summary": "times as much as c"})
	kept := a.requireKnee("w-b", 260)

	must(t, a.submit("study", "again", "resume=w"))
	must(t, a.finish())
	a.requireKnee("w-a", 200)
	if now := a.requireKnee("w-b", 260); len(now.Trials) != len(kept.Trials) || !now.Finished.Equal(kept.Finished) || slices.Contains(a.rounds, "b:set-up") {
		t.Errorf("the rounds are %v", a.rounds)
	}
}

func TestAVariantWhoseSetUpLosesAPodIsSetUpAgainButNotForEver(t *testing.T) {
	a := newArgo(t, "1", "2")
	must(t, a.submit("study", "a", twoServers))
	failStep(t, a.Steps, "deploy", "2")
	for range mostFruitlessResumptions {
		must(t, a.step("record"))
		requireContains(t, a.next.Branches[0].Name+a.next.Branches[0].Task, "variant-aset-up")
	}
	must(t, a.step("record"))
	requireContains(t, a.next.Branches[0].Name+saved(t, a.Steps, "a-a").Interruption, "variant-b", "kept losing its pod")
}

func TestAStudyWhoseVariantsAllFailNamesEachCause(t *testing.T) {
	a := newArgo(t, "1", "2")
	a.application.failures["apply"] = errors.New("no such image")
	must(t, a.submit("study", "w", twoServers))
	requireError(t, a.run(5), "variant a: the step deploy failed: no such image\nvariant b: the step deploy failed")
}

func TestAStudyIsRefusedWholeAndSavesNothing(t *testing.T) {
	a := newArgo(t, "1", "2")
	requireError(t, a.submit("study", "w", "variants={a: , b: {node-selector: pool=none}}"), "variant b: nodes: 1 are asked for")
	requireError(t, a.submit("study", "x", "variants={a: , b: {lanes: 16}}"), "lanes: the variants have 17")
	requireError(t, a.submit("benchmark", "y", twoServers), "the study template takes it")
	requireError(t, a.submit("scale-out", "z", "sla=null"), "sla: is empty")
	requireError(t, a.submit("benchmark", "v", "rates="+strings.Repeat("1", 20_000)), "rates: is longer than 16 KiB")
	if runs, _, err := a.Runs.List(t.Context(), ""); err != nil || len(runs) > 0 {
		t.Error(runs, err)
	}
}

func TestAScaleOutGoesOnWithoutASizeThatTheClusterLacks(t *testing.T) {
	a := newArgo(t, "1", "2", "3")
	must(t, a.submit("scale-out", "w", `nodes=[4,"2",1]`, "nodes=1", "max-rate=null", "resume=null", "calibration-capacity=200"))
	requireError(t, a.finish(), "variant n4 has no knee")
	requireOutputs(t, a.Steps, map[string]string{"scaling": `"speed_up":1,"efficiency":0.5`, "summary": "4 node(s): no knee"})
	if run := a.requireKnee("w-n2", 200); run.Plan.System.Name != "" || !strings.Contains(a.next.Branches[1].Setup, `"suffix":"-n2"`) {
		t.Errorf("the system is %q, and its results have %s", run.Plan.System.Name, a.next.Branches[1].Setup)
	}
}
