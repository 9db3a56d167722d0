//go:build integration

package observe_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/promtest"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/tests/harness/sysfstree"
)

// exporterArgs are those of the DaemonSet that is shipped.
func exporterArgs(t *testing.T, sysfs string) []string {
	manifest, err := os.ReadFile("../../../../kustomize/monitoring/addon/power-exporter.yaml")
	var exporter appsv1.DaemonSet
	if err == nil {
		err = yaml.Unmarshal(manifest, &exporter)
	}
	if err != nil {
		t.Fatal(err)
	}
	args := exporter.Spec.Template.Spec.Containers[0].Args
	args[slices.Index(args, "--path.sysfs=/host/sys")] = "--path.sysfs=" + sysfs
	return args
}

func TestNodeExporterReadsKnownWatts(t *testing.T) {
	const idleWatts = 60
	machines := []struct {
		name   string
		sensor sysfstree.Sensor
		watts  float64
		flags  []string
		want   record.Meter
		tree   *sysfstree.Tree
	}{
		{name: "xeon", sensor: sysfstree.RAPL, watts: 400, want: record.Meter{Source: "rapl", Scope: record.PackageAndDRAM}},
		{
			name: "zone-label", sensor: sysfstree.RAPL, watts: 300, flags: []string{"--collector.rapl.enable-zone-label"},
			want: record.Meter{Source: "rapl", Scope: record.PackageAndDRAM},
		},
		{name: "altra", sensor: sysfstree.Ampere, watts: 150, want: record.Meter{Source: "ampere-hwmon", Scope: record.CPUPackage}},
	}
	var targets []string
	for i, machine := range machines {
		sysfs := t.TempDir()
		tree, err := sysfstree.Start(sysfs, sysfstree.Config{Sensor: machine.sensor, Watts: idleWatts, RangeJoules: 900})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := tree.Stop(); err != nil {
				t.Error(err)
			}
		})
		machines[i].tree = tree
		address := promtest.Serve(t, "/metrics", "node_exporter", append(exporterArgs(t, sysfs), machine.flags...)...)
		targets = append(targets, fmt.Sprintf("{targets: [%q], labels: {instance: %s}}", address, machine.name))
	}
	// Two jobs, as when the cluster's own node-exporter reads the sensors too.
	job := "scrape_interval: 1s, static_configs: [" + strings.Join(targets, ", ") + "]"
	prometheus := promtest.Scraping(t, "scrape_configs: [{job_name: ours, "+job+"}, {job_name: theirs, "+job+"}]")

	for _, machine := range machines {
		apptest.Eventually(t, "the sensor of "+machine.name, func() error {
			meter, _ := observe.FindMeter(t.Context(), prometheus, observe.AutoSensor, []observe.Host{{Name: machine.name}}, time.Time{})
			if meter != machine.want {
				return fmt.Errorf("found %v, want %v", meter, machine.want)
			}
			return nil
		})
	}
	for _, machine := range machines {
		machine.tree.SetWatts(machine.watts)
	}
	trial := observe.Window{Start: time.Now(), End: time.Now().Add(12 * time.Second)}
	time.Sleep(time.Until(trial.End))

	wraps, err := prometheus.At(t.Context(), `resets(node_rapl_package_joules_total{job="ours", path=~".*/intel-rapl:.*"}[`+trial.Range()+`]) > 0`, trial.End)
	if err != nil || len(wraps) != 2 {
		t.Errorf("both sockets should have wrapped: %v %v", wraps, err)
	}
	if others, err := prometheus.At(t.Context(), `node_hwmon_chip_names{chip_name!="apm_xgene"}`, trial.End); err != nil || len(others) > 0 {
		t.Errorf("chips that power doesn't need were read: %v %v", others, err)
	}
	for _, machine := range machines {
		reading, err := observe.MeasurePower(t.Context(), prometheus, machine.want, []observe.Host{{Name: machine.name}}, trial)
		if err != nil {
			t.Fatal(err)
		}
		miss := reading.Watts/machine.watts - 1
		t.Logf("%s: %.2f W of %g W (%+.2f%%)", machine.name, reading.Watts, machine.watts, 100*miss)
		if math.Abs(miss) > 0.03 {
			t.Errorf("%s is off by more than 3%%", machine.name)
		}
	}
}
