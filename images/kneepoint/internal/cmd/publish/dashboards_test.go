//go:build integration

package publish_test

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/placement"
	"kneepoint/images/kneepoint/internal/power"
	"kneepoint/images/kneepoint/internal/promql"
	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/search"
	"kneepoint/images/kneepoint/internal/traces"
	"kneepoint/images/kneepoint/internal/trial"
	"kneepoint/images/kneepoint/internal/usage"
	"kneepoint/images/kneepoint/internal/window/promtest"
	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/tests/dashboardquery"
	"kneepoint/tests/grafanacontract"
)

// sweep is a run of one-minute trials at 100, 200, ... requests/s, of which the last fails.
// Each request costs 2 ms of CPU and 0.1 J, above 50 W idle.
func sweep(id string, started time.Time, trials, services int) result.Result {
	run := must(result.Parse(must(os.ReadFile(fixture))))
	run.Run, run.Started, run.Finished, run.Trials = id, started, started.Add(time.Duration(trials+1)*time.Minute), nil
	run.Plan.Assign(id)
	run.Plan.Deployment.Nodes, run.Plan.System.PricePerHour, run.Plan.Load.SLA = 2, 0.36, trial.SLA{LatencyMS: 100, Percentile: 99}
	run.Nodes.Measured = []placement.Node{{Name: "a.example"}, {Name: "b.example"}}
	run.Power = &power.Meter{Source: "rapl", Scope: power.PackageAndDRAM, Idle: &power.Reading{Watts: 50}}
	run.Diagnosis = &result.Diagnosis{Cause: "cpu-limit", Sentence: `"s0" limits throughput`, LightTrial: 1, HeavyTrial: trials}
	knee := float64(100 * (trials - 1))
	run.Knee = &search.Knee{RPS: knee, Low: &knee, High: new(knee + 100), SafeRPS: new(knee - 10), Bound: search.Exact}

	for number := 1; number <= trials; number++ {
		rate, latency, verdict := float64(100*number), 20.0, trial.Pass
		if number == trials {
			latency, verdict = 900, trial.Fail
		}
		start, some := started.Add(time.Duration(number-1)*time.Minute), new(0.5)
		figures := usage.Figures{
			CPUCores: new(rate / 500), MemoryBytes: some, ReceiveBytesPerS: some, TransmitBytesPerS: some, DropsPerS: some, DiskReadBytesPerS: some, DiskWriteBytesPerS: some,
		}
		used := &usage.Usage{CPUMSPerRequest: new(2.0), GeneratorCores: some, Nodes: []usage.Node{{Name: "a.example", Figures: figures, CPUShare: some}}}
		for i := range services {
			used.Services = append(used.Services, usage.Service{Name: fmt.Sprint("s", i), Figures: figures, CPUMSPerRequest: some, PodLimitCores: some, ThrottledShare: some})
		}
		run.Trials = append(run.Trials, result.Trial{
			Number: number, Phase: search.Deciding, Rate: int(rate), DurationS: 60, Usage: used, Power: &power.Reading{Watts: 50 + rate/10},
			Outcome: trial.Outcome{
				Verdict: verdict, Start: start, End: start.Add(time.Minute), Counts: trial.Counts{Due: 6000},
				AchievedRPS: &rate, P50MS: &latency, P99MS: &latency, SLAPercentileMS: &latency,
			},
			Traces: &traces.Summary{Traces: 200, Requests: []traces.Request{
				{Name: "compose-post", Traces: 200, MeanMS: latency, Path: []traces.OwnTime{{Service: "s0", MeanMS: latency}}},
			}},
		})
	}
	return run
}

