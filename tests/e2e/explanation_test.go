//go:build e2e

package e2e

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kneepoint/tests/harness/sysfstree"
)

const sensorWatts = 200

// startPowerSensor gives every node two RAPL sockets, whose counters wrap within a run, until the test ends.
func startPowerSensor(t testing.TB) {
	tree, err := sysfstree.Start(os.Getenv("POWER_SYSFS"), sysfstree.Config{Sensor: sysfstree.RAPL, Watts: sensorWatts, RangeJoules: 6000})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := tree.Stop(); err != nil {
			t.Error(err)
		}
	})
	awaitSeries(t, "count(kneepoint:node_power_watts)")
}

// requireExplanation checks what a run with twoSureTrials' CPU limit and a power sensor says about its knee.
func requireExplanation(t *testing.T, w workflow, saved savedRun) {
	t.Run("the diagnosis names the limited service", func(t *testing.T) {
		if d := saved.Diagnosis; d.Cause != "cpu-limit" || d.Subject != "post-storage-service" || w.output("diagnosis") != d.Sentence {
			t.Errorf("got %+v", d)
		}
	})

	t.Run("trials have usage, power, traces and alerts", func(t *testing.T) {
		light, heavy := saved.validTrials()[0], saved.validTrials()[1]
		if light.Usage.CPUMSPerRequest == 0 || heavy.Usage.CPUMSPerRequest == 0 {
			t.Errorf("a trial lacks the CPU of a service: %+v and %+v", light.Usage, heavy.Usage)
		}
		if light.Traces.Traces == 0 || !slices.Contains(heavy.Alerts, "KneepointCPUThrottled") {
			t.Errorf("got %+v and %+v", light, heavy)
		}
		// The power package's own test holds the 3%. Here a busy machine delays both the tree's writer and the scrapes.
		for _, watts := range []float64{saved.Power.Idle.Watts, light.Power.Watts} {
			if math.Abs(watts/sensorWatts-1) > 0.1 || saved.Power.Source != "rapl" {
				t.Errorf("%s gives %g W, want %d", saved.Power.Source, watts, sensorWatts)
			}
		}
		for _, node := range []string{"node1", "load"} {
			if facts := saved.Hardware[node]; facts.CPUModel == "" || facts.Threads == 0 || facts.MTU == 0 {
				t.Errorf("the hardware of %s is %+v", node, facts)
			}
		}
	})

	t.Run("the report, result and traces are artifacts and files", func(t *testing.T) {
		folder := t.TempDir()
		run(t, kneepoint, "runs", "get", w.name, "--out", folder)
		for artifact, file := range map[string]string{"report": "report.html", "result": "result.json"} {
			if content, err := os.ReadFile(filepath.Join(folder, file)); err != nil || w.artifact(artifact) != string(content) {
				t.Errorf("the artifact %s differs from %s: %v", artifact, file, err)
			}
		}
		samples, _ := filepath.Glob(filepath.Join(folder, "traces", "trial-*.json"))
		if len(samples) == 0 || w.artifact("traces") == "" {
			t.Fatal("no traces were exported")
		}
		if content, _ := os.ReadFile(samples[0]); !json.Valid(content) || !strings.Contains(string(content), "post-storage-service") {
			t.Errorf("%s holds %.200s", samples[0], content)
		}
		if link := regexp.MustCompile(`/artifact-files/[^>]*`).FindString(w.description()); w.download(link) != w.artifact("report") {
			t.Errorf("the list's link, %q, is not to the report", link)
		}
		if names := w.field(".status.outputs.artifacts[*].name"); len(strings.Fields(names)) != 5 {
			t.Errorf("the workflow's artifacts are %q", names)
		}
	})

	t.Run("every dashboard query returns data", func(t *testing.T) {
		if link := w.output("dashboard"); !strings.Contains(link, "var-run="+w.name) {
			t.Errorf("the link is %s", link)
		}
		requireDashboardData(t, w.name)
	})
}

// BenchmarkPlantedBottlenecks limits a service's CPU, then a store's, and compares each with a run that has no limit.
func BenchmarkPlantedBottlenecks(b *testing.B) {
	find := func(parameters ...string) savedRun {
		return submit(b, "benchmark", append(parameters, "quick", "users=60", "bracket-trials=3", "abort=false", "trace-sampling=0.3")...).result()
	}
	free := find("start-rate=100")
	if free.Diagnosis.Cause == "cpu-limit" {
		b.Errorf("with no limit: %s", free.Diagnosis.Sentence)
	}
	for _, planted := range []struct{ name, limit string }{{"home-timeline-service", "30m"}, {"post-storage-memcached", "12m"}} {
		limited := find("start-rate=40", "resources="+planted.name+".limits.cpu="+planted.limit)
		if limited.Knee.RPS >= free.Knee.RPS || limited.Diagnosis.Subject != planted.name {
			b.Errorf("with a limit on %s the knee goes from %g to %g: %s", planted.name, free.Knee.RPS, limited.Knee.RPS, limited.Diagnosis.Sentence)
		}
	}
}
