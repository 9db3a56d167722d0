package cpuexporter_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/procfs"

	"kneepoint/images/kneepoint/internal/observe/cpuexporter"
)

// scrape returns each series' value by its name and its one label.
func scrape(t *testing.T, files map[string]string, procStat string) map[string]float64 {
	t.Helper()
	sys, folder := fstest.MapFS{}, t.TempDir()
	for name, text := range files {
		sys[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	if procStat != "" {
		if err := os.WriteFile(filepath.Join(folder, "stat"), []byte(procStat), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	proc, err := procfs.NewFS(folder)
	if err != nil {
		t.Fatal(err)
	}
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(cpuexporter.Collector{Sys: sys, Proc: proc})
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			name := family.GetName()
			for _, label := range metric.GetLabel() {
				name += label.GetValue()
			}
			if values[name] = metric.GetCounter().GetValue(); metric.GetTimestampMs() == 0 {
				t.Errorf("%s doesn't say when it was read", name)
			}
		}
	}
	return values
}

func TestCgroupV1UnderTheCgroupfsDriver(t *testing.T) {
	const pod, cpu, cpuacct = "/kubepods/pod0a-1b", "fs/cgroup/cpu", "fs/cgroup/cpuacct"
	got := scrape(t, map[string]string{
		cpuacct + "/cpuacct.usage":                "9000000000",
		cpuacct + pod + "/cpuacct.usage":          "2500000000",
		cpuacct + pod + "/c0ffee/cpuacct.usage":   "2400000000",
		cpuacct + "/system.slice/cpuacct.usage":   "1000000000",
		cpu + "/system.slice/cpu.stat":            "nr_periods 5\nnr_throttled 5",
		cpu + pod + "/cpu.stat":                   "nr_periods 0\nnr_throttled 0\nthrottled_time 0",
		cpu + pod + "/c0ffee/cpu.stat":            "nr_periods 40\nnr_throttled 10\nthrottled_time 7",
		cpu + "/kubepods/pod2c-3d/cgroup.removed": "",
	}, "")
	want := map[string]float64{
		cpuexporter.CgroupCPU + "/": 9, cpuexporter.CgroupCPU + pod: 2.5,
		cpuexporter.CgroupPeriods + pod + "/c0ffee": 40, cpuexporter.CgroupThrottled + pod + "/c0ffee": 10,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCgroupV2UnderTheSystemdDriver(t *testing.T) {
	const pod = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod0a_1b.slice"
	const container = pod + "/cri-containerd-c0ffee.scope"
	got := scrape(t, map[string]string{
		"fs/cgroup/cgroup.controllers":              "cpu memory",
		"fs/cgroup/cpu.stat":                        "usage_usec 9000000",
		"fs/cgroup" + pod + "/cpu.stat":             "usage_usec 2500000\nuser_usec 1\nnr_periods 41\nnr_throttled 0",
		"fs/cgroup" + container + "/cpu.stat":       "usage_usec 2400000\nnr_periods 40\nnr_throttled 10",
		"fs/cgroup" + container + "/inner/cpu.stat": "usage_usec 1\nnr_periods 1\nnr_throttled 1",
	}, "")
	want := map[string]float64{
		cpuexporter.CgroupCPU + "/": 9, cpuexporter.CgroupCPU + pod: 2.5,
		cpuexporter.CgroupPeriods + pod: 41, cpuexporter.CgroupThrottled + pod: 0,
		cpuexporter.CgroupPeriods + container: 40, cpuexporter.CgroupThrottled + container: 10,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheHostsCPUsAndCards(t *testing.T) {
	files := map[string]string{}
	for _, device := range []string{"eth0", "lo", "cali12ab", "eth0.100"} {
		for file, value := range map[string]string{"rx_bytes": "500", "tx_bytes": "700", "rx_dropped": "1", "rx_missed_errors": "2", "tx_dropped": "4"} {
			files["class/net/"+device+"/statistics/"+file] = value
		}
	}
	// The last two columns, the guests' time, are part of the first two.
	got := scrape(t, files, "cpu  100 200 400 800 1600 3200 6400 12800 50 50\n")
	want := map[string]float64{
		cpuexporter.HostBusy: 231, cpuexporter.HostIdle: 24,
		cpuexporter.CardReceived + "eth0": 500, cpuexporter.CardTransmitted + "eth0": 700, cpuexporter.CardDrops + "eth0": 7,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
