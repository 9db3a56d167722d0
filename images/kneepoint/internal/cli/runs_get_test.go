package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

var workflows = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "workflows"}

// screen holds what a command prints. Each time that it has printed the next cue, the cluster moves on.
type screen struct {
	strings.Builder
	cues []cue
}

type cue struct {
	text string
	then func()
}

func (s *screen) Write(data []byte) (int, error) {
	if len(s.cues) > 0 && strings.Contains(string(data), s.cues[0].text) {
		s.cues[0].then()
		s.cues = s.cues[1:]
	}
	return s.Builder.Write(data)
}

// scene is a cluster with a getter, whose output and log share a screen.
type scene struct {
	getter
	t      *testing.T
	screen *screen
	// outage fails every read of a workflow.
	outage error
}

func newScene(t *testing.T, watch bool) *scene {
	dynamic := dynamicfake.NewSimpleDynamicClient(runtime.NewScheme())
	s := &scene{t: t, screen: &screen{}}
	dynamic.PrependReactor("get", "workflows", func(clienttesting.Action) (bool, runtime.Object, error) { return s.outage != nil, nil, s.outage })
	s.getter = getter{
		cluster: &cluster.Cluster{Client: fake.NewClientset(), Dynamic: dynamic, Home: "home"},
		out:     s.screen, log: s.screen, format: "text", watch: watch, poll: time.Millisecond, patience: time.Minute,
	}
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) on(text string, then func()) { s.screen.cues = append(s.screen.cues, cue{text, then}) }

// setWorkflow makes or replaces the workflow "w", whose UID is "uid".
func (s *scene) setWorkflow(nodes, completed string) {
	s.deleteWorkflow()
	_, err := s.cluster.Dynamic.Resource(workflows).Namespace("home").Create(s.t.Context(), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow",
		"metadata": map[string]any{"name": "w", "uid": "uid", "labels": map[string]any{"workflows.argoproj.io/completed": completed}},
		"spec":     map[string]any{"arguments": map[string]any{"parameters": []any{map[string]any{"name": "nodes", "value": nodes}}}},
	}}, metav1.CreateOptions{})
	s.must(err)
}

func (s *scene) deleteWorkflow() {
	_ = s.cluster.Dynamic.Resource(workflows).Namespace("home").Delete(s.t.Context(), "w", metav1.DeleteOptions{})
}

// begin saves a deployed sweep over 100 and 200 requests/s.
func (s *scene) begin(id, uid, nodes string) {
	p, problems := params.Parse(map[string]string{"app": "calibration", "generator": "k6", "search": "sweep", "rates": "100,200", "nodes": nodes})
	s.must(errors.Join(problems...))
	s.must(s.store().Create(s.t.Context(), record.Result{
		SchemaVersion: record.SchemaVersion, Run: id, Workflow: "w", WorkflowUID: uid, Status: record.Running, Plan: p, Pods: map[string]string{"p": "1"},
	}))
}

func (s *scene) pass(id string, number int) {
	s.must(s.store().SaveTrial(s.t.Context(), id, record.Trial{
		Number: number, Phase: record.Deciding, Rate: 100 * number, Outcome: record.Outcome{Verdict: record.Pass, SLAPercentileMS: new(1.0)},
	}))
}

func (s *scene) close(id string, status record.Status) {
	s.must(s.store().Update(s.t.Context(), id, func(run *record.Result) {
		if run.Status = status; status == record.Complete {
			run.Knee = &record.Knee{RPS: 100, Bound: record.AtLeast}
		}
	}))
}

// expect runs the command, and looks for the texts, in order, in what it prints and in its error.
func (s *scene) expect(name string, code process.ExitCode, texts ...string) {
	s.t.Helper()
	s.screen.Reset()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	err := s.get(ctx, name)
	shown := s.screen.String()
	if err != nil {
		shown += "Error: " + err.Error()
	}
	rest, found := shown, true
	for i := 0; found && i < len(texts); i++ {
		_, rest, found = strings.Cut(rest, texts[i])
	}
	if !found || process.ExitCodeOf(err) != code || len(s.screen.cues) > 0 {
		s.t.Errorf("want the code %d and %q, got %d and:\n%s", code, texts, process.ExitCodeOf(err), shown)
	}
}

func (s *scene) expectNo(text string) {
	s.t.Helper()
	if strings.Contains(s.screen.String(), text) {
		s.t.Errorf("%q is in:\n%s", text, s.screen)
	}
}

func going(t *testing.T, watch bool) *scene {
	s := newScene(t, watch)
	s.setWorkflow("1", "false")
	s.begin("w", "uid", "1")
	s.pass("w", 1)
	return s
}

func TestProgressIsInTheTextAlone(t *testing.T) {
	s := going(t, false)
	s.expect("w", process.OK, "VERDICT", "Now: Trial 2, deciding, 200 requests/s\nLeft (estimate): 1 trial\nProvisional knee: at least 100 requests/s\n")
	s.format = "json"
	s.expect("w", process.OK, `"status": "running"`, `"knee": null`)
	s.expectNo("rovisional")
	s.format = "yaml"
	s.expect("w", process.Failure, "--output must be")
}

func TestARunIsShownToSomeoneWhoMayNotReadWorkflows(t *testing.T) {
	s := going(t, false)
	s.outage = errors.New("forbidden")
	s.expect("w", process.OK, "Warning: whether the run is still going is unknown", "VERDICT")
	s.expectNo("Now:")
}

