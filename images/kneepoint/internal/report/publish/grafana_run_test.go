package publish_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
)

func TestRunLinkCoversTheRun(t *testing.T) {
	recent, old := time.Now().Add(-72*time.Hour), time.Now().AddDate(-2, 0, 0)
	for name, c := range map[string]struct {
		address           string
		started, finished time.Time
		wantAddress, to   string
	}{
		"finished":    {"https://example.test/grafana/", recent, recent.Add(time.Hour), "https://example.test/grafana", fmt.Sprint(recent.Add(61 * time.Minute).UnixMilli())},
		"unfinished":  {"", recent, time.Time{}, "http://localhost:3000", "now"},
		"over a year": {"", old, old.Add(time.Hour), "http://localhost:3000", "now"},
	} {
		run := record.Result{Run: "a-1", Started: c.started, Finished: c.finished}
		run.Plan.Monitoring.GrafanaLink = c.address
		want := fmt.Sprintf("%s/d/kneepoint-run?from=%d&to=%s&var-run=a-1", c.wantAddress, c.started.Add(-time.Minute).UnixMilli(), c.to)
		if got := publish.RunLink(run); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRunAnnotationsCarryAlertsAndAnEscapedDiagnosis(t *testing.T) {
	recorded := time.Now()
	marks := publish.RunAnnotations(record.Result{
		Trials: []record.Trial{{Number: 1, Recorded: recorded, Alerts: []string{"KneepointCPUThrottled"}}},
		Knee:   &record.Knee{RPS: 100, Bound: record.AtLeast}, Diagnosis: &record.Diagnosis{Sentence: "<b> limits throughput"},
	})
	if len(marks) != 2 || !marks[0].Start.Equal(recorded) || !strings.HasSuffix(marks[0].Text, "alerts: KneepointCPUThrottled") ||
		!strings.HasSuffix(marks[1].Text, "&lt;b&gt; limits throughput") {
		t.Errorf("got %+v", marks)
	}
}
