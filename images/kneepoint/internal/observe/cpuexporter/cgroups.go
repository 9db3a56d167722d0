package cpuexporter

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"kneepoint/images/kneepoint/internal/plumbing/sysfiles"
)

// On cgroup v2 this is the one hierarchy. On v1 it holds cpu and cpuacct, which are usually links to one hierarchy.
const cgroupMount = "fs/cgroup"

// PodCgroup matches the id of a pod's own cgroup, under the cgroupfs and systemd drivers.
var PodCgroup = regexp.MustCompile(`pod[0-9a-f_-]+(\.slice)?$`)

func (c Collector) collectCgroups(out chan<- prometheus.Metric) {
	sys, hierarchy := sysfiles.Tree{FS: c.Sys}, cgroupMount
	if _, err := fs.Stat(c.Sys, path.Join(cgroupMount, "cgroup.controllers")); err != nil {
		hierarchy = path.Join(cgroupMount, "cpu")
	}
	var visit func(id string, isContainer bool)
	visit = func(id string, isContainer bool) {
		stat := sys.Counters(path.Join(hierarchy, id, "cpu.stat"))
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
		} else if nanoseconds, found := sys.Number(path.Join(cgroupMount, "cpuacct", id, "cpuacct.usage")); found {
			out <- counter(CgroupCPU, nanoseconds/1e9, id)
		}
		isPod := PodCgroup.MatchString(id)
		children, _ := fs.ReadDir(c.Sys, path.Join(hierarchy, id))
		for _, child := range children {
			// Pods are under kubepods or kubepods.slice, which kind puts under kubelet or kubelet.slice.
			// Pods under a kubelet's cgroupRoot of another name aren't found, and get cAdvisor's figures.
			if below := path.Join(id, child.Name()); child.IsDir() && strings.HasPrefix(below, "/kube") {
				visit(below, isPod)
			}
		}
	}
	visit("/", false)
}
