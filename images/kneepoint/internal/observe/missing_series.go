package observe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/observe/cpuexporter"
)

// exporter is series that every node has before any of the run's pods exists.
type exporter struct {
	series []string
	// node is the label that says whose series it is.
	node        model.LabelName
	consequence string
}

var exporters = []exporter{
	{
		series: []string{cgroupCPU, cgroupMemory, podReceived, podTransmitted}, node: "node",
		consequence: "so the services' figures will lack them: `make install` adds the monitor that scrapes cAdvisor for these",
	},
	{
		series: []string{nodeCPU, nodeMemory, nodeMemoryAvailable, nodeReceived, nodeTransmitted, nodeRead, nodeWritten}, node: "instance",
		consequence: "so the nodes' figures will lack them: node-exporter's label instance must be the node's name or address",
	},
	{
		series: []string{cpuexporter.HostBusy, cpuexporter.CgroupCPU}, node: "node",
		consequence: "so trials under a minute will lack CPU figures and a diagnosis: the add-on's DaemonSet cpu-exporter must be able " +
			"to pull Kneepoint's image and to mount a host path",
	},
}

// MissingSeries names, in sentences, the series that Prometheus lacks for the hosts at a moment.
func MissingSeries(ctx context.Context, prometheus Prometheus, hosts []Host, at time.Time) ([]string, error) {
	var sentences []string
	for _, e := range exporters {
		query := fmt.Sprintf(`group by (__name__, %[1]s) ({__name__=~%[2]q, %[1]s=~%[3]s})`, e.node, strings.Join(e.series, "|"), AnyOf(hosts))
		held, err := prometheus.At(ctx, query, at)
		if err != nil {
			return nil, err
		}
		for _, alike := range lo.PartitionBy(hosts, func(host Host) string { return e.lack(host, held) }) {
			if lack := e.lack(alike[0], held); lack != "" {
				sentences = append(sentences, fmt.Sprintf("Prometheus has no %s for %s, %s.", lack, someOf(NamesOf(alike)), e.consequence))
			}
		}
	}
	return sentences, nil
}

func (e exporter) lack(host Host, held model.Vector) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(e.series), func(name string) bool {
		return slices.ContainsFunc(held, func(sample *model.Sample) bool {
			return string(sample.Metric[model.MetricNameLabel]) == name && host.Is(sample.Metric[e.node])
		})
	}), ", ")
}
