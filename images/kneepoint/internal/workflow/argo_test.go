package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// submitted creates a workflow with arguments as argo submit lists them.
func submitted(t *testing.T, s Steps, name string, assignments ...string) string {
	var parameters []any
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		parameters = append(parameters, map[string]any{"name": name, "value": value})
	}
	_, err := clusterOf(s).Dynamic.Resource(workflows).Namespace("home").Create(t.Context(), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": map[string]any{"name": name, "uid": name + "-uid-1"},
		"spec": map[string]any{"arguments": map[string]any{"parameters": parameters}},
	}}, metav1.CreateOptions{})
	must(t, err)
	return name
}

// argo runs the steps as the templates do, with load pods that meet a calibration server of exactly its capacity.
type argo struct {
	Steps
	t           *testing.T
	application *application
	servers     *monitoring
	// request names the workflow and its first run.
	request Request
	next    next
	// rounds has a word for each turn of each round, such as a:set-up or lane-2:120.
	rounds []string
	// slowLane, if set, serves 30% less.
	slowLane int
	// before is called ahead of each turn.
	before func(lane record.Result)
}

func newArgo(t *testing.T, nodes ...string) *argo {
	a := &argo{Steps: newSteps(t), t: t, servers: newMonitoring(t), before: func(record.Result) {}}
	a.application = fakeApplication(&a.Steps)
	addNodes(t, a.Steps, nodes...)
	return a
}

func outputOf[T any](a *argo, name string) (value T) {
	a.t.Helper()
	content, err := os.ReadFile(filepath.Join(a.OutputFolder, name))
	must(a.t, cmp.Or(err, json.Unmarshal(content, &value)))
	return value
}

// submit ends the last workflow, and takes a new one through check and claim.
func (a *argo) submit(template, name string, assignments ...string) error {
	a.t.Helper()
	if !strings.HasPrefix(assignments[0], "resume=") {
		assignments = append(assignments, "app=calibration", "generator=k6", "duration=20s", "sla=200ms", "start-rate=120", "deciding-trials=4", "reset=false")
		assignments = append(assignments, monitoredBy(a.servers.url)...)
	}
	if a.request.Run != "" {
		must(a.t, do(a.t, a.Steps, "finish", a.request))
		deleteWorkflow(a.t, a.Steps, a.request.Workflow)
	}
	assignments = append(assignments, "kneepoint-image="+params.Defaults()["kneepoint-image"])
	a.request = Request{Workflow: submitted(a.t, a.Steps, name, assignments...), WorkflowUID: name + "-uid-1", Template: template}
	if err := do(a.t, a.Steps, "check", a.request); err != nil {
		return err
	}
	a.request.Run, a.rounds = outputOf[setup](a, "setup").Run, nil
	return a.step("claim")
}

func (a *argo) step(name string) error {
	a.request.Round, _ = strconv.Atoi(a.next.Round)
	err := do(a.t, a.Steps, name, a.request)
	if err == nil {
		a.next = outputOf[next](a, "next")
	}
	return err
}

// run plays up to that many rounds.
func (a *argo) run(rounds int) (err error) {
	for ; rounds > 0 && err == nil && a.next.Target == toRecord; rounds-- {
		var words []string
		for _, branch := range a.next.Branches {
			var own setup
			var work next
			must(a.t, cmp.Or(json.Unmarshal([]byte(branch.Setup), &own), json.Unmarshal([]byte(branch.Next), &work)))
			words = append(words, strings.TrimPrefix(branch.Name, "variant-")+":"+cmp.Or(work.Rate, work.Name))
			lane, _ := strconv.Atoi(own.Lane)
			a.takeTurn(saved(a.t, a.Steps, own.Run).InLane(lane), work)
		}
		if words == nil {
			a.takeTurn(saved(a.t, a.Steps, a.request.Run), a.next)
		}
		a.rounds = append(a.rounds, strings.Join(words, "+"))
		if err = a.step("record"); err == nil && a.next.Target == toPause {
			err = a.step("claim")
		}
	}
	return err
}