func TestARunWithNoWorkflowIsNotGoing(t *testing.T) {
	for why, end := range map[string]func(*scene){
		"its workflow was deleted": (*scene).deleteWorkflow,
		"the workflow ended early": func(s *scene) { s.setWorkflow("1", "true") },
	} {
		s := going(t, true)
		s.on("Now: Trial 2", func() { end(s) })
		s.expect("w", process.Invalid, "the run is incomplete", "Error: run w is incomplete: "+why, "kneepoint cleanup")
		s.watch = false
		s.expect("w", process.OK, "the run is incomplete", why)
		s.expectNo("Now:")
	}
}

func TestAWatchFollowsANewWorkflowThroughAnOutageToItsKnee(t *testing.T) {
	s := newScene(t, true)
	// An earlier workflow of the same name left this run.
	s.begin("w", "earlier", "1")
	s.close("w", record.Complete)
	s.setWorkflow("1", "false")
	s.on("Waiting for workflow w", func() { s.begin("w-uid", "uid", "1") })
	s.on("Now: Trial 1", func() { s.outage = errors.New("connection refused") })
	s.on("Warning", func() { s.outage = nil; s.pass("w-uid", 1) })
	s.on("Now: Trial 2", func() { s.pass("w-uid", 2) })
	s.on("Now: Computing the knee", func() { s.close("w-uid", record.Complete) })
	s.expect("w", process.OK, "connection refused", "Trial 1 (deciding): pass", "Provisional knee: at least 100", "Trial 2 (deciding): pass", "VERDICT", "Knee at")
}

func TestAWatchGivesUpOnALongOutage(t *testing.T) {
	s := going(t, true)
	s.patience = 0
	s.on("Now: Trial 2", func() { s.outage = errors.New("connection refused") })
	s.expect("w", process.Failure, "Error: the watch gave up", "connection refused")
}

func TestAWatchKeepsChangesOutOfJSONAndSavesTheEnd(t *testing.T) {
	var output strings.Builder
	s := going(t, true)
	s.out, s.format, s.folder = &output, "json", t.TempDir()
	s.on("Now: Trial 2", func() { s.close("w", record.Complete) })
	s.expect("w", process.OK)
	saved, err := os.ReadFile(filepath.Join(s.folder, "result.json"))
	if run, problem := results.Parse([]byte(output.String())); err != nil || problem != nil || run.Knee == nil || string(saved) != output.String() {
		t.Errorf("%v, %v: it printed %s", err, problem, output.String())
	}
}

func TestAWatchSaysWhyThereIsNoRun(t *testing.T) {
	s := newScene(t, true)
	s.expect("w", process.Failure, `no run "w" is saved`)
	s.setWorkflow("1", "false")
	s.on("Waiting for workflow w", func() {
		_, err := s.cluster.Client.CoreV1().Pods("home").Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Name: "p", Labels: map[string]string{cluster.ArgoWorkflowLabel: "w"}, Annotations: map[string]string{"workflows.argoproj.io/node-name": "w.check"},
			},
			Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
				{Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Message: "sla: is empty"}}},
			}},
		}, metav1.CreateOptions{})
		s.must(err)
		s.setWorkflow("1", "true")
	})
	s.expect("w", process.Invalid, "Error: workflow w has ended", "the step check failed: sla: is empty")
}

func TestAWatchGoesOnWithARetriedWorkflow(t *testing.T) {
	s := going(t, true)
	s.close("w", record.Incomplete)
	s.on("Now: Cut short", func() { s.close("w", record.Running) })
	s.on("Now: Trial 2", func() { s.close("w", record.Incomplete); s.setWorkflow("1", "true") })
	s.expect("w", process.Invalid, "VERDICT", "Error: run w is incomplete")
}

// beginVariant saves one of the variants a and b of the study "w".
func (s *scene) beginVariant(name string) {
	s.begin("w-"+name, "uid", "1")
	s.must(s.store().Update(s.t.Context(), "w-"+name, func(run *record.Result) {
		run.Study = &record.Membership{ID: "w", Variant: name, Variants: []string{"a", "b"}, WorkflowUID: "uid"}
		run.Round = record.Round{Number: 1, Turns: []record.Turn{{Trial: 1, Rate: 100, Phase: record.Deciding}}}
	}))
}

func TestAWatchFollowsOneVariantOfAStudy(t *testing.T) {
	s := newScene(t, true)
	s.setWorkflow("1", "false")
	s.on("Waiting for workflow w", func() { s.beginVariant("a"); s.beginVariant("b") })
	s.on("Now: Trial 1", func() { s.close("w-b", record.Incomplete) })
	s.expect("w-b", process.Invalid, "Error: run w-b is incomplete")
	s.expect("w-c", process.Invalid, "has no run w-c")
}

func TestAStudysNameGivesItsComparisonAndEachVariantsFiles(t *testing.T) {
	s := newScene(t, true)
	s.setWorkflow("1", "false")
	s.beginVariant("a")
	s.beginVariant("b")
	s.watch = false
	s.expect("w", 0, "w-a is running, with 0 trial(s)", "w-b is running")
	s.watch, s.folder = true, t.TempDir()
	s.on("Now: Trial 1", func() { s.close("w-a", record.Complete) })
	s.on("Now: Trial 1", func() { s.close("w-b", record.Complete) })
	s.expect("w", 0, "Following w-a", "Following w-b", "can't be ranked")
	for _, file := range []string{"comparison.html", "a/result.json", "b/report.html"} {
		_, err := os.Stat(filepath.Join(s.folder, file))
		s.must(err)
	}
}
