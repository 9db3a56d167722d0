package observe

import (
	"context"
	"maps"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// Target is what a run measures.
type Target struct {
	Namespace string
	Machines  []Machine
	Pods      []Pod
}

// Machine is a measured node.
type Machine struct {
	Host
	CPUs float64
	// IsCgroup means that the node is one cgroup of a shared computer. node-exporter then describes the whole computer.
	IsCgroup bool
	// PodCPUCap is the CPUs that such a node's pods may use together, or 0.
	PodCPUCap float64
}

func isCgroup(m Machine) bool { return m.IsCgroup }

// Pod is a measured pod.
type Pod struct {
	Name, UID, Service, Node string
	// LimitCores has each container's CPU limit, or 0 for one that has none. If it is nil, the limits are read from cAdvisor.
	LimitCores []float64
}

// Hosts returns the measured nodes as exporters know them.
func (t Target) Hosts() []Host {
	return lo.Map(t.Machines, func(machine Machine, _ int) Host { return machine.Host })
}

// MeasureUsage returns what the target used in a window, during which it gave repliesPerS, or 0 if that is unknown.
func MeasureUsage(ctx context.Context, prometheus Prometheus, target Target, w Window, repliesPerS float64) (record.Usage, error) {
	got, err := readUsage(ctx, prometheus, target, w)
	if err != nil {
		return record.Usage{}, err
	}
	var measured record.Usage
	var absent absences
	all := lo.Map(target.Pods, func(pod Pod, _ int) podUsage { return got.pod(pod) })
	byService := lo.GroupBy(all, func(pod podUsage) string { return pod.Service })
	byNode := lo.GroupBy(all, func(pod podUsage) string { return pod.Node })
	for _, machine := range target.Machines {
		node := got.node(machine, &absent)
		node.AppCores = total(byNode[machine.Name], cpu).value()
		measured.Nodes = append(measured.Nodes, node)
	}
	if i := slices.IndexFunc(target.Machines, isCgroup); i >= 0 {
		measured.HostCPUShare = got.busyShare(target.Machines[i]).value()
	}
	for _, name := range slices.Sorted(maps.Keys(byService)) {
		service := serviceOf(name, byService[name], &absent)
		service.CPUMSPerRequest = msPerRequest(service.CPUCores, repliesPerS)
		measured.Services = append(measured.Services, service)
	}
	if len(all) > 0 {
		measured.CPUMSPerRequest = msPerRequest(total(all, cpu).value(), repliesPerS)
	}
	measured.NotMeasured = absent.sentences()
	return measured, nil
}

func msPerRequest(cores *float64, repliesPerS float64) *float64 {
	if cores == nil || repliesPerS <= 0 {
		return nil
	}
	return new(*cores * 1000 / repliesPerS)
}
