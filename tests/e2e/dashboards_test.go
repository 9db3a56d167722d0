//go:build e2e

package e2e

import (
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"

	"kneepoint/tests/dashboardquery"
	"kneepoint/tests/grafanacontract"
)

// needsALongerRun matches the figures that only the kubelet and node-exporter give, which a short trial has by chance,
// and the safe rate, which only an adaptive search gives.
var needsALongerRun = regexp.MustCompile(`kneepoint_(node_(memory|disk)|service_(memory|receive|transmit|drops)|knee_safe)_`)

// requireDashboardData executes every query of every benchmark dashboard over the run's own link, and wants data from each.
// The run needs a trial that passed, one that failed, a CPU limit, a price, traces and a power sensor.
func requireDashboardData(t *testing.T, runID string) {
	t.Helper()
	const token = "dashboards"
	grafana := httptest.NewServer(grafanacontract.NewHandler(token))
	defer grafana.Close()

	// Only annotations are published here, so the series are those that the workflow pushed.
	folder := t.TempDir()
	run(t, kneepoint, "runs", "get", runID, "--out", folder)
	publish := exec.Command(kneepoint, "publish", folder, "--grafana-url", grafana.URL)
	publish.Env, publish.Stderr = append(os.Environ(), "GRAFANA_TOKEN="+token), t.Output()
	link, err := publish.Output()
	if err != nil {
		t.Fatal(err)
	}
	view, err := dashboardquery.ParseLink(string(link))
	if err != nil {
		t.Fatal(err)
	}

	servers := dashboardquery.Servers{
		PrometheusURL: os.Getenv("PROMETHEUS_URL"), GrafanaURL: grafana.URL, GrafanaToken: token,
	}
	// The last push may not have been scraped yet.
	eventually(t, 15*time.Second, func() error {
		answers, err := dashboardquery.Run(t.Context(), servers, "benchmark", view)
		if err != nil {
			return err
		}
		t.Logf("executed %d dashboard queries", len(answers))
		answers = slices.DeleteFunc(answers, func(a dashboardquery.Answer) bool {
			return errors.Is(a.Err, dashboardquery.ErrNoData) && needsALongerRun.MatchString(a.Query)
		})
		return dashboardquery.Failures(answers)
	})
}
