//go:build integration

package observe_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/cpuexporter"
	"kneepoint/images/kneepoint/internal/observe/promtest"
	"kneepoint/images/kneepoint/internal/record"
)

const start, end = 100, 145

var (
	scrapes   = promtest.Every(5, 1, 200)
	refreshes = []float64{72, 88, 104, 121, 133, 150}
	once      = []float64{95, 124, 153}
)

type cluster struct{ promtest.History }

func (c *cluster) counter(name, labels string, rate float64, seconds []float64) {
	c.Add(name+"{"+labels+"}", promtest.Growing(rate, start, end), seconds)
}

// pod adds what cAdvisor shows of a pod with one container: its own cgroup, the container's and the sandbox's.
func (c *cluster) pod(namespace, name string, cores, throttled float64, own, container []float64) {
	pod := fmt.Sprintf(`node="a",namespace=%q,pod=%q,id="/kubepods.slice/kubepods-burstable-pod%x_01.slice`, namespace, name, name)
	for labels, seconds := range map[string][]float64{pod + `"`: own, pod + `/cri-containerd-1a.scope",container="main"`: container} {
		c.counter("kneepoint_container_cpu_usage_seconds_total", labels, cores, seconds)
		c.Add("kneepoint_container_memory_working_set_bytes{"+labels+"}", func(second float64) float64 { return 1e6 * second }, seconds)
		for _, device := range []string{"/dev/nvme0n1", "/dev/dm-0"} {
			c.counter("kneepoint_container_fs_reads_bytes_total", labels+`,device="`+device+`"`, 10, seconds)
			c.counter("kneepoint_container_fs_writes_bytes_total", labels+`,device="`+device+`"`, 20, seconds)
		}
		if throttled > 0 {
			c.counter("kneepoint_container_cpu_cfs_periods_total", labels, 10, seconds)
			c.counter("kneepoint_container_cpu_cfs_throttled_periods_total", labels, 10*throttled, seconds)
		}
	}
	c.Add("kneepoint_container_spec_cpu_period{"+pod+`/cri-containerd-1a.scope",container="main"}`, promtest.Steady(1e5), container)
	if throttled > 0 {
		c.Add("kneepoint_container_spec_cpu_quota{"+pod+`/cri-containerd-1a.scope",container="main"}`, promtest.Steady(5e4), container)
	}
	sandbox := pod + `/cri-containerd-2b.scope"`
	c.counter("kneepoint_container_cpu_usage_seconds_total", sandbox, 0, refreshes)
	for series, rate := range map[string]float64{"receive_bytes": 1000, "transmit_bytes": 3000, "receive_packets_dropped": 1, "transmit_packets_dropped": 2} {
		c.counter("kneepoint_container_network_"+series+"_total", sandbox+`,interface="eth0"`, rate, refreshes)
		c.counter("kneepoint_container_network_"+series+"_total", sandbox+`,interface="lo"`, rate, refreshes)
	}
}

// exporter adds a node-exporter's view of two CPUs that are 60% busy.
func (c *cluster) exporter(labels string) {
	for cpu := range 2 {
		for mode, share := range map[string]float64{"idle": 0.3, "iowait": 0.1, "user": 0.4, "system": 0.15, "steal": 0.05} {
			c.counter("node_cpu_seconds_total", fmt.Sprintf(`%s,cpu="%d",mode=%q`, labels, cpu, mode), share, scrapes)
		}
	}
	c.Add("node_memory_MemTotal_bytes{"+labels+"}", promtest.Steady(8e9), scrapes)
	c.Add("node_memory_MemAvailable_bytes{"+labels+"}", func(second float64) float64 { return 6e9 - 1e6*second }, scrapes)
	// Only the first two are cards.
	for _, device := range strings.Fields("eth0 enP1p1s0f0np0 lo bond0 cni0 flannel.1 eth0.100 cali12ab eni0a1b2c enP53091s1 lxc12") {
		for series, rate := range map[string]float64{"receive_bytes": 5000, "transmit_bytes": 7000, "receive_drop": 1, "transmit_drop": 0} {
			c.counter("node_network_"+series+"_total", labels+`,device="`+device+`"`, rate, scrapes)
		}
	}
	for _, device := range strings.Fields("sda nvme0n1 sda1 nvme0n1p1 dm-0 md0 loop3") {
		c.counter("node_disk_read_bytes_total", labels+`,device="`+device+`"`, 100, scrapes)
		c.counter("node_disk_written_bytes_total", labels+`,device="`+device+`"`, 300, scrapes)
	}
}

