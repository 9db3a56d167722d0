package cpuexporter

import (
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// On cgroup v2 this is the one hierarchy. On v1 it holds cpu and cpuacct, which are usually links to one hierarchy.
const cgroupMount = "fs/cgroup"

// PodCgroup matches the id of a pod's own cgroup, under the cgroupfs and systemd drivers.
var PodCgroup = regexp.MustCompile(`pod[0-9a-f_-]+(\.slice)?$`)

func (c Collector) collectCgroups(out chan<- prometheus.Metric) {
	hierarchy := cgroupMount
	if _, err := fs.Stat(c.Sys, path.Join(cgroupMount, "cgroup.controllers")); err != nil {
		hierarchy = path.Join(cgroupMount, "cpu")
	}
	var visit func(id string, isContainer bool)
	visit = func(id string, isContainer bool) {
		stat := c.cpuStat(path.Join(hierarchy, id))
		if stat["nr_periods"] > 0 {
			out <- counter(CgroupPeriods, stat["nr_periods"], id)
			out <- counter(CgroupThrottled, stat["nr_throttled"], id)
		}
		// A pod's CPU time includes its containers'.
		if isContainer {
			return
		}
		if microseconds, isV2 := stat["usage_usec"]; isV2 {
			out <- counter(CgroupCPU, microseconds/1e6, id)
		} else if nanoseconds, found := c.sum(path.Join(cgroupMount, "cpuacct", id), "cpuacct.usage"); found {
			out <- counter(CgroupCPU, nanoseconds/1e9, id)
		}
		isPod := PodCgroup.MatchString(id)
		children, _ := fs.ReadDir(c.Sys, path.Join(hierarchy, id))
		for _, child := range children {
			// Pods are under kubepods or kubepods.slice, which kind puts under kubelet or kubelet.slice.
			if below := path.Join(id, child.Name()); child.IsDir() && strings.HasPrefix(below, "/kube") {
				visit(below, isPod)
			}
		}
	}
	visit("/", false)
}

func (c Collector) cpuStat(folder string) map[string]float64 {
	text, _ := fs.ReadFile(c.Sys, path.Join(folder, "cpu.stat"))
	stat := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			stat[name] = number
		}
	}
	return stat
}
