package observe

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/kneepoint/internal/observe/cpuexporter"
)

// The add-on's own scrape of cAdvisor gives these. Unlike kube-prometheus's, it keeps the time at which each was read.
const (
	cgroupCPU       = "kneepoint_container_cpu_usage_seconds_total"
	cgroupPeriods   = "kneepoint_container_cpu_cfs_periods_total"
	cgroupThrottled = "kneepoint_container_cpu_cfs_throttled_periods_total"
	cgroupQuota     = "kneepoint_container_spec_cpu_quota"
	cgroupPeriod    = "kneepoint_container_spec_cpu_period"
	cgroupMemory    = "kneepoint_container_memory_working_set_bytes"
	cgroupRead      = "kneepoint_container_fs_reads_bytes_total"
	cgroupWritten   = "kneepoint_container_fs_writes_bytes_total"

	podReceived      = "kneepoint_container_network_receive_bytes_total"
	podTransmitted   = "kneepoint_container_network_transmit_bytes_total"
	podReceiveDrops  = "kneepoint_container_network_receive_packets_dropped_total"
	podTransmitDrops = "kneepoint_container_network_transmit_packets_dropped_total"
)

// The cluster's node-exporter gives these.
const (
	nodeCPU             = "node_cpu_seconds_total"
	nodeMemory          = "node_memory_MemTotal_bytes"
	nodeMemoryAvailable = "node_memory_MemAvailable_bytes"
	nodeReceived        = "node_network_receive_bytes_total"
	nodeTransmitted     = "node_network_transmit_bytes_total"
	nodeReceiveDrops    = "node_network_receive_drop_total"
	nodeTransmitDrops   = "node_network_transmit_drop_total"
	nodeRead            = "node_disk_read_bytes_total"
	nodeWritten         = "node_disk_written_bytes_total"
)

// Only whole disks count, since partitions and volumes repeat their traffic. A disk with another name gives no figure.
const disks = `(/dev/)?((sd|x?vd|dasd)[a-z]+|nvme[0-9]+n[0-9]+|(mmcblk|rbd)[0-9]+)`

// The ids of a node that is a cgroup, and of its pods together.
const (
	wholeNode = "/"
	allPods   = "/kubepods"
)

// query is one range selector. In its matchers $namespace is the run's, and $hosts matches the measured nodes.
type query struct {
	series   []string
	matchers string
	// forCgroupNodes skips the query unless some node is a cgroup.
	forCgroupNodes bool
}

var queries = []query{
	{series: []string{cpuexporter.CgroupCPU, cpuexporter.CgroupPeriods, cpuexporter.CgroupThrottled}, matchers: `node=~$hosts`},
	{series: []string{cpuexporter.HostBusy, cpuexporter.HostIdle, cpuexporter.CardReceived, cpuexporter.CardTransmitted, cpuexporter.CardDrops}, matchers: `node=~$hosts`},
	{series: []string{cgroupCPU, cgroupPeriods, cgroupThrottled, cgroupQuota, cgroupPeriod, cgroupMemory}, matchers: `namespace=$namespace`},
	{series: []string{cgroupRead, cgroupWritten}, matchers: `namespace=$namespace, device=~"` + disks + `"`},
	{series: []string{podReceived, podTransmitted, podReceiveDrops, podTransmitDrops}, matchers: `namespace=$namespace, interface!="lo"`},
	{series: []string{nodeMemory, nodeMemoryAvailable}, matchers: `instance=~$hosts`},
	{series: []string{nodeReceived, nodeTransmitted, nodeReceiveDrops, nodeTransmitDrops}, matchers: `instance=~$hosts, device=~"` + cpuexporter.NetworkCards + `"`},
	{series: []string{nodeRead, nodeWritten}, matchers: `instance=~$hosts, device=~"` + disks + `"`},
	{series: []string{cgroupCPU, cgroupMemory}, matchers: `node=~$hosts, id=~"` + wholeNode + `|` + allPods + `"`, forCgroupNodes: true},
}

// busyShare is left to Prometheus, as a large node has thousands of these series. rate()'s extrapolation cancels out.
const busyShare = `1 - sum without (cpu, mode) (rate(` + nodeCPU + `{instance=~$hosts, mode=~"idle|iowait"}[$range]))` +
	` / (sum without (cpu, mode) (rate(` + nodeCPU + `{instance=~$hosts}[$range])) > 0)`

// readings are Prometheus's answers.
type readings struct {
	Window
	series Series
	busy   model.Vector
}

func readUsage(ctx context.Context, prometheus Prometheus, target Target, w Window) (readings, error) {
	fill := strings.NewReplacer("$namespace", strconv.Quote(target.Namespace), "$hosts", AnyOf(target.Hosts()), "$range", w.Range()).Replace
	answers, got := make([]Series, len(queries)), readings{Window: w}
	group, ctx := errgroup.WithContext(ctx)
	for i, q := range queries {
		if q.forCgroupNodes && !slices.ContainsFunc(target.Machines, isCgroup) {
			continue
		}
		group.Go(func() (err error) {
			answers[i], err = w.Read(ctx, prometheus, fill(`{__name__=~"`+strings.Join(q.series, "|")+`", `+q.matchers+`}`))
			return err
		})
	}
	group.Go(func() (err error) {
		got.busy, err = prometheus.At(ctx, fill(busyShare), w.End)
		return err
	})
	err := group.Wait()
	got.series = slices.Concat(answers...)
	return got, err
}