func newCluster() *cluster {
	c := &cluster{promtest.History{Origin: time.Now().Add(-time.Hour)}}
	c.exporter(`job="node-exporter",instance="a"`)
	c.exporter(`job="second",instance="10.0.0.1:9100"`)
	c.exporter(`job="second",instance="10.0.0.2:9100"`)
	c.pod("run", "web-1", 0.2, 0.1, refreshes, refreshes)
	c.pod("run", "web-2", 0.4, 0.9, refreshes, refreshes)
	c.pod("run", "db-0", 0.3, 0, once, refreshes)
	c.pod("run", "rare-0", 0.3, 0, once, once)
	c.pod("run", "keeper", 5, 0, refreshes, refreshes)
	c.pod("other-run", "db-0", 7, 0, scrapes, scrapes)
	c.counter("kneepoint_container_cpu_usage_seconds_total", `node="a",id="/"`, 1, refreshes)
	c.counter("kneepoint_container_cpu_usage_seconds_total", `node="a",id="/kubepods"`, 0.9, refreshes)
	// Only the node b2 has the CPU exporter, and neither cAdvisor nor node-exporter has read it in time.
	const b2, pod = `node="b2",instance="b2"`, `,id="/kubepods.slice/kubepods-pod0a_1b.slice`
	for _, s := range []struct {
		name, labels string
		rate         float64
	}{
		{cpuexporter.HostBusy, "", 1.5}, {cpuexporter.HostIdle, "", 0.5}, {cpuexporter.CardDrops, `,device="eth0"`, 3},
		{cpuexporter.CgroupCPU, `,id="/"`, 1.2}, {cpuexporter.CgroupCPU, `,id="/kubepods"`, 0.9},
		{cpuexporter.CgroupCPU, pod + `"`, 0.45}, {cpuexporter.CgroupCPU, `,id="/kubepods.slice/kubepods-pod2c_3d.slice"`, 0.3},
		{cpuexporter.CgroupPeriods, pod + `"`, 10}, {cpuexporter.CgroupThrottled, pod + `"`, 0},
		{cpuexporter.CgroupPeriods, pod + `/cri-containerd-1a.scope"`, 10}, {cpuexporter.CgroupThrottled, pod + `/cri-containerd-1a.scope"`, 8},
	} {
		c.counter(s.name, b2+s.labels, s.rate, promtest.Every(2, 1.5, 200))
	}
	c.Add(`kneepoint_container_memory_working_set_bytes{node="a",id="/"}`, promtest.Steady(1e9), refreshes)
	return c
}

var (
	a    = observe.Machine{Host: observe.Host{Name: "a", Addresses: []string{"10.0.0.1"}}, CPUs: 2}
	b    = observe.Machine{Host: observe.Host{Name: "b", Addresses: []string{"10.0.0.2"}}, CPUs: 2}
	pods = []observe.Pod{
		{Name: "web-1", Service: "web", Node: "a", LimitCores: []float64{0.5}},
		{Name: "web-2", Service: "web", Node: "a", LimitCores: []float64{0.5}},
		{Name: "db-0", Service: "db", Node: "b", LimitCores: []float64{0}},
	}
)

// expect takes triples of a name, a figure, and its value or nil.
func expect(t *testing.T, triples ...any) {
	t.Helper()
	for triple := range slices.Chunk(triples, 3) {
		got := triple[1].(*float64)
		want, wanted := triple[2].(float64)
		switch {
		case got == nil && wanted:
			t.Errorf("%s is absent, not %g", triple[0], want)
		case got != nil && (!wanted || math.Abs(*got-want) > 1e-4*want):
			t.Errorf("%s is %g, not %v", triple[0], *got, triple[2])
		}
	}
}