func (a *argo) takeTurn(lane record.Result, work next) {
	a.before(lane)
	request := Request{Run: lane.Run, WorkflowUID: lane.WorkflowUID, Lane: lane.Lane}
	if work.Deploy {
		// A fake cluster keeps what was in a namespace that it has deleted.
		pods := clusterOf(a.Steps).Client.CoreV1().Pods(lane.Plan.Deployment.Namespace)
		if _, err := pods.Get(a.t.Context(), "mongodb-0", metav1.GetOptions{}); err != nil {
			setPod(a.t, a.Steps, lane, "first", 0)
		}
		if do(a.t, a.Steps, "deploy", request) != nil {
			return
		}
	}
	if work.Trial == "" || (work.Reset && do(a.t, a.Steps, "reset", request) != nil) {
		return
	}
	if work.Profile && do(a.t, a.Steps, "profile", request) != nil {
		return
	}
	turn, latencies := lane.Round.Turns[0], knee.NewHistogram()
	counts := record.Counts{Due: int64(turn.Rate * turn.DurationS)}
	capacity := lane.Plan.Deployment.CalibrationCapacity
	if a.slowLane != 0 && lane.Lane == a.slowLane {
		capacity = capacity * 7 / 10
	}
	if turn.Rate > capacity {
		counts.Late = counts.Due
	}
	latencies.Record(time.Millisecond+time.Duration(min(counts.Late, 1))*time.Second, counts.Due)
	encoded, _ := latencies.Encode()
	end := time.Now()
	part, _ := json.Marshal(record.Part{
		Rate: turn.Rate, Start: end.Add(-time.Duration(turn.DurationS) * time.Second), End: end, Counts: counts, Replies: counts.Due, Histogram: encoded,
	})
	must(a.t, a.Runs.In(lane.Plan.Deployment.Namespace).SavePart(a.t.Context(), turn.Trial, 0, part))
}

// finish plays the rest of the workflow, up to its gate.
func (a *argo) finish() error {
	a.t.Helper()
	must(a.t, a.run(1000))
	runs, err := a.Runs.WithPeers(a.t.Context(), saved(a.t, a.Steps, a.request.Run))
	must(a.t, err)
	for _, run := range runs {
		if run.Status != record.Incomplete {
			a.servers.answer(seriesOf(run))
			must(a.t, doTo(a.t, a.Steps, "knee", run.Run))
		}
	}
	if a.next.Target == toComparison {
		must(a.t, do(a.t, a.Steps, "compare", a.request))
	}
	must(a.t, do(a.t, a.Steps, "finish", a.request))
	return do(a.t, a.Steps, "gate", a.request)
}

// seriesOf answers the queries of an adaptive search's knee.
func seriesOf(run record.Result) func(query string) string {
	queries, answers := observe.Queries(run.Run, run.Plan.Search), map[string][]string{}
	for _, t := range run.Trials {
		values := map[string]float64{"valid": 0, "duration": float64(t.DurationS)}
		if t.Verdict != record.Invalid {
			values["valid"], values["latency"], values["achieved"] = 1, *t.SLAPercentileMS/1000, *t.AchievedRPS
			values["passed"] = map[record.Verdict]float64{record.Pass: 1}[t.Verdict]
		}
		for name, value := range values {
			answers[queries[name]] = append(answers[queries[name]], fmt.Sprintf(`{"metric": {"trial": "%d", "rate": "%d"}, "value": [0, "%v"]}`, t.Number, t.Rate, value))
		}
	}
	return func(query string) string { return strings.Join(answers[query], ",") }
}

func (a *argo) requireKnee(id string, want float64) record.Result {
	a.t.Helper()
	run := saved(a.t, a.Steps, id)
	if k := run.Knee; k == nil || k.Bound != record.Exact || *k.Low > want+1 || *k.High < want || run.Unconfirmed != "" {
		a.t.Fatalf("run %s has the knee %v, want %g, after %v: %s %s", id, k, want, a.rounds, run.Interruption, run.Unconfirmed)
	}
	return run
}
