package hardware

import (
	"strings"

	"kneepoint/images/kneepoint/internal/record"
)

// countTopology counts the whole node's online CPUs, whichever of them the pod may use. A socket, a core and a cache
// are each known by the CPUs that share it, as their ids repeat between sockets and are missing on some arm64 machines.
func (t tree) countTopology(facts *record.Hardware) {
	var sockets, caches []string
	threadsByCore := map[string]int{}
	for _, cpu := range t.glob(cpuFolder + "cpu[0-9]*") {
		if t.Text(cpu+"/online") == "0" {
			continue
		}
		facts.Threads++
		sockets = append(sockets, t.Text(cpu+"/topology/core_siblings_list"))
		if core := t.Text(cpu + "/topology/thread_siblings_list"); core != "" {
			threadsByCore[core]++
			facts.ThreadsPerCore = max(facts.ThreadsPerCore, threadsByCore[core])
		}
		for _, level := range t.glob(cpu + "/cache/index*/level") {
			if t.Text(level) == "3" {
				caches = append(caches, t.Text(strings.TrimSuffix(level, "level")+"shared_cpu_list"))
			}
		}
	}
	facts.Sockets, facts.Cores, facts.L3Domains = len(distinct(sockets)), len(threadsByCore), len(distinct(caches))
	// Nodes of memory alone have an empty list, and are not counted.
	facts.NUMANodes = len(t.distinct("sys/devices/system/node/node[0-9]*/cpulist"))
}
