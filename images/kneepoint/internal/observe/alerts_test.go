//go:build integration

package observe_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kneepoint/tests/harness/rulefile"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/promtest"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
)

// The real rules run in a real Prometheus, on a kubelet that refreshes its counters only when told to.
func TestATrialGetsItsOwnAlertsAndNotAnEarlierTrialsOrAnotherRuns(t *testing.T) {
	const throttled = "KneepointCPUThrottled"
	var counters atomic.Value
	periods := 0
	refresh := func() {
		periods += 1000
		line := fmt.Sprintf(`periods_total{namespace="kp-a", pod="store", container="main"} %d %d`+"\n", periods, time.Now().UnixMilli())
		counters.Store("kneepoint_container_cpu_cfs_" + line + "kneepoint_container_cpu_cfs_throttled_" + line)
	}
	refresh()
	kubelet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		_, _ = fmt.Fprint(w, counters.Load())
	}))
	defer kubelet.Close()

	folder, gateway := t.TempDir(), promtest.Serve(t, "/-/ready", "prometheus-pushgateway", "--persistence.file=")
	rules, err := rulefile.Read("run.yaml")
	config := fmt.Sprintf(`{global: {scrape_interval: 250ms}, rule_files: [rules.yaml], scrape_configs: [
		{job_name: pushgateway, honor_labels: true, static_configs: [{targets: [%q]}]},
		{job_name: kneepoint-cadvisor, static_configs: [{targets: [%q]}]}]}`, gateway, kubelet.Listener.Addr())
	faster := strings.Replace(string(rules), "interval: 3s", "interval: 250ms", 1)
	if err := errors.Join(err,
		os.WriteFile(filepath.Join(folder, "rules.yaml"), []byte(faster), 0o600),
		os.WriteFile(filepath.Join(folder, "config.yaml"), []byte(strings.ReplaceAll(config, "\t", " ")), 0o600)); err != nil {
		t.Fatal(err)
	}
	address := promtest.Serve(t, "/-/ready", "prometheus", "--config.file="+filepath.Join(folder, "config.yaml"), "--storage.tsdb.path="+filepath.Join(folder, "data"))
	client, err := observe.NewClient("http://"+address, http.DefaultTransport)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"a", "b"} {
		run := record.Result{Run: id, Status: record.Running}
		run.Plan.Deployment.Namespace = "kp-" + id
		if _, err := publish.Push(t.Context(), "http://"+gateway, run); err != nil {
			t.Fatal(err)
		}
	}

	await := func(query string, args ...any) {
		t.Helper()
		query = fmt.Sprintf(query, args...)
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			found, err := client.At(t.Context(), query, time.Time{})
			if len(found) > 0 {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("%s gave nothing: %v", query, err)
			}
		}
	}
	// awaitFiring refreshes the counters, and waits for an evaluation that saw them.
	awaitFiring := func() {
		t.Helper()
		refresh()
		await("kneepoint_container_cpu_cfs_periods_total == %d", periods)
		await("timestamp(kneepoint:alert_evidence_start:timestamp_seconds) > %.3f", float64(time.Now().UnixMilli())/1000)
	}
	expect := func(run string, start time.Time, want ...string) {
		t.Helper()
		if got, err := client.FiredAlerts(t.Context(), run, start, time.Now()); err != nil || !slices.Equal(got, want) {
			t.Errorf("run %s has %v, %v; want %v", run, got, err, want)
		}
	}

	await("count(kneepoint:run_active) == 2 and on () kneepoint_container_cpu_cfs_periods_total")
	awaitFiring()
	// The rule works out a sample's time by division, so one taken in the start's own millisecond could round to before it.
	start := time.Now().Truncate(time.Millisecond).Add(-time.Millisecond)
	// The alert fires throughout, but its last two samples still straddle the start.
	awaitFiring()
	expect("a", start)
	awaitFiring()
	expect("a", start, throttled)
	expect("b", start)
	if _, err := client.FiredAlerts(t.Context(), "never-pushed", start, time.Now()); !errors.Is(err, observe.ErrNotWatched) {
		t.Errorf("a run that no rule watched gave %v", err)
	}
}
