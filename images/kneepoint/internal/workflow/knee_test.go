package workflow

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
)

// swept returns a run whose one trial, at 100 requests/s, has passed and is in Prometheus.
func swept(t *testing.T, s Steps, servers *monitoring, parameters ...string) record.Result {
	run := deployed(t, s, "a", "node", "load", append(parameters, "rates=100", "pushgateway-url="+servers.url, "prometheus-url="+servers.url)...)
	offer(t, s, run, 1, record.Counts{Due: 1000})
	must(t, do(t, s, "record", Request{Run: "a", WorkflowUID: "a-uid", Round: 1}))
	run = saved(t, s, "a")
	trial, queries := knee.Observed(run.Trials[0]), observe.Queries("a", run.Plan.Search)
	answers := map[string]float64{
		queries["valid"]: 1, queries["passed"]: 1, queries["duration"]: 10, queries["knee"]: 100,
		queries["latency"]: *trial.LatencyMS / 1000, queries["achieved"]: *trial.AchievedRPS,
	}
	servers.answer(func(query string) string {
		if value, known := answers[query]; known {
			return fmt.Sprintf(`{"metric": {"trial": "1", "rate": "100"}, "value": [0, "%g"]}`, value)
		}
		return ""
	})
	return run
}

func TestKneeCompletesTheRunWithTheKneeThatPromQLConfirms(t *testing.T) {
	s, servers := newSteps(t), newMonitoring(t)
	fakeApplication(&s).replies[hook.Count] = hook.Reply{Data: []byte(`{"stores": {"keys":5}}`)}
	swept(t, s, servers)
	must(t, doTo(t, s, "knee", "a"))
	run := saved(t, s, "a")
	if run.Status != record.Complete || run.Knee.RPS != 100 || run.Unconfirmed != "" || run.Queries == nil || string(run.Data.Stores) != `{"keys":5}` {
		t.Errorf("saved %+v", run)
	}
	requireOutputs(t, s, map[string]string{"run": "a", "knee-rps": "100", "knee-bound": "at-least", "summary": "Knee at", "dashboard": "var-run=a"})
	if !servers.got("PUT /metrics/job/kneepoint/run/a", "kneepoint_knee_rps") {
		t.Error("the knee was not published")
	}
}

func TestKneeGivesNoKneeIfPrometheusHasOtherTrials(t *testing.T) {
	s, servers := newSteps(t), newMonitoring(t)
	swept(t, s, servers)
	servers.answer(func(string) string { return "" })
	requireError(t, doTo(t, s, "knee", "a"), "Prometheus has 0 trials, and 1 are saved")
	if run := saved(t, s, "a"); run.Status != record.Running || run.Knee != nil {
		t.Errorf("saved %+v", run)
	}
}

func TestReportWritesTheRunsFiles(t *testing.T) {
	s := newSteps(t)
	swept(t, s, newMonitoring(t))
	must(t, errors.Join(doTo(t, s, "knee", "a"), doTo(t, s, "report", "a")))
	requireOutputs(t, s, map[string]string{
		"result.json": `"complete"`, "trials.csv": "pass", "report.html": "Run a, measured by", "report.md": "Run a, measured by", "generator/trial-1-pod-0.txt": "as printed",
	})
}

func TestAnnotateMarksEachTrialAndTheKneeAndNeverFails(t *testing.T) {
	s := newSteps(t, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "editor", Namespace: "home"}, Data: map[string][]byte{"token": []byte("t")}})
	servers := newMonitoring(t)
	swept(t, s, servers, "grafana-url="+servers.url, "grafana-secret=editor")
	must(t, errors.Join(doTo(t, s, "knee", "a"), doTo(t, s, "annotate", "a")))
	for _, item := range []string{"item:trial-1", "item:knee"} {
		if !servers.got("POST /api/annotations Bearer t", "run:a", item) {
			t.Errorf("Grafana got no %s", item)
		}
	}
	for url, want := range map[string]string{awayURL: "Warning: Grafana was not annotated", "": "No Grafana is configured"} {
		log := logOf(&s)
		must(t, s.Runs.Update(t.Context(), "a", func(run *record.Result) { run.Plan.Monitoring.GrafanaURL = url }))
		must(t, doTo(t, s, "annotate", "a"))
		requireContains(t, log.String(), want)
	}
}

func TestGatePassesOnlyAKneeThatIsKnownToReachMinKnee(t *testing.T) {
	s := newSteps(t)
	swept(t, s, newMonitoring(t))
	gate := func(minimum int) error {
		must(t, s.Runs.Update(t.Context(), "a", func(run *record.Result) { run.Plan.MinKneeRPS = minimum }))
		return doTo(t, s, "gate", "a")
	}
	requireError(t, gate(100), "has no knee to hold against 100")
	must(t, doTo(t, s, "knee", "a"))
	must(t, errors.Join(gate(0), gate(100)))
	requireError(t, gate(101), "no trial shows whether it reaches 101")
	damage(t, s, "a")
	requireError(t, do(t, s, "gate", Request{WorkflowUID: "a-uid"}), "ConfigMap kneepoint-a: ")
}
