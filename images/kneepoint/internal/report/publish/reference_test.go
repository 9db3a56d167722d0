package publish

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kneepoint/tests/harness/rulefile"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/record"
)

const seriesPage = "../../../../../docs/reference/series.md"

var update = flag.Bool("update", false, "rewrite docs/reference/series.md")

// seriesLayout has ' for a backquote.
var seriesLayout = strings.ReplaceAll(fmt.Sprintf(`# Series

<!-- Generated from the code and the rules by 'make docs'. -->

## Pushed series

Every pushed series is a gauge with the labels 'job="%s"' and 'run'. A figure that wasn’t measured has no series.
An invalid trial has only its 'info', its 'valid' (0) and its planned length.

%.0f minutes after a run ends, the next tear-down or 'kneepoint publish' cuts its series down to those marked as kept.
So evaluate a result’s 'queries' at a time just after the run’s end, or after 'publish'.

- 'kneepoint_provisional_knee_*' and 'kneepoint_latest_trial_*' exist only while the run goes.
- 'kneepoint_rate_*' are means for the %d highest curves, at up to %d rates.
- The usage of nodes and services is that of the %d busiest, in the diagnosis’s heavy trial or else the fastest that passed.
- 'kneepoint_path_*' cover %d services in each of %d request types.
- In node benchmarks, a test across the network has the mode '%s', and a test of the cluster has the node '%s'.
  A test that failed or was skipped keeps its 'kneepoint_node_test_info'.

| Series | Other labels | Kept | Meaning |
|---|---|---|---|
%%s
## Recording rules

| Series | Rules |
|---|---|
%%s
'kneepoint:node_power_watts' has one series for each node, with the labels 'node', 'source' and 'scope'.
It reads a BMC only if the BMC’s 'instance' is the node’s name.

## Scraped series

| Series | From |
|---|---|
| 'kneepoint_container_*', 'kneepoint_machine_*' | The monitoring add-on’s scrape of cAdvisor |
| 'kneepoint_cgroup_*', 'kneepoint_host_*' | The CPU exporter |
| 'socialnetwork_requests_total' ('server', 'method', 'code'), 'socialnetwork_request_duration_seconds', 'socialnetwork_requests_in_flight' | The built-in application, on ':9464/metrics' |
| 'ipmi_dcmi_power_consumption_watts', 'idrac_power_control_consumed_watts', 'node_rapl_{package,dram,psys}_joules_total', 'node_hwmon_power_watt', 'kepler_node_cpu_joules_total' | Power sensors |

The 'instance' of a power sensor and of node-exporter (for Kepler, 'node_name') must be the node’s name or internal address.
`, job, keptWhole.Minutes(), mostCurves, mostRates, mostRows, mostCurves, mostRequests, networkMode, allNodes), "'", "`")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sampleRuns returns the saved results as they ended and as they were while going, with the rare figures filled in.
func sampleRuns(t *testing.T) (runs []record.Saved) {
	paths, _ := filepath.Glob("../../record/testdata/v*.json")
	for _, path := range append(paths, "../../cli/testdata/runs/dear.json.gz") {
		saved, err := results.Open(path, nil)
		check(t, err)
		run := saved.Common()
		run.Diagnosis, run.Plan.System.PricePerHour = diagnosis.Of(run), 1
		run.Power = &record.Meter{Source: "rapl", Scope: record.CPUPackage, Idle: &record.PowerReading{Watts: 1}}
		one := new(1.0)
		for i := range run.Trials {
			trial := &run.Trials[i]
			trial.Broken, trial.Power = i == 0, run.Power.Idle
			trial.Requests = []record.RequestFigures{{LatencyMS: 1, Due: 1, Late: 1}}
			if trial.Usage == nil {
				continue
			}
			all := record.UsageFigures{
				CPUCores: one, MemoryBytes: one, ReceiveBytesPerS: one, TransmitBytesPerS: one, DropsPerS: one, DiskReadBytesPerS: one, DiskWriteBytesPerS: one,
			}
			trial.Usage.Nodes = []record.NodeUsage{{UsageFigures: all, CPUShare: one}}
			trial.Usage.Services = []record.ServiceUsage{{UsageFigures: all, CPUMSPerRequest: one, PodLimitCores: one, ThrottledShare: one}}
		}
		if nodes, is := saved.(nodebench.Result); is {
			for i := range nodes.Scores {
				s := &nodes.Scores[i]
				s.PerDollar, s.Watts, s.PerWatt = one, one, one
				nodes.Slow = append(nodes.Slow, nodebench.Slow{Test: s.Test, Mode: s.Mode, Node: s.Node})
			}
			saved = nodes
		}
		going := run
		going.Lanes = []record.Lane{{Measured: run.Nodes.Measured}, {}}
		going.Status, going.Knee = record.Running, nil
		runs = append(runs, saved.With(run), saved.With(going))
	}
	return runs
}

func pushedRows(t *testing.T) string {
	rows := map[string]string{}
	for _, run := range sampleRuns(t) {
		registry := prometheus.NewRegistry()
		for _, gauge := range seriesOf(run, 1) {
			registry.MustRegister(gauge)
		}
		families, err := registry.Gather()
		check(t, err)
		for _, family := range families {
			var labels []string
			for _, label := range family.GetMetric()[0].GetLabel() {
				labels = append(labels, "`"+label.GetName()+"`")
			}
			name, kept := family.GetName(), ""
			if lasting.MatchString(name) || name != testGauge && (heldSeries{name: name}).isLastingScore() {
				kept = "yes"
			}
			rows[name] = fmt.Sprintf("| `%s` | %s | %s | %s |\n", name, strings.Join(labels, ", "), kept, family.GetHelp())
		}
	}
	var table strings.Builder
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		table.WriteString(rows[name])
	}
	return table.String()
}

func recordedRows(t *testing.T) string {
	var rows []string
	for _, file := range []string{"run.yaml", "power.yaml"} {
		text, err := rulefile.Read(file)
		check(t, err)
		var parsed struct {
			Groups []struct{ Rules []struct{ Record string } }
		}
		check(t, yaml.Unmarshal(text, &parsed))
		for _, group := range parsed.Groups {
			for _, rule := range group.Rules {
				if rule.Record != "" {
					rows = append(rows, fmt.Sprintf("| `%s` | [alerts/%s](../../alerts/%[2]s) |\n", rule.Record, file))
				}
			}
		}
	}
	slices.Sort(rows)
	return strings.Join(slices.Compact(rows), "")
}

func TestTheReferenceIsUpToDate(t *testing.T) {
	want := fmt.Sprintf(strings.ReplaceAll(seriesLayout, "’", "'"), pushedRows(t), recordedRows(t))
	if *update {
		check(t, os.WriteFile(seriesPage, []byte(want), 0o644))
	}
	if got, err := os.ReadFile(seriesPage); err != nil || string(got) != want {
		t.Errorf("docs/reference/series.md is out of date: run `make docs` (%v)", err)
	}
}

// The reference lists only what the sample runs push, so a new series needs a sample that has it.
func TestTheSamplesPushEverySeriesThatTheCodeNames(t *testing.T) {
	pushed := pushedRows(t)
	sources, _ := filepath.Glob("series*.go")
	for _, source := range slices.DeleteFunc(sources, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		text, err := os.ReadFile(source)
		check(t, err)
		for _, named := range regexp.MustCompile(`(?:set|setIfKnown|add|addCurves)\("(\w+)",`).FindAllStringSubmatch(string(text), -1) {
			if !strings.Contains(pushed, named[1]+"` |") {
				t.Errorf("no sample has %s, of %s", named[1], source)
			}
		}
	}
}
