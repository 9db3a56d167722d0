package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// A pod is exhausted at fullUse of its limit with some throttling, or with heavy throttling at a lower mean,
	// as its work comes in bursts.
	fullUse, throttledWhenFull = 0.85, 0.25
	heavyThrottling, burstyUse = 0.5, 0.5
	// strainedThrottling can break an SLA before the mean reaches the limit.
	strainedThrottling = 0.2
	// fullCore stands alone, where no throttling can confirm it.
	fullCore = 0.9
)

// ceiling is the most CPU that one pod of a workload can use: its limit, or the one core of a single-threaded program.
type ceiling struct {
	workload string
	cores    float64
	// oneThread names the program, if the ceiling is its one core.
	oneThread string
	// hasSidecar is set if the limit is that of several containers together.
	hasSidecar bool
	// use is the busiest pod's share of cores. Both are 0 if only some of the pod's containers have a limit.
	use       float64
	throttled *float64
}

// ceilings lists those of a trial's workloads, the fullest first.
func ceilings(app spec.Application, t record.Trial) []ceiling {
	var found []ceiling
	for _, s := range lo.FromPtr(t.Usage).Services {
		c := ceiling{workload: s.Name, cores: lo.FromPtr(s.PodLimitCores), throttled: s.ThrottledShare, hasSidecar: slices.Contains(lo.Values(app.Sidecars), s.Name)}
		if app.SingleThreaded.Workloads.Matches(s.Name) && (c.cores <= 0 || c.cores > 1) {
			c.cores, c.oneThread, c.throttled = 1, app.SingleThreaded.Program, nil
		}
		if used, measured := busiestPod(s); measured && c.cores > 0 {
			c.use = used / c.cores
			found = append(found, c)
		} else if c.throttled != nil {
			found = append(found, ceiling{workload: s.Name, throttled: c.throttled})
		}
	}
	slices.SortStableFunc(found, func(a, b ceiling) int { return cmp.Compare(b.use, a.use) })
	return found
}

func busiestPod(s record.ServiceUsage) (cores float64, measured bool) {
	switch {
	case s.BusiestPodCores != nil:
		return *s.BusiestPodCores, true
	case s.CPUCores != nil:
		return *s.CPUCores / float64(max(s.Pods, 1)), true
	}
	return 0, false
}

// hasServiceCPU is false if a workload with a limit is among those that a short trial has no figure for.
func hasServiceCPU(t record.Trial) bool {
	some := false
	for _, s := range lo.FromPtr(t.Usage).Services {
		_, measured := busiestPod(s)
		if !measured && s.PodLimitCores != nil {
			return false
		}
		some = some || measured
	}
	return some
}

func (c ceiling) throttledAtLeast(share float64) bool {
	return c.throttled != nil && *c.throttled >= share
}

func (c ceiling) exhausted() bool {
	if c.throttled == nil {
		return c.use >= fullCore
	}
	// One of a pod's containers can be exhausted at any share of their joint limit.
	bursty := c.use >= burstyUse || c.cores == 0 || c.hasSidecar
	return (c.use >= fullUse && *c.throttled >= throttledWhenFull) || (bursty && *c.throttled >= heavyThrottling)
}

// full is exhausted beyond doubt.
func (c ceiling) full() bool {
	return c.exhausted() && (c.use >= fullUse || c.throttledAtLeast(fullUse))
}

func (c ceiling) cause() string {
	if c.oneThread != "" {
		return record.CauseService
	}
	return record.CauseCPULimit
}

func (c ceiling) phrase() string {
	switch {
	case c.oneThread != "":
		return percent(c.use) + " of the one core that " + c.oneThread + " runs commands on"
	case c.cores == 0:
		return fmt.Sprintf("throttled by a CPU limit in %s of periods", percent(*c.throttled))
	case c.throttled == nil:
		return percent(c.use) + " of its CPU limit"
	}
	return fmt.Sprintf("%s of its CPU limit, throttled in %s of periods", percent(c.use), percent(*c.throttled))
}

func (c ceiling) evidence(t record.Trial) string {
	if c.cores == 0 {
		return fmt.Sprintf("In trial %d, %s was %s.", t.Number, c.workload, c.phrase())
	}
	return fmt.Sprintf("The busiest pod of %s used %.3g cores in trial %d: %s.", c.workload, c.use*c.cores, t.Number, c.phrase())
}
