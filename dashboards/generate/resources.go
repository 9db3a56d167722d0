package main

import "fmt"

const (
	resourcesUID = "kneepoint-resources"

	oneTrial = " The trial is the diagnosis's heavy one, or else the fastest that passed. A dash is a figure that wasn't measured."
	tenRates = " The mean of each rate's trials, for at most ten rates."
	liveRate = " A rate over 40 s or more, so it blurs short trials."

	containers = `container!="", node=~"$node"`

	// podName captures what is left of a pod's name without a StatefulSet's ordinal, or the hash and the random suffix
	// that other controllers add. Kubernetes spells those two without vowels, and joins them in a name that is too long.
	podName = `(.+?)(?:-[0-9]+|(?:-[bcdfghjklmnpqrstvwxz2456789]{5,15}){1,2})?`
)

var _ = register(oneRun(board{
	uid: resourcesUID, title: "Resources", description: "What one run's nodes and services used.",
	variables: []variable{nodePicker()},
	rows: []row{
		{"Nodes", []panel{
			againstRate(about{"Node CPU against rate", "The share of CPU time that wasn't idle, on the ten busiest nodes." + tenRates, "percentunit", 12},
				namedBy(saved(`max by (rate, node) (#rate_node_cpu_ratio{node=~"$node"})`), "node")).AxisSoftMin(0).AxisSoftMax(1),
			againstRate(about{"Generator CPU against rate", "Cores used by all load pods: the highest among each rate's trials.", "none", 12},
				named("cores", saved("max by (rate) (#trial_generator_cores)"))).AxisSoftMin(0),
			listing(about{title: "Nodes in one trial", description: "Whole nodes, whatever ran on them." + oneTrial, width: 24},
				saved(`max by (node, trial, rate) (#node_info{node=~"$node"})`),
				labelColumn("Node", "node"), labelColumn("Trial", "trial"), labelColumn("Offered (requests/s)", "rate"),
				ofNode("CPU", "percentunit", "cpu_ratio"), ofNode("Cores", "none", "cpu_cores"), ofNode("Peak memory", "bytes", "memory_bytes"),
				ofNode("Received", "Bps", "receive_bytes_per_second"), ofNode("Sent", "Bps", "transmit_bytes_per_second"), ofNode("Drops", "pps", "drops_per_second"),
				ofNode("Disk reads", "Bps", "disk_read_bytes_per_second"), ofNode("Disk writes", "Bps", "disk_write_bytes_per_second"),
			).Height(6),
		}},
		{"Services", []panel{
			againstRate(about{"Service CPU against rate", "Cores used by each of the ten busiest services." + tenRates, "none", 12},
				namedBy(saved("max by (rate, service) (#rate_service_cpu_cores)"), "service")).AxisSoftMin(0),
			againstRate(about{"Throttling against rate", "The worst pod's share of periods in which it reached its CPU limit. Only services with a limit have one." + tenRates, "percentunit", 12},
				namedBy(saved("max by (rate, service) (#rate_service_throttled_ratio)"), "service")).AxisSoftMin(0).AxisSoftMax(1),
			listing(about{title: "Services in one trial", description: "Sums over the pods of the 40 busiest services." + oneTrial, width: 24},
				saved("max by (service, trial, rate) (#service_info)"),
				labelColumn("Service", "service"), labelColumn("Trial", "trial"), labelColumn("Offered (requests/s)", "rate"),
				ofService("Cores", "none", "cpu_cores"), ofService("Pod's limit (cores)", "none", "pod_limit_cores"), ofService("Throttled", "percentunit", "throttled_ratio"),
				ofService("CPU a request", "s", "cpu_seconds_per_request"), ofService("Peak memory", "bytes", "memory_bytes"),
				ofService("Received", "Bps", "receive_bytes_per_second"), ofService("Sent", "Bps", "transmit_bytes_per_second"), ofService("Drops", "pps", "drops_per_second"),
			).Height(12).SortBy(descending("Cores")),
			listing(about{title: "Where latency was added", description: "Each service's own time on the mean critical path of sampled traces, under light and heavy load.", width: 24},
				saved("max by (request, service) (#path_heavy_seconds)"),
				labelColumn("Request", "request"), labelColumn("Service", "service"),
				valueColumn("Light", "s", saved("max by (request, service) (#path_light_seconds)")),
				valueColumn("Heavy", "s", saved("max by (request, service) (#path_heavy_seconds)")),
				valueColumn("Added", "s", saved("max by (request, service) (#path_heavy_seconds - #path_light_seconds)")),
			).SortBy(descending("Added")),
		}},
		{"Over time, within Prometheus's retention", []panel{
			overTime(about{"Node CPU", "Cores in use on each measured node, by any process." + liveRate, "none", 12},
				line{`max by (node) (rate(kneepoint_container_cpu_usage_seconds_total{id="/", node=~"$node"}[$__rate_interval]))`, "{{node}}"}),
			overTime(about{"Node memory", "The working set of each measured node.", "bytes", 12},
				line{`max by (node) (kneepoint_container_memory_working_set_bytes{id="/", node=~"$node"})`, "{{node}}"}),
			overTime(about{"Service CPU", "Cores used by each service's pods." + liveRate, "none", 12},
				byService("sum", podRate("cpu_usage_seconds", containers))),
			overTime(about{"Service throttling", "The worst container's share of periods in which it reached its CPU limit." + liveRate, "percentunit", 12},
				byService("max", fmt.Sprintf("%s / (%s > 0)", podRate("cpu_cfs_throttled_periods", containers), podRate("cpu_cfs_periods", containers)))),
			overTime(about{"Service memory", "The working set of each service's pods.", "bytes", 12},
				byService("sum", `kneepoint_container_memory_working_set_bytes{namespace="$namespace", `+containers+`}`)),
			overTime(about{"Pod network", "Bytes received and sent by the run's pods on each node, between each other too." + liveRate, "Bps", 12},
				line{podTraffic("receive"), "{{node}} received"},
				line{podTraffic("transmit"), "{{node}} sent"}),
		}},
	},
}))

// byService draws a line for each Deployment or StatefulSet. A line a pod would make hundreds, as each reset renames them.
func byService(aggregation, expr string) line {
	return line{fmt.Sprintf(`%s by (service) (label_replace(%s, "service", "$1", "pod", %q))`, aggregation, expr, podName), "{{service}}"}
}

// podRate reads the add-on's scrape of cAdvisor, whose series have names of their own and so can't be counted twice.
func podRate(counter, matchers string) string {
	return fmt.Sprintf(`rate(kneepoint_container_%s_total{namespace="$namespace", %s}[$__rate_interval])`, counter, matchers)
}

// podTraffic counts each interface once, though every cgroup of a pod may repeat it.
func podTraffic(direction string) string {
	return "sum by (node) (max by (node, pod, interface) (" + podRate("network_"+direction+"_bytes", `interface!="lo", node=~"$node"`) + "))"
}

func ofNode(title, unit, name string) column {
	return valueColumn(title, unit, saved(`max by (node) (#node_`+name+`{node=~"$node"})`))
}

func ofService(title, unit, name string) column {
	return valueColumn(title, unit, saved("max by (service) (#service_"+name+")"))
}
