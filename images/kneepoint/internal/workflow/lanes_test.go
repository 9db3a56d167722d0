package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

func TestLanesHaveADeploymentEachAndOneKnee(t *testing.T) {
	a := newArgo(t, "1", "2", "3", "4")
	must(t, a.submit("benchmark", "w", "lanes=3", "calibration-capacity=200"))
	must(t, a.run(2))
	run := saved(t, a.Steps, "w")
	if third := run.InLane(3); a.rounds[0] != "lane-1:set-up+lane-2:set-up+lane-3:set-up" || len(run.Trials) != 3 || len(run.Nodes.Measured) != 1 ||
		third.Nodes.Measured[0].Name != "3" || !strings.Contains(third.Plan.Load.TargetURL, "kp-w-lane-3") || !hasNamespace(t, a.Steps, third) {
		t.Fatalf("after %v, the third lane is %+v", a.rounds, third)
	}
	must(t, a.finish())
	if run = a.requireKnee("w", 200); hasNamespace(t, a.Steps, run.InLane(3)) || strings.Contains(run.Plan.Load.TargetURL, "lane") {
		t.Errorf("a lane's namespace is left, or the run's target is %s", run.Plan.Load.TargetURL)
	}
	requireError(t, a.submit("benchmark", "x", "lanes=3", "nodes=2"), "6 are asked for")
}

func TestASlowLaneIsNamedAndLeftOutOfTheFiguresAtTheKnee(t *testing.T) {
	a := newArgo(t, "1", "2", "3", "4")
	a.slowLane = 2
	must(t, a.submit("benchmark", "w", "lanes=3", "calibration-capacity=200", "deciding-trials=9"))
	must(t, a.finish())
	run := a.requireKnee("w", 200)
	requireContains(t, strings.Join(run.AllNotes(), " "), "lane 2 is clearly slower", "The slow lane 2 ran on 2.")
	near := knee.NearKnee(run)
	if err := knee.CheckSaved(run); err != nil || len(near) == 0 || lo.SomeBy(near, func(t record.Trial) bool { return t.Lane == 2 }) {
		t.Errorf("the trials near the knee are %+v: %v", near, err)
	}
}

func TestALostLaneCostsOnlyItsTrial(t *testing.T) {
	for cause, lose := range map[string]func(*argo, record.Result){
		"node 2 is not ready": func(a *argo, _ record.Result) { setNode(t, a.Steps, "2", corev1.ConditionUnknown) },
		"kp-w-lane-2, was deleted": func(a *argo, lane record.Result) {
			must(t, a.Namespaces.DeleteNamespaces(t.Context(), lane.WorkflowUID, lane.Plan.Deployment.Namespace))
		},
		"the step reset failed": func(a *argo, _ record.Result) { a.application.failures["gone"] = errors.New("refused") },
	} {
		a := newArgo(t, "1", "2", "3", "4")
		a.before = func(lane record.Result) {
			if clear(a.application.failures); lane.Lane == 2 && lane.Round.Turns[0].Phase == record.Deciding {
				lose(a, lane)
			}
		}
		must(t, a.submit("benchmark", "w", "lanes=3", "calibration-capacity=200", "reset=true"))
		must(t, a.finish())
		run := a.requireKnee("w", 200)
		requireContains(t, run.NoteOf(record.NoteLostLane), "Lane 2 (2) was lost", cause)
		if invalid := lo.CountBy(run.Trials, func(t record.Trial) bool { return t.Verdict == record.Invalid }); invalid != 1 {
			t.Errorf("%s cost %d trials", cause, invalid)
		}
	}
}

func TestARunResumesWithoutALaneWhoseNodeIsAway(t *testing.T) {
	a := newArgo(t, "1", "2", "3", "4")
	must(t, a.submit("benchmark", "w", "lanes=3", "calibration-capacity=200"))
	must(t, a.run(2))
	setNode(t, a.Steps, "1", corev1.ConditionUnknown)
	must(t, a.submit("benchmark", "again", "resume=w"))
	must(t, a.finish())
	if a.requireKnee("w", 200); a.rounds[0] != "lane-2:set-up+lane-3:set-up" {
		t.Errorf("the rounds are %v", a.rounds)
	}
}

func TestARetryGivesARunItsLostLanesAgain(t *testing.T) {
	a := newArgo(t, "1", "2", "3")
	a.application.failures["apply"] = errors.New("no such image")
	must(t, a.submit("benchmark", "w", "lanes=2"))
	requireError(t, a.run(1), "no such image")
	must(t, errors.Join(do(t, a.Steps, "finish", a.request), do(t, a.Steps, "reopen", a.request), a.step("claim")))
	if len(a.next.Branches) != 2 {
		t.Errorf("the run goes on with %+v", a.next.Branches)
	}
}

func TestEachLaneSamplesOnlyItsOwnTraces(t *testing.T) {
	run := record.Result{Plan: planOf(t, "lanes=2"), Lanes: make([]record.Lane, 2)}
	run.Plan.Assign("w")
	for lane, want := range map[int]string{1: "w", 2: "w-lane-2"} {
		objects, err := newSteps(t).manifests(t.Context(), run.InLane(lane).Plan)
		must(t, err)
		rendered, _ := json.Marshal(objects)
		if tag := traceQuery(run.InLane(lane), record.Trial{}, time.Now()).Run; tag != want || !strings.Contains(string(rendered), `kneepoint.run=`+want+`"`) {
			t.Errorf("lane %d samples the traces of %q, or tags its own otherwise", lane, tag)
		}
	}
}

func TestLanesNeedLikeNodes(t *testing.T) {
	run := record.Result{Plan: planOf(t, "lanes=2", "nodes=2")}
	run.Nodes.Measured = []record.Node{{Name: "a", CPUs: 4}, {Name: "b", CPUs: 4}, {Name: "c", CPUs: 8}, {Name: "d", CPUs: 8}}
	if err := splitIntoLanes(&run); err != nil || strings.Join(record.NodeNames(run.MeasuredInAllLanes()), "") != "acbd" {
		t.Errorf("the lanes are %v: %v", run.Lanes, err)
	}
	run.Nodes.Measured = []record.Node{{Name: "a", CPUs: 4}, {Name: "b", CPUs: 8}, {Name: "c", CPUs: 8}, {Name: "d", CPUs: 8}}
	requireError(t, splitIntoLanes(&run), "they need like nodes")
}

func TestALanesStepEndsOnceItsNodeIsAway(t *testing.T) {
	defer func(was time.Duration) { nodeWatch = was }(nodeWatch)
	nodeWatch = time.Millisecond
	lane := record.Result{Lanes: []record.Lane{{Measured: []record.Node{{Name: "gone"}}}}}.InLane(1)
	err := newSteps(t).whileNodesAreUp(t.Context(), lane, func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	})
	requireError(t, err, "node gone has left the cluster")
}
