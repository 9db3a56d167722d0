//go:build integration

package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/promtest"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/tests/harness/dashboardquery"
	"kneepoint/tests/harness/grafanacontract"
)

// sweep is a run of one-minute trials at 100, 200, ... requests/s, of which the last fails.
// Each request costs 2 ms of CPU and 0.1 J, above 50 W idle.
func sweep(id string, started time.Time, trials, services int) record.Result {
	run := must(results.Parse(must(os.ReadFile(fixture))))
	run.Run, run.Started, run.Finished, run.Trials = id, started, started.Add(time.Duration(trials+1)*time.Minute), nil
	run.Plan.Assign(id)
	run.Plan.Deployment.Nodes, run.Plan.System.PricePerHour, run.Plan.Load.SLA = 2, 0.36, spec.SLA{LatencyMS: 100, Percentile: 99}
	run.Nodes.Measured = []record.Node{{Name: "a.example"}, {Name: "b.example"}}
	run.Power = &record.Meter{Source: "rapl", Scope: record.PackageAndDRAM, Idle: &record.PowerReading{Watts: 50}}
	run.Plan.Search = spec.Search{Strategy: spec.Sweep, SLA: run.Plan.Load.SLA}
	run.Diagnosis = &record.Diagnosis{Cause: "cpu-limit", Sentence: `"s0" limits throughput`, LightTrial: 1, HeavyTrial: trials}
	knee := float64(100 * (trials - 1))
	run.Knee = &record.Knee{RPS: knee, Low: &knee, High: new(knee + 100), SafeRPS: new(knee - 10), Bound: record.Exact}

	for number := 1; number <= trials; number++ {
		rate, latency, verdict := float64(100*number), 20.0, record.Pass
		if number == trials {
			latency, verdict = 900, record.Fail
		}
		start, some := started.Add(time.Duration(number-1)*time.Minute), new(0.5)
		figures := record.UsageFigures{
			CPUCores: new(rate / 500), MemoryBytes: some, ReceiveBytesPerS: some, TransmitBytesPerS: some, DropsPerS: some, DiskReadBytesPerS: some, DiskWriteBytesPerS: some,
		}
		used := &record.Usage{CPUMSPerRequest: new(2.0), GeneratorCores: some, Nodes: []record.NodeUsage{{Name: "a.example", UsageFigures: figures, CPUShare: some}}}
		for i := range services {
			used.Services = append(used.Services, record.ServiceUsage{Name: fmt.Sprint("s", i), UsageFigures: figures, CPUMSPerRequest: some, PodLimitCores: some, ThrottledShare: some})
		}
		run.Trials = append(run.Trials, record.Trial{
			Number: number, Phase: record.Deciding, Rate: int(rate), DurationS: 60, Usage: used, Power: &record.PowerReading{Watts: 50 + rate/10},
			Outcome: record.Outcome{
				Verdict: verdict, Start: start, End: start.Add(time.Minute), Counts: record.Counts{Due: 6000},
				AchievedRPS: &rate, P50MS: &latency, P99MS: &latency, SLAPercentileMS: &latency,
			},
			Traces: &record.Traces{Traces: 200, Requests: []record.TracedRequest{
				{Name: "compose-post", Traces: 200, MeanMS: latency, Path: []record.OwnTime{{Service: "s0", MeanMS: latency}}},
			}},
		})
	}
	run.Trials[0].Alerts = []string{"KneepointCPUThrottled"}
	return run
}

