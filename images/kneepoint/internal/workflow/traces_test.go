package workflow

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/tests/harness/jaegertest"
)

func TestTracesAreSampledOnlyWhereThereAreAny(t *testing.T) {
	start := time.Now().Add(-time.Minute)
	reply := jaegertest.Reply(jaegertest.Compose.Trace("0a", "r1", start.Add(time.Second)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(reply) }))
	defer server.Close()
	for assignment, traced := range map[string]bool{"app=builtin": true, "app=calibration": false, "trace-sampling=0": false, "otlp-endpoint=none": false} {
		run := record.Result{Run: "r1", Plan: planOf(t, assignment, "jaeger-url="+server.URL)}
		run.Plan.Assign(run.Run)
		judged := record.Trial{Outcome: record.Outcome{Start: start, End: start.Add(30 * time.Second)}}
		s := newSteps(t)
		summary := s.sampleTraces(t.Context(), run, judged)
		exports, err := clusterOf(s).Client.CoreV1().ConfigMaps("home").List(t.Context(), metav1.ListOptions{LabelSelector: cluster.RecordLabel + "=traces"})
		must(t, err)
		if (len(exports.Items) == 1) != traced || (summary != nil) != traced || (traced && summary.Traces != 1) {
			t.Errorf("%s: %d files were saved, and the summary is %+v", assignment, len(exports.Items), summary)
		}
	}
}

func TestUnflushedSpansAreNotSampled(t *testing.T) {
	end := time.Now()
	for _, c := range []struct {
		app                    string
		length, since, leftOut time.Duration
	}{
		{"builtin", time.Minute, 3 * time.Second, 0},
		{"builtin", time.Minute, time.Second, 500 * time.Millisecond},
		{"upstream", time.Minute, 3 * time.Second, 7500 * time.Millisecond},
		{"upstream", 10 * time.Second, 3 * time.Second, 5 * time.Second},
	} {
		var run record.Result
		run.Plan.Deployment.App = c.app
		query := traceQuery(run, record.Trial{Outcome: record.Outcome{Start: end.Add(-c.length), End: end}}, end.Add(c.since))
		if got := end.Sub(query.To); got != c.leftOut {
			t.Errorf("%+v: the last %v is left out", c, got)
		}
	}
}
