package observe

import (
	"cmp"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/observe/cpuexporter"
	"kneepoint/images/kneepoint/internal/record"
)

func (r readings) node(machine Machine, absent *absences) record.NodeUsage {
	exported := r.exportedBy(machine)
	used := figures{
		received:    r.overDevices(exported, cpuexporter.CardReceived).or(r.overDevices(exported, nodeReceived)),
		transmitted: r.overDevices(exported, cpuexporter.CardTransmitted).or(r.overDevices(exported, nodeTransmitted)),
		drops:       r.overDevices(exported, cpuexporter.CardDrops).or(r.overDevices(exported, nodeReceiveDrops).plus(r.overDevices(exported, nodeTransmitDrops))),
		diskRead:    r.overDevices(exported, nodeRead),
		diskWritten: r.overDevices(exported, nodeWritten),
	}
	var share figure
	if machine.IsCgroup {
		used[cpu], used[memory], share = r.fromCgroups(machine)
	} else {
		installed, installedErr := r.Sum(exported.Named(nodeMemory), By(), Window.Highest)
		available, availableErr := r.Sum(exported.Named(nodeMemoryAvailable), By(), Window.Lowest)
		used[memory] = figure{installed - available, cmp.Or(installedErr, availableErr)}
		share = r.busyShare(machine)
		used[cpu] = figure{share.number * machine.CPUs, share.err}
	}
	subject := "node " + machine.Name
	share.number = min(1, max(0, share.number))
	return record.NodeUsage{Name: machine.Name, UsageFigures: used.recorded(subject, absent), CPUShare: absent.check("CPU share", subject, share)}
}

func (r readings) exportedBy(machine Machine) Series {
	return r.series.Keep(func(labels model.Metric) bool { return machine.Is(labels["instance"]) })
}

// busyShare is that of the computer on which the node's exporter runs.
func (r readings) busyShare(machine Machine) figure {
	exported := r.exportedBy(machine)
	busy := r.overDevices(exported, cpuexporter.HostBusy)
	if all := busy.plus(r.overDevices(exported, cpuexporter.HostIdle)); all.err == nil && all.number > 0 {
		return figure{number: busy.number / all.number}
	}
	// The same scrapes of node-exporter gave its CPU counters, so this tells whether those cover the window.
	_, coverageErr := r.Sum(exported.Named(nodeMemory), By(), Window.Mean)
	for _, sample := range r.busy {
		if machine.Is(sample.Metric["instance"]) {
			return figure{min(1, max(0, float64(sample.Value))), coverageErr}
		}
	}
	return figure{err: cmp.Or(coverageErr, ErrNoSamples)}
}

// fromCgroups returns the CPU and memory of a node that is a cgroup, and its share of the CPUs that it may use.
func (r readings) fromCgroups(machine Machine) (cores, bytes, share figure) {
	own := r.series.Where("node", machine.Name)
	coresOf := func(id string) figure {
		cgroup := own.Where("id", id)
		return r.overDevices(cgroup, cpuexporter.CgroupCPU).or(r.overDevices(cgroup, cgroupCPU))
	}
	cores = coresOf(wholeNode)
	bytes = figureOf(r.Sum(own.Where("id", wholeNode).Named(cgroupMemory), By(), Window.Highest))
	if machine.PodCPUCap > 0 {
		pods := coresOf(allPods)
		return cores, bytes, figure{pods.number / machine.PodCPUCap, pods.err}
	}
	return cores, bytes, figure{cores.number / machine.CPUs, cores.err}
}

func (r readings) overDevices(series Series, name string) figure {
	return figureOf(r.Sum(series.Named(name), By("device"), Window.Rate))
}
