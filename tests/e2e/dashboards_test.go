//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/tests/harness/dashboardquery"
	"kneepoint/tests/harness/grafanacontract"
)

const scrapeWait = 30 * time.Second

// needsALongerRun matches the figures that only the kubelet and node-exporter give, which a short trial has by chance,
// and the safe rate, which only an adaptive search gives.
var needsALongerRun = regexp.MustCompile(`kneepoint_(node_(memory|disk)|service_(memory|receive|transmit|drops)|knee_safe)_`)

// requireDashboardData opens every benchmark dashboard over the run's own link, and wants data in each query and panel.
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
	saved := readRun(t, runID)
	want := dashboardquery.Texts{
		"run: Knee (per second)":         fmt.Sprintf("%s: %.0f", saved.Knee.Bound, saved.Knee.RPS),
		"run: What limits throughput":    saved.Diagnosis.Sentence,
		"run: Trials":                    trialsTable(saved.Trials),
		"efficiency: Power against rate": "*" + saved.Power.Source + ", *: * W at 0 ops/s, * W at *",
		"compare: link Run":              "*&var-run=" + runID,
	}
	// The last push may not have been scraped yet.
	eventually(t, scrapeWait, func() error {
		answers, err := dashboardquery.Run(t.Context(), servers, "benchmark", view)
		answers = slices.DeleteFunc(answers, func(a dashboardquery.Answer) bool {
			return errors.Is(a.Err, dashboardquery.ErrNoData) && needsALongerRun.MatchString(a.Query)
		})
		return errors.Join(err, dashboardquery.Failures(answers), want.Differences(answers), drawnByService(answers))
	})
}

// drawnByService wants the service that has the CPU limit drawn as one line, though each reset renamed its pod.
func drawnByService(answers []dashboardquery.Answer) error {
	for _, a := range answers {
		if a.Name == "kneepoint-resources: Service CPU" && strings.Count("\n"+strings.Join(a.Shown, "\n"), "\npost-storage-service: ") == 1 {
			return nil
		}
	}
	return errors.New("the panel Service CPU has no line for post-storage-service")
}

// trialsTable is the text of the panel Trials, as far as each trial's rate.
func trialsTable(trials []savedTrial) string {
	table := "Trial | Phase | Verdict | Offered (per second) | *"
	for i, trial := range trials {
		table += fmt.Sprintf("\n%d | * | %s | %d | *", i+1, trial.Verdict, trial.Rate)
	}
	return table
}

// requireDashboardsWithoutPower is for a run that has ended, and that had neither a sensor nor an estimate.
func (w workflow) requireDashboardsWithoutPower() {
	w.t.Helper()
	saved := readRun(w.t, w.name)
	eventually(w.t, scrapeWait, func() error {
		return w.dashboardsShow(saved, dashboardquery.WithoutPower, dashboardquery.Texts{"run: Trials": trialsTable(saved.Trials)})
	})
}

// requireDashboardsWithoutDiagnosis is for a run that has ended without a knee, after at least one trial.
func (w workflow) requireDashboardsWithoutDiagnosis() {
	w.t.Helper()
	saved := readRun(w.t, w.name)
	eventually(w.t, scrapeWait, func() error {
		return w.dashboardsShow(saved, dashboardquery.Texts{
			"run: Knee (per second)": "no knee", "run: What limits throughput": "no diagnosis", "run: Trials": trialsTable(saved.Trials),
		})
	})
}

// requireDashboardsMidRun is for a run that has recorded a valid trial, and has more to come.
func (w workflow) requireDashboardsMidRun() {
	w.t.Helper()
	w.meanwhile(func() error {
		saved := readRun(w.t, w.name)
		return w.dashboardsShow(saved, dashboardquery.Texts{
			"run: Knee (per second)": "provisional, *", "run: What limits throughput": "no diagnosis until the run ends", "run: Trials": trialsTable(saved.Trials),
		})
	})
}

// dashboardsShow opens the dashboards from the run's start until now. It wants the texts, and no fault in any panel.
func (w workflow) dashboardsShow(saved savedRun, wanted ...dashboardquery.Texts) error {
	view := dashboardquery.View{From: saved.Started, To: time.Now(), Chosen: map[string][]string{"run": {w.name}}}
	answers, err := dashboardquery.Run(w.t.Context(), dashboardquery.Servers{PrometheusURL: os.Getenv("PROMETHEUS_URL")}, "benchmark", view)
	for _, want := range wanted {
		err = errors.Join(err, want.Differences(answers))
	}
	return errors.Join(err, dashboardquery.Faults(answers))
}
