package publish

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat"

	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/record"
)

// The Pushgateway keeps every run and is scraped every few seconds, so trials times services would be too many series.
// result.json has them all.
const (
	mostRates    = 10
	mostCurves   = 10
	mostRows     = 40
	mostRequests = 5
)

// addUsage adds a few curves against rate, and every figure of one trial.
func (g gauges) addUsage(run record.Result) {
	trials := slices.DeleteFunc(validTrials(run), func(t record.Trial) bool { return t.Usage == nil })
	nodeCPU, serviceCPU, throttling := curves{}, curves{}, curves{}
	for _, t := range trials {
		g.setIfKnown("kneepoint_trial_generator_cores", "CPU of all load pods.", trialLabels(t), t.Usage.GeneratorCores, 1)
		for _, node := range t.Usage.Nodes {
			nodeCPU.add(node.Name, t.Rate, node.CPUShare)
		}
		for _, service := range t.Usage.Services {
			serviceCPU.add(service.Name, t.Rate, service.CPUCores)
			throttling.add(service.Name, t.Rate, service.ThrottledShare)
		}
	}
	shown, found := shownTrial(trials, run.Diagnosis)
	g.addCurves("kneepoint_rate_node_cpu_ratio", "Share of a node's CPU time that wasn't idle, by rate.", "node", nodeCPU, shown.Rate)
	g.addCurves("kneepoint_rate_service_cpu_cores", "A service's CPU, by rate.", "service", serviceCPU, shown.Rate)
	g.addCurves("kneepoint_rate_service_throttled_ratio", "Share of periods in which a service's worst pod was throttled, by rate.", "service", throttling, shown.Rate)
	if !found {
		return
	}

	for _, node := range largest(shown.Usage.Nodes, mostRows, func(n record.NodeUsage) float64 { return lo.FromPtr(n.CPUCores) }) {
		set := g.addRow("node", node.Name, shown, node.UsageFigures)
		set("cpu_ratio", "Share of CPU time that wasn't idle.", node.CPUShare, 1)
	}
	for _, service := range largest(shown.Usage.Services, mostRows, func(s record.ServiceUsage) float64 { return lo.FromPtr(s.CPUCores) }) {
		set := g.addRow("service", service.Name, shown, service.UsageFigures)
		set("cpu_seconds_per_request", "CPU time for each reply.", service.CPUMSPerRequest, 1000)
		set("pod_limit_cores", "Each pod's CPU limit.", service.PodLimitCores, 1)
		set("throttled_ratio", "The worst pod's share of periods that reached its limit.", service.ThrottledShare, 1)
	}
}

// shownTrial is the diagnosis's heavy trial, or else the fastest that passed, or else the slowest.
func shownTrial(trials []record.Trial, d *record.Diagnosis) (shown record.Trial, found bool) {
	for _, t := range slices.SortedStableFunc(slices.Values(trials), func(a, b record.Trial) int { return a.Rate - b.Rate }) {
		switch {
		case !slices.ContainsFunc(t.Usage.Services, func(s record.ServiceUsage) bool { return s.CPUCores != nil }):
		case d != nil && t.Number == d.HeavyTrial:
			return t, true
		case !found || t.Verdict == record.Pass:
			shown, found = t, true
		}
	}
	return shown, found
}

// addRow adds the figures that nodes and services share, and returns the function that adds others.
func (g gauges) addRow(kind, name string, t record.Trial, f record.UsageFigures) func(name, help string, value *float64, divisor float64) {
	labels := prometheus.Labels{kind: name, "trial": strconv.Itoa(t.Number), "rate": strconv.Itoa(t.Rate)}
	set := func(name, help string, value *float64, divisor float64) {
		g.setIfKnown("kneepoint_"+kind+"_"+name, help, labels, value, divisor)
	}
	set("info", "The trial whose figures are given.", new(1.0), 1)
	set("cpu_cores", "Mean CPU.", f.CPUCores, 1)
	set("memory_bytes", "Peak memory.", f.MemoryBytes, 1)
	set("receive_bytes_per_second", "Network bytes received.", f.ReceiveBytesPerS, 1)
	set("transmit_bytes_per_second", "Network bytes sent.", f.TransmitBytesPerS, 1)
	set("drops_per_second", "Packets dropped.", f.DropsPerS, 1)
	set("disk_read_bytes_per_second", "Bytes read from disks.", f.DiskReadBytesPerS, 1)
	set("disk_write_bytes_per_second", "Bytes written to disks.", f.DiskWriteBytesPerS, 1)
	return set
}

// curves holds the trials' values by node or service, and then by rate.
type curves map[string]map[int][]float64

func (c curves) add(name string, rate int, value *float64) {
	if value == nil {
		return
	}
	if c[name] == nil {
		c[name] = map[int][]float64{}
	}
	c[name][rate] = append(c[name][rate], *value)
}

// addCurves adds the mean at each of a few rates, wantedRate among them, for the curves that peak highest.
func (g gauges) addCurves(series, help, label string, all curves, wantedRate int) {
	peaks, rates := map[string]float64{}, map[int]bool{}
	for name, curve := range all {
		for rate, values := range curve {
			peaks[name], rates[rate] = max(peaks[name], stat.Mean(values, nil)), true
		}
	}
	chosen := append(spread(slices.Sorted(maps.Keys(rates)), mostRates-1), wantedRate)
	for _, name := range largest(slices.Sorted(maps.Keys(all)), mostCurves, func(name string) float64 { return peaks[name] }) {
		for _, rate := range chosen {
			if values := all[name][rate]; len(values) > 0 {
				g.set(series, help, prometheus.Labels{label: name, "rate": strconv.Itoa(rate)}, stat.Mean(values, nil))
			}
		}
	}
}

// addPaths adds the services that gained most time on each request type's critical path.
func (g gauges) addPaths(run record.Result) {
	compared, found := diagnosis.CompareLoads(run)
	if !found {
		return
	}
	for _, request := range compared.Requests[:min(mostRequests, len(compared.Requests))] {
		for _, growth := range request.Services[:min(mostCurves, len(request.Services))] {
			labels := prometheus.Labels{"request": request.Name, "service": growth.Service}
			g.set("kneepoint_path_light_seconds", "A service's own time on the critical path, under light load.", labels, growth.LightMS/1000)
			g.set("kneepoint_path_heavy_seconds", "A service's own time on the critical path, under heavy load.", labels, growth.HeavyMS/1000)
		}
	}
}

// spread picks at most limit items, evenly, the first and last among them.
func spread(items []int, limit int) []int {
	if len(items) <= limit {
		return items
	}
	return lo.Times(limit, func(i int) int { return items[i*(len(items)-1)/(limit-1)] })
}

func largest[T any](items []T, limit int, size func(T) float64) []T {
	sorted := slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(size(b), size(a)) })
	return sorted[:min(limit, len(sorted))]
}
