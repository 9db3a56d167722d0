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
		share = r.fromCgroups(machine, &used)
	} else {
		share = r.fromExporter(machine, exported, &used)
	}
	subject := "node " + machine.Name
	share.number = min(1, max(0, share.number))
	return record.NodeUsage{Name: machine.Name, UsageFigures: used.recorded(subject, absent), CPUShare: absent.check("CPU share", subject, share)}
}

// fromExporter fills in a real node's CPU and memory, and returns its CPU share.
func (r readings) fromExporter(machine Machine, exported Series, used *figures) figure {
	installed, installedErr := r.Sum(exported.Named(nodeMemory), By(), Window.Highest)
	available, availableErr := r.Sum(exported.Named(nodeMemoryAvailable), By(), Window.Lowest)
	used[memory] = figure{installed - available, cmp.Or(installedErr, availableErr)}
	share := r.busyShare(machine)
	used[cpu] = figure{share.number * machine.CPUs, share.err}
	return share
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

// fromCgroups fills in the CPU and memory of a node that is a cgroup, and returns its share of the CPUs that it may use.
func (r readings) fromCgroups(machine Machine, used *figures) figure {
	own := r.series.Where("node", machine.Name)
	root := own.Where("id", wholeNode)
	cores := func(cgroup Series) figure {
		return r.overDevices(cgroup, cpuexporter.CgroupCPU).or(r.overDevices(cgroup, cgroupCPU))
	}
	used[cpu] = cores(root)
	used[memory] = figureOf(r.Sum(root.Named(cgroupMemory), By(), Window.Highest))
	if machine.PodCPUCap > 0 {
		pods := cores(own.Where("id", allPods))
		return figure{pods.number / machine.PodCPUCap, pods.err}
	}
	return figure{used[cpu].number / machine.CPUs, used[cpu].err}
}

func (r readings) overDevices(series Series, name string) figure {
	return figureOf(r.Sum(series.Named(name), By("device"), Window.Rate))
}
