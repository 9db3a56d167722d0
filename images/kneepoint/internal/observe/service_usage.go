package observe

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/observe/cpuexporter"
	"kneepoint/images/kneepoint/internal/record"
)

var errNoDisk = errors.New("cAdvisor has no counter for a pod that has yet to use a disk")

type podUsage struct {
	Pod
	figures
	throttled figure
}

func (r readings) pod(pod Pod) podUsage {
	series := r.series.Where("pod", pod.Name)
	if pod.LimitCores == nil {
		pod.LimitCores = limitsIn(series)
	}
	cgroups := func(name string, statistic Statistic) figure {
		return r.overCgroups(pod, series.Named(name), statistic)
	}
	disk := func(name string) figure {
		if len(series.Named(name)) == 0 && len(series.Named(cgroupCPU)) > 0 {
			return figure{err: errNoDisk}
		}
		return cgroups(name, Window.Rate)
	}
	// Every cgroup of a pod may report the network that they share.
	network := func(name string) figure {
		return figureOf(r.Sum(series.Named(name), By("interface"), Window.Rate))
	}
	frequent := r.frequentReadings(pod)
	throttled := r.throttled(frequent.Named(cpuexporter.CgroupPeriods), frequent.Named(cpuexporter.CgroupThrottled)).
		or(r.throttled(series.Named(cgroupPeriods), series.Named(cgroupThrottled)))
	return podUsage{Pod: pod, throttled: throttled, figures: figures{
		cpu:         r.overDevices(frequent, cpuexporter.CgroupCPU).or(cgroups(cgroupCPU, Window.Rate)),
		memory:      cgroups(cgroupMemory, Window.Highest),
		received:    network(podReceived),
		transmitted: network(podTransmitted),
		drops:       network(podReceiveDrops).plus(network(podTransmitDrops)),
		diskRead:    disk(cgroupRead),
		diskWritten: disk(cgroupWritten),
	}}
}

// limitsIn reads each container's CPU limit from cAdvisor, which has a quota only for a container with a limit.
func limitsIn(pod Series) (cores []float64) {
	for _, name := range lo.Without(pod.Named(cgroupPeriod).labelValues("container"), "", "POD") {
		latest := func(metric string) float64 {
			streams := pod.Named(metric).Where("container", name)
			if len(streams) == 0 {
				return 0
			}
			return float64(lo.LastOrEmpty(streams[len(streams)-1].Values).Value)
		}
		cores = append(cores, latest(cgroupQuota)/max(latest(cgroupPeriod), 1))
	}
	return cores
}

// frequentReadings are the CPU exporter's, which knows a pod only by the UID in its cgroups' paths.
func (r readings) frequentReadings(pod Pod) Series {
	if pod.UID == "" {
		return nil
	}
	return r.series.Where("node", pod.Node).Keep(func(labels model.Metric) bool {
		// The systemd driver writes a UID's dashes as underscores.
		return strings.Contains(strings.ReplaceAll(string(labels["id"]), "_", "-"), "pod"+pod.UID)
	})
}

// overCgroups reads the pod's own cgroup, which includes its containers and outlives their restarts. cAdvisor reads
// each cgroup at moments of its own, so in a short window the containers may have two readings where the pod has one.
func (r readings) overCgroups(pod Pod, series Series, statistic Statistic) figure {
	own := series.Keep(func(labels model.Metric) bool { return cpuexporter.PodCgroup.MatchString(string(labels["id"])) })
	whole := figureOf(r.Sum(own, By("device"), statistic))
	if whole.err == nil {
		return whole
	}
	containers := series.Keep(func(labels model.Metric) bool { return labels["container"] != "" && labels["container"] != "POD" })
	if len(pod.LimitCores) == 0 || len(containers.labelValues("container")) != len(pod.LimitCores) || len(containers.labelValues("id")) != len(pod.LimitCores) {
		return whole
	}
	return figureOf(r.Sum(containers, By("id", "device"), statistic))
}

// throttled is the worst share among the pod's cgroups, since a limit is set on both a container and its pod.
func (r readings) throttled(allPeriods, throttledPeriods Series) figure {
	worst := figure{err: ErrNoSamples}
	for _, id := range allPeriods.labelValues("id") {
		periods, periodsErr := r.Sum(allPeriods.Where("id", id), By(), Window.Rate)
		stopped, stoppedErr := r.Sum(throttledPeriods.Where("id", id), By(), Window.Rate)
		// The kernel may do all the throttling at either level, so one alone could show none.
		if err := cmp.Or(periodsErr, stoppedErr); err != nil {
			return figure{err: err}
		}
		worst.err = nil
		if periods > 0 {
			worst.number = max(worst.number, min(1, stopped/periods))
		}
	}
	return worst
}

func total(pods []podUsage, of kind) figure {
	var sum figure
	for _, pod := range pods {
		sum = sum.plus(pod.figures[of])
	}
	return sum
}

func highest(pods []podUsage, of func(podUsage) figure) figure {
	var top figure
	for _, pod := range pods {
		top = figure{max(top.number, of(pod).number), cmp.Or(top.err, of(pod).err)}
	}
	return top
}

func serviceOf(name string, pods []podUsage, absent *absences) record.ServiceUsage {
	var sums figures
	for of := range kinds {
		sums[of] = total(pods, of)
	}
	service := record.ServiceUsage{
		Name:            name,
		Pods:            len(pods),
		UsageFigures:    sums.recorded(name, absent),
		BusiestPodCores: highest(pods, func(pod podUsage) figure { return pod.figures[cpu] }).value(),
	}
	limits := pods[0].LimitCores
	if slices.ContainsFunc(limits, func(cores float64) bool { return cores > 0 }) {
		service.ThrottledShare = absent.check("throttling", name, highest(pods, func(pod podUsage) figure { return pod.throttled }))
	}
	if len(limits) > 0 && !slices.Contains(limits, 0) {
		service.PodLimitCores = new(lo.Sum(limits))
	}
	return service
}