// backfill gives a Prometheus's folder what it would have scraped during a run: every counter gains 1 a second.
func backfill(t *testing.T, folder string, run record.Result) {
	all := []string{
		`kneepoint_container_cpu_usage_seconds_total{id="/",node="a.example"}`, `kneepoint_container_memory_working_set_bytes{id="/",node="a.example"}`,
		`kneepoint:node_power_watts{node="a.example",source="rapl",scope="cpu-package+dram"}`,
		fmt.Sprintf(`ALERTS{alertname="KneepointSLABroken",alertstate="firing",run=%q}`, run.Run),
	}
	for _, pod := range []string{"web-https-7d9c6b5f48-x2x4z", "web-https-5b8f97c4d-qq7lp", "mongodb-shard-0", "mongodb-shard-11", "agent-k8w2n", "lone"} {
		for _, name := range []string{
			"cpu_usage_seconds_total", "memory_working_set_bytes", "cpu_cfs_periods_total", "cpu_cfs_throttled_periods_total",
			"network_receive_bytes_total", "network_transmit_bytes_total",
		} {
			all = append(all, fmt.Sprintf(`kneepoint_container_%s{namespace=%q,node="a.example",pod=%q,container="main"}`, name, run.Plan.Deployment.Namespace, pod))
		}
	}
	var text strings.Builder
	for _, series := range all {
		for second := run.Started.Unix(); second < run.Finished.Add(2*time.Minute).Unix(); second += 5 {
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
	full, estimated, long := sweep("full", threeDaysAgo, 3, 2), sweep("estimated", threeDaysAgo.Add(-time.Hour), 5, 2), sweep("long", threeDaysAgo, 135, 60)
	estimated.Power = &record.Meter{Source: "estimate", Scope: record.WholeMachine, Estimated: true}
	estimated.Plan.Load.Workload = spec.K6Script
	unfinished := sweep("unfinished", threeDaysAgo, 2, 2)
	unfinished.Status, unfinished.Knee, unfinished.Finished = record.Running, nil, time.Time{}
	nodes := must(results.ParseAny(must(os.ReadFile("../record/testdata/v1-node-benchmarks.json")))).(nodebench.Result)
	nodes.Started, nodes.Finished = threeDaysAgo, threeDaysAgo.Add(time.Hour)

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
	for _, run := range []record.Result{estimated, long, unfinished} {
		must(runPublish(t, string(must(record.JSON(run))), append(to, "-")...))
	}
	nodesLink := must(runPublish(t, string(must(record.JSON(nodes))), append(to, "-")...))
	oldLink := must(runPublish(t, "", append(to, fixture)...))
	link := must(runPublish(t, string(must(record.JSON(full))), append(to, "-", "--prometheus-url", servers.PrometheusURL)...))

	open := func(t *testing.T, tag string, view dashboardquery.View, want dashboardquery.Texts) []dashboardquery.Answer {
		t.Helper()
		asked := servers
		if time.Since(view.To) < time.Hour {
			asked.GrafanaURL = "" // Its annotations lie days before such a view.
		}
		answers := must(dashboardquery.Run(t.Context(), asked, tag, view))
		if err := errors.Join(dashboardquery.Faults(answers), want.Differences(answers)); err != nil {
			t.Error(err)
		}
		return answers
	}
	// Compare shows only the runs that were scraped in its time range, which a link to an old run's doesn't cover.
	requireData := func(t *testing.T, answers []dashboardquery.Answer, compare bool) {
		t.Helper()
		answers = slices.DeleteFunc(answers, func(a dashboardquery.Answer) bool { return strings.HasPrefix(a.Name, "kneepoint-compare") != compare })
		if err := dashboardquery.Failures(answers); err != nil {
			t.Error(err)
		}
	}
	today := func(scope record.PowerScope, runs ...string) dashboardquery.View {
		view := dashboardquery.View{From: time.Now().Add(-24 * time.Hour), To: time.Now(), Chosen: map[string][]string{"run": runs}}
		if scope != "" {
			view.Chosen["scope"] = []string{string(scope)}
		}
		return view
	}

	t.Run("a run with every figure", func(t *testing.T) {
		requireData(t, open(t, "benchmark", must(dashboardquery.ParseLink(link)), fullRun), false)
	})
	t.Run("Compare, with one scope of power at a time", func(t *testing.T) {
		requireData(t, open(t, "benchmark", today(record.PackageAndDRAM, "estimated", "full"), twoRuns), true)
		open(t, "benchmark", today(record.WholeMachine, "estimated"), dashboardquery.Texts{
			"compare: Power against rate": "estimated, estimate, machine: 60 W at 100 ops/s, * 100 W at 500 ops/s",
			"compare: link Run":           "/d/kneepoint-run?*&var-run=estimated",
		})
	})
	t.Run("a run with no power, usage or diagnosis", func(t *testing.T) {
		answers := open(t, "benchmark", today("", must(dashboardquery.ParseLink(oldLink)).Chosen["run"]...), bareRun)
		if err := dashboardquery.WithoutPower.Differences(answers); err != nil {
			t.Error(err)
		}
	})
	t.Run("135 rates are in order", func(t *testing.T) {
		open(t, "benchmark", today("", "long"), dashboardquery.Texts{"run: Offered against achieved": "offered: 100 ops/s at 100 ops/s, 200 ops/s at 200 ops/s, *\nachieved: *"})
	})
	t.Run("node benchmarks", func(t *testing.T) {
		open(t, "node-benchmarks", must(dashboardquery.ParseLink(strings.TrimSpace(nodesLink)+"&var-test=sysbench-cpu")), nodeScores)
	})

	prometheus := must(observe.NewClient(servers.PrometheusURL, http.DefaultTransport))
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
		if _, err := runPublish(t, string(must(record.JSON(namesake))), append(to, "-")...); !errors.Is(err, publish.ErrOtherSeries) {
			t.Errorf("publishing another run of the same name gave %v", err)
		}
	}
	t.Run("a different run of the same name is refused", requireRefusedNamesake)

	t.Run("Run opens on the latest run, and fills in while it goes", func(t *testing.T) {
		running := sweep("running", time.Now(), 3, 2)
		trials := running.Trials
		running.Status, running.Knee, running.Diagnosis, running.Finished = record.Running, nil, nil, time.Time{}
		for _, stage := range []struct {
			trials int
			want   dashboardquery.Texts
		}{{0, runJustBegun}, {3, runUnderWay}} {
			running.Trials = trials[:stage.trials]
			if err := prometheus.AwaitScrape(t.Context(), running.Run, must(publish.Push(t.Context(), gateway, running))); err != nil {
				t.Fatal(err)
			}
			open(t, "benchmark", today(""), stage.want)
		}
	})

	t.Run("ended runs are cut down, and Compare and node benchmarks keep them", func(t *testing.T) {
		if err := errors.Join(publish.CondenseBefore(t.Context(), gateway, time.Now()), publish.Forget(t.Context(), gateway, "long")); err != nil {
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
		view := today(record.PackageAndDRAM, "estimated", "full")
		view.From = time.UnixMilli(int64(1000 * value(`timestamp(kneepoint_run_info{run="full"})`))).Truncate(time.Second)
		view.To = view.From.Add(2 * time.Second)
		requireData(t, open(t, "benchmark", view, nil), true)
		for query, want := range map[string]model.SampleValue{"kneepoint_node_score": 13, "kneepoint_node_score_slow_ratio": 3, "kneepoint_node_test_info": 5} {
			if got := value("count(" + query + ")"); got != want {
				t.Errorf("%v series of %s are kept, want %v", got, query, want)
			}
		}
		requireRefusedNamesake(t)
	})
}
