// Package cpuexporter gives Prometheus a node's CPU and network counters as they are at the moment of the scrape.
//
// A kubelet refreshes its own copies only every 10 to 20 s, and a cluster's node-exporter is scraped every 15 or 30 s.
// A short trial holds too few of those readings for a mean.
package cpuexporter

import (
	"io/fs"
	"path"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/procfs"

	"kneepoint/images/kneepoint/internal/plumbing/sysfiles"
)

// The series. A cgroup's have the label id, which is its path, as cAdvisor's do.
const (
	CgroupCPU       = "kneepoint_cgroup_cpu_usage_seconds_total"
	CgroupPeriods   = "kneepoint_cgroup_cpu_cfs_periods_total"
	CgroupThrottled = "kneepoint_cgroup_cpu_cfs_throttled_periods_total"

	HostBusy = "kneepoint_host_cpu_busy_seconds_total"
	HostIdle = "kneepoint_host_cpu_idle_seconds_total"

	CardReceived    = "kneepoint_host_network_receive_bytes_total"
	CardTransmitted = "kneepoint_host_network_transmit_bytes_total"
	CardDrops       = "kneepoint_host_network_drops_total"
)

// NetworkCards matches the names of hardware, since bonds, bridges, VLANs and tunnels repeat its traffic.
// It also leaves out AWS's eni* pod links and Azure's enP*s* functions, which repeat eth0's.
const NetworkCards = `(eth|em)[0-9]+|p[0-9]+p[0-9]+|ib[0-9a-zP]+|en([cdopsxX]|P[0-9]+p)[0-9a-z]+`

var networkCard = regexp.MustCompile(`^(` + NetworkCards + `)$`)

var descriptions = map[string]*prometheus.Desc{
	CgroupCPU:       prometheus.NewDesc(CgroupCPU, "CPU time of a pod, or of a cgroup above the pods.", []string{"id"}, nil),
	CgroupPeriods:   prometheus.NewDesc(CgroupPeriods, "Scheduler periods in which a cgroup with a CPU limit ran.", []string{"id"}, nil),
	CgroupThrottled: prometheus.NewDesc(CgroupThrottled, "Scheduler periods in which it reached the limit.", []string{"id"}, nil),
	HostBusy:        prometheus.NewDesc(HostBusy, "Time of all CPUs that wasn't idle, stolen time included.", nil, nil),
	HostIdle:        prometheus.NewDesc(HostIdle, "Time of all CPUs that was idle or waiting for I/O.", nil, nil),
	CardReceived:    prometheus.NewDesc(CardReceived, "Bytes that a network card received.", []string{"device"}, nil),
	CardTransmitted: prometheus.NewDesc(CardTransmitted, "Bytes that it sent.", []string{"device"}, nil),
	CardDrops:       prometheus.NewDesc(CardDrops, "Packets that it dropped, in either direction.", []string{"device"}, nil),
}

// Collector reads the counters at each scrape. One that can't be read has no series, as pods come and go meanwhile.
type Collector struct {
	// Sys is the host's /sys.
	Sys fs.FS
	// Proc may be the container's own, whose CPU times are the host's.
	Proc procfs.FS
}

// Describe implements prometheus.Collector.
func (Collector) Describe(out chan<- *prometheus.Desc) {
	for _, description := range descriptions {
		out <- description
	}
}

// Collect implements prometheus.Collector.
func (c Collector) Collect(out chan<- prometheus.Metric) {
	if stat, err := c.Proc.Stat(); err == nil {
		cpu := stat.CPUTotal
		out <- counter(HostBusy, cpu.User+cpu.Nice+cpu.System+cpu.IRQ+cpu.SoftIRQ+cpu.Steal)
		out <- counter(HostIdle, cpu.Idle+cpu.Iowait)
	}
	c.collectCgroups(out)
	c.collectCards(out)
}

func (c Collector) collectCards(out chan<- prometheus.Metric) {
	devices, _ := fs.ReadDir(c.Sys, "class/net")
	for _, device := range devices {
		if !networkCard.MatchString(device.Name()) {
			continue
		}
		for name, files := range map[string][]string{
			CardReceived: {"rx_bytes"}, CardTransmitted: {"tx_bytes"}, CardDrops: {"rx_dropped", "rx_missed_errors", "tx_dropped"},
		} {
			if total, found := c.sum(path.Join("class/net", device.Name(), "statistics"), files...); found {
				out <- counter(name, total, device.Name())
			}
		}
	}
}

// sum adds up files that each hold one number.
func (c Collector) sum(folder string, files ...string) (total float64, found bool) {
	for _, file := range files {
		number, found := sysfiles.Tree{FS: c.Sys}.Number(path.Join(folder, file))
		if !found {
			return 0, false
		}
		total += number
	}
	return total, true
}

// counter carries the time of the reading. On a full node that is well after the scrape began, which would bend a short mean.
func counter(name string, value float64, labels ...string) prometheus.Metric {
	return prometheus.NewMetricWithTimestamp(time.Now(), prometheus.MustNewConstMetric(descriptions[name], prometheus.CounterValue, value, labels...))
}