// backfill gives a Prometheus's folder what it would have scraped during a run: every counter gains 1 a second.
func backfill(t *testing.T, folder string, run result.Result) {
	pod := fmt.Sprintf(`{namespace=%q,node="a.example",pod="s0-1",container="s0"}`, run.Plan.Deployment.Namespace)
	var text strings.Builder
	for _, series := range []string{
		"kneepoint_container_cpu_usage_seconds_total" + pod, `kneepoint_container_cpu_usage_seconds_total{id="/",node="a.example"}`,
		"kneepoint_container_memory_working_set_bytes" + pod, `kneepoint_container_memory_working_set_bytes{id="/",node="a.example"}`,
		"kneepoint_container_cpu_cfs_periods_total" + pod, "kneepoint_container_cpu_cfs_throttled_periods_total" + pod,
		"kneepoint_container_network_receive_bytes_total" + pod, "kneepoint_container_network_transmit_bytes_total" + pod,
		`kneepoint:node_power_watts{node="a.example",source="rapl",scope="cpu-package+dram"}`,
		fmt.Sprintf(`ALERTS{alertname="KneepointSLABroken",alertstate="firing",run=%q}`, run.Run),
	} {
		for second := run.Started.Unix(); second < run.Finished.Unix(); second += 5 {
			fmt.Fprintf(&text, "%s %d %d\n", series, second-run.Started.Unix(), second)
		}
	}
	samples := filepath.Join(t.TempDir(), "samples")
	if err := os.WriteFile(samples, []byte(text.String()+"# EOF\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("promtool", "tsdb", "create-blocks-from", "openmetrics", samples, folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestDashboardsShowRunsThatArePublishedDaysLater(t *testing.T) {
	t.Setenv("GRAFANA_TOKEN", token)
	threeDaysAgo := time.Now().Add(-72 * time.Hour)
	full, estimated, long := sweep("full", threeDaysAgo, 3, 2), sweep("estimated", threeDaysAgo, 5, 2), sweep("long", threeDaysAgo, 135, 60)
	estimated.Power = &power.Meter{Source: "estimate", Scope: power.Machine, Estimated: true}
	unfinished := sweep("unfinished", threeDaysAgo, 2, 2)
	unfinished.Status, unfinished.Knee, unfinished.Finished = result.Running, nil, time.Time{}

	folder := t.TempDir()
	backfill(t, folder, full)
	gateway := "http://" + promtest.Serve(t, "/-/ready", "prometheus-pushgateway", "--persistence.file=")
	config := filepath.Join(t.TempDir(), "prometheus.yaml")
	scrape := fmt.Sprintf("scrape_configs: [{job_name: gateway, honor_labels: true, scrape_interval: 2s, static_configs: [{targets: [%q]}]}]", strings.TrimPrefix(gateway, "http://"))
	if err := os.WriteFile(config, []byte(scrape), 0o600); err != nil {
		t.Fatal(err)
	}
	servers := dashboardquery.Servers{
		PrometheusURL: "http://" + promtest.Serve(t, "/-/ready", "prometheus", "--config.file="+config, "--storage.tsdb.path="+folder),
		GrafanaURL:    serveHTTP(t, grafanacontract.NewHandler(token)), GrafanaToken: token,
	}
	to := []string{"--pushgateway-url", gateway, "--grafana-url", servers.GrafanaURL}
	for _, run := range []result.Result{estimated, long, unfinished} {
		must(execute(t, string(must(run.JSON())), append(to, "-")...))
	}
	oldLink := must(execute(t, "", append(to, fixture)...))
	link := must(execute(t, string(must(full.JSON())), append(to, "-", "--prometheus-url", servers.PrometheusURL)...))

	// Compare has no link to a run, and shows the present.
	open := func(view dashboardquery.View, compare bool) []dashboardquery.Answer {
		return slices.DeleteFunc(must(dashboardquery.Run(t.Context(), servers, "benchmark", view)), func(a dashboardquery.Answer) bool {
			return strings.HasPrefix(a.Name, "kneepoint-compare") != compare
		})
	}
	today := func(scope power.Scope) dashboardquery.View {
		return dashboardquery.View{From: time.Now().Add(-24 * time.Hour), To: time.Now(), Chosen: map[string][]string{"run": {"full", "estimated"}, "scope": {string(scope)}}}
	}

	t.Run("every query has the right data", func(t *testing.T) {
		answers := slices.Concat(open(must(dashboardquery.ParseLink(link)), false), open(today(power.PackageAndDRAM), true))
		if err := dashboardquery.Failures(answers); err != nil {
			t.Error(err)
		}
		t.Logf("%d queries", len(answers))
		for name, want := range map[string]map[string]float64{
			"run: Knee (requests/s) [A]": {"exact": 200},
			"run: Knee (requests/s) [B]": {"exact": 190},
			"run: SLA [A]":               {"99": 0.1},
			"run: Latency against rate [A]": {
				"100 pass": 0.02, "200 pass": 0.02, "300 fail": 0.9, "100 SLA": 0.1, "200 SLA": 0.1, "300 SLA": 0.1, "200 knee (exact) exact": 0.1,
			},
			"resources: Services in one trial [B]":            {"s0": 0.6, "s1": 0.6},
			"resources: Where latency was added [D]":          {"s0": 0.88},
			"efficiency: Requests per joule [A]":              {"": 200.0 / 70},
			"efficiency: CPU a request [A]":                   {"": 0.002},
			"efficiency: Price of a million requests [A]":     {"exact": 1},
			"efficiency: Power against rate [A] curve 2":      {"0 simulated rapl, cpu-package+dram": 50},
			"compare: Price of a million requests [A]":        {"exact": 1.5},
			"compare: Power against rate: $scope [A]":         {"100 full, simulated rapl": 60, "200 full, simulated rapl": 70, "300 full, simulated rapl": 80},
			"efficiency: Requests per joule against rate [A]": {"100 simulated rapl, cpu-package+dram": 100.0 / 60, "200 simulated rapl, cpu-package+dram": 200.0 / 70},
		} {
			requireValues(t, answers, name, want)
		}
	})
	t.Run("an estimate is named and kept from other scopes", func(t *testing.T) {
		requireValues(t, open(today(power.Machine), true), "compare: Power against rate: $scope [A]", map[string]float64{
			"100 estimated, estimate": 60, "200 estimated, estimate": 70, "300 estimated, estimate": 80, "400 estimated, estimate": 90, "500 estimated, estimate": 100,
		})
	})
	t.Run("what a result lacks is absent", func(t *testing.T) {
		view := must(dashboardquery.ParseLink(oldLink))
		for _, a := range open(view, false) {
			switch {
			case a.Err != nil && !errors.Is(a.Err, dashboardquery.ErrNoData):
				t.Errorf("%s: %v", a.Name, a.Err)
			case strings.Contains(a.Name, "Latency against rate") && a.Err != nil:
				t.Errorf("%s is empty", a.Name)
			case strings.HasPrefix(a.Name, "kneepoint-efficiency") && len(a.Samples) > 0 && !strings.Contains(a.Name, "Node power"):
				t.Errorf("%s shows %v", a.Name, a.Samples)
			}
		}
	})

	prometheus := must(promql.NewClient(servers.PrometheusURL, http.DefaultTransport))
	value := func(query string) model.SampleValue {
		return must(prometheus.At(t.Context(), query, time.Now()))[0].Value
	}
	t.Run("series are bounded", func(t *testing.T) {
		all, ofTrials := value(`count({run="long"})`), value(`count({run="long", __name__=~"kneepoint_trial_.+"})`)
		t.Logf("135 trials of 60 services have %v series, and 3 trials of 2 have %v", all, value(`count({run="full"})`))
		if ofTrials > 25*135 || all-ofTrials > 1000 {
			t.Errorf("%v series, of which %v are the trials'", all, ofTrials)
		}
	})
	t.Run("an unfinished copy raises no alert", func(t *testing.T) {
		if value(`kneepoint_run_running{run="unfinished"}`) != 0 {
			t.Error("it is published as running")
		}
	})

	requireRefusedNamesake := func(t *testing.T) {
		namesake := sweep("full", threeDaysAgo.Add(time.Hour), 4, 2)
		if _, err := execute(t, string(must(namesake.JSON())), append(to, "-")...); !errors.Is(err, promql.ErrAnotherRun) {
			t.Errorf("publishing another run of the same name gave %v", err)
		}
	}
	t.Run("a different run of the same name is refused", requireRefusedNamesake)

	t.Run("ended runs are cut down, and Compare keeps them", func(t *testing.T) {
		running := sweep("running", time.Now(), 3, 2)
		running.Status = result.Running
		must(promql.Push(t.Context(), gateway, running))
		if err := errors.Join(promql.CondenseBefore(t.Context(), gateway, time.Now()), promql.Forget(t.Context(), gateway, "long")); err != nil {
			t.Fatal(err)
		}
		apptest.Eventually(t, "the series to go", func() error {
			if left := must(prometheus.At(t.Context(), `{run="long"}`, time.Now())); len(left) > 0 {
				return fmt.Errorf("the forgotten run has %d series", len(left))
			}
			return nil
		})
		kept, whole := value(`count({run="full"})`), value(`count({run="running"})`)
		t.Logf("3 trials keep %v series of %v", kept, whole)
		if kept > 30 || whole < 100 {
			t.Errorf("the ended run has %v series, and the running one %v", kept, whole)
		}
		// Only the latest scrape is in this range, as when Prometheus's retention has passed.
		view := today(power.PackageAndDRAM)
		view.From = time.UnixMilli(int64(1000 * value(`timestamp(kneepoint_run_info{run="full"})`))).Truncate(time.Second)
		view.To = view.From.Add(2 * time.Second)
		if err := dashboardquery.Failures(open(view, true)); err != nil {
			t.Error(err)
		}
		requireRefusedNamesake(t)
	})
}

// requireValues adds up an answer's samples by their rate, curve, bound, percentile and service.
func requireValues(t *testing.T, answers []dashboardquery.Answer, name string, want map[string]float64) {
	t.Helper()
	got := map[string]float64{}
	for _, a := range answers {
		if a.Name != "kneepoint-"+name {
			continue
		}
		for _, s := range a.Samples {
			m := s.Metric
			key := fmt.Sprint(m["rate"], " ", m["curve"], " ", m["bound"], " ", m["percentile"], " ", m["service"])
			got[strings.Join(strings.Fields(key), " ")] += float64(s.Value)
		}
	}
	for key, value := range want {
		if len(got) != len(want) || math.Abs(got[key]-value) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, got, want)
			return
		}
	}
}