func TestUsageFromARealPrometheus(t *testing.T) {
	c := newCluster()
	prometheus := promtest.Holding(t, &c.History)
	measure := func(t *testing.T, target observe.Target, until, replies float64) record.Usage {
		target.Namespace = "run"
		measured, err := observe.MeasureUsage(t.Context(), prometheus, target, observe.Window{Start: c.At(start), End: c.At(until)}, replies)
		if err != nil {
			t.Fatal(err)
		}
		return measured
	}

	t.Run("a running Service's limits come from cAdvisor", func(t *testing.T) {
		unknown := []observe.Pod{{Name: "web-2", Service: "web", Node: "a"}, {Name: "db-0", Service: "db", Node: "a"}}
		got := measure(t, observe.Target{Machines: []observe.Machine{a}, Pods: unknown}, end, 300).Services
		expect(t, "db's limit", got[0].PodLimitCores, nil, "web's limit", got[1].PodLimitCores, 0.5, "its throttling", got[1].ThrottledShare, 0.9)
	})

	t.Run("each thing counts once, and only inside the window", func(t *testing.T) {
		got := measure(t, observe.Target{Machines: []observe.Machine{a, b}, Pods: pods}, end, 300)
		db, web := got.Services[0], got.Services[1]
		expect(t, "CPU a request", got.CPUMSPerRequest, 3.0, "a's application", got.Nodes[0].AppCores, 0.6, "b's application", got.Nodes[1].AppCores, 0.3,
			"db's CPU", db.CPUCores, 0.3, "db's limit", db.PodLimitCores, nil, "db's throttling", db.ThrottledShare, nil,
			"web's CPU", web.CPUCores, 0.6, "its busiest", web.BusiestPodCores, 0.4, "a request", web.CPUMSPerRequest, 2.0,
			"limit", web.PodLimitCores, 0.5, "throttling", web.ThrottledShare, 0.9, "memory", web.MemoryBytes, 266e6,
			"received", web.ReceiveBytesPerS, 2000.0, "sent", web.TransmitBytesPerS, 6000.0, "drops", web.DropsPerS, 6.0,
			"read", web.DiskReadBytesPerS, 20.0, "written", web.DiskWriteBytesPerS, 40.0)
		for _, node := range got.Nodes {
			expect(t, "node's share", node.CPUShare, 0.6, "cores", node.CPUCores, 1.2, "memory", node.MemoryBytes, 2141e6,
				"received", node.ReceiveBytesPerS, 10000.0, "sent", node.TransmitBytesPerS, 14000.0, "drops", node.DropsPerS, 2.0,
				"read", node.DiskReadBytesPerS, 200.0, "written", node.DiskWriteBytesPerS, 600.0)
		}
		if web.Pods != 2 || len(got.NotMeasured) > 0 {
			t.Error(web.Pods, got.NotMeasured)
		}
	})

	t.Run("a pod with one reading takes its totals with it", func(t *testing.T) {
		rare := observe.Pod{Name: "rare-0", Service: "db", Node: "b", LimitCores: []float64{0}}
		got := measure(t, observe.Target{Machines: []observe.Machine{a, b}, Pods: append(slices.Clone(pods), rare)}, end, 300)
		expect(t, "db's CPU", got.Services[0].CPUCores, nil, "web's", got.Services[1].CPUCores, 0.6, "a request", got.CPUMSPerRequest, nil,
			"a's application", got.Nodes[0].AppCores, 0.6, "b's application", got.Nodes[1].AppCores, nil)
		if len(got.NotMeasured) != 1 || !strings.HasPrefix(got.NotMeasured[0], "Not measured for db: CPU, disk I/O, as the window is too short") {
			t.Error(got.NotMeasured)
		}
	})

	t.Run("15 s are too few for a stock kubelet", func(t *testing.T) {
		got := measure(t, observe.Target{Machines: []observe.Machine{a}, Pods: pods[:2]}, start+15, 300)
		web := got.Services[0]
		expect(t, "CPU", web.CPUCores, nil, "throttling", web.ThrottledShare, nil, "memory", web.MemoryBytes, 208e6, "node", got.Nodes[0].CPUShare, 0.6)
	})

	t.Run("5 s are enough for the CPU exporter", func(t *testing.T) {
		target := observe.Target{
			Machines: []observe.Machine{{Host: observe.Host{Name: "b2"}, CPUs: 2, PodCPUCap: 1}},
			Pods:     []observe.Pod{{Name: "web-3", UID: "0a-1b", Service: "web", Node: "b2", LimitCores: []float64{0.5}}},
		}
		got := measure(t, target, start+5, 300)
		web, node := got.Services[0], got.Nodes[0]
		expect(t, "CPU", web.CPUCores, 0.45, "throttling", web.ThrottledShare, 0.8, "memory", web.MemoryBytes, nil, "a request", got.CPUMSPerRequest, 1.5,
			"node's share", node.CPUShare, 0.75, "cores", node.CPUCores, 1.5, "application", node.AppCores, 0.45, "drops", node.DropsPerS, 3.0)
		target.Machines[0].IsCgroup = true
		got = measure(t, target, start+5, 300)
		expect(t, "lab node's cores", got.Nodes[0].CPUCores, 1.2, "share of its cap", got.Nodes[0].CPUShare, 0.9, "the machine's", got.HostCPUShare, 0.75)
	})

	t.Run("no replies give no cost", func(t *testing.T) {
		expect(t, "CPU a request", measure(t, observe.Target{Pods: pods}, end, 0).CPUMSPerRequest, nil)
	})

	t.Run("a lab node is its own cgroup", func(t *testing.T) {
		capped := a
		capped.PodCPUCap = 1.2
		cgroups := []observe.Machine{a, capped, b}
		for i := range cgroups {
			cgroups[i].IsCgroup = true
		}
		got := measure(t, observe.Target{Machines: cgroups}, end, 300)
		free := got.Nodes[0]
		expect(t, "cores", free.CPUCores, 1.0, "share", free.CPUShare, 0.5, "memory", free.MemoryBytes, 1e9, "the machine's disk", free.DiskReadBytesPerS, 200.0,
			"the machine's share", got.HostCPUShare, *measure(t, observe.Target{Machines: []observe.Machine{a}}, end, 300).Nodes[0].CPUShare,
			"received", free.ReceiveBytesPerS, 10000.0, "share of a cap", got.Nodes[1].CPUShare, 0.75, "with no cAdvisor", got.Nodes[2].CPUShare, nil)
	})

	t.Run("missing series are named with their nodes", func(t *testing.T) {
		missing, err := observe.MissingSeries(t.Context(), prometheus, []observe.Host{a.Host, b.Host, {Name: "c"}}, c.At(end))
		if err != nil || len(missing) != 3 || !strings.Contains(missing[2], "cpu-exporter") ||
			!strings.Contains(missing[0], "no kneepoint_container_cpu_usage_seconds_total") || !strings.Contains(missing[0], " for b, c, ") ||
			!strings.Contains(missing[1], "no node_cpu_seconds_total") || !strings.Contains(missing[1], " for c, ") {
			t.Error(missing, err)
		}
	})
}
