package load

import (
	"math"
	"runtime"
	"time"

	"github.com/prometheus/procfs"

	"kneepoint/images/kneepoint/internal/record"
)

// cpuMeter measures a generator's CPU use and throttling from when it is made.
type cpuMeter struct {
	began              time.Time
	quota              cpuQuota
	limited            bool
	periods, throttled float64
}

func newCPUMeter() cpuMeter {
	meter := cpuMeter{began: time.Now()}
	var cgroups []procfs.Cgroup
	if self, err := procfs.Self(); err == nil {
		cgroups, _ = self.Cgroups()
	}
	if meter.quota, meter.limited = findQuota(cgroupMount, cgroups); meter.limited {
		meter.periods, meter.throttled = meter.quota.periods(cgroupMount)
	}
	return meter
}

// describe records that the generator used this much CPU, on at most this many threads.
func (m cpuMeter) describe(generator *record.Generator, used time.Duration, threads int) {
	limit := float64(min(threads, runtime.NumCPU()))
	if m.limited {
		limit = min(limit, m.quota.cores)
		// One period either way is a large share of a very short trial.
		if periods, throttled := m.quota.periods(cgroupMount); periods-m.periods >= 5 {
			generator.ThrottledShare = rounded((throttled - m.throttled) / (periods - m.periods))
		}
	}
	generator.CPUCores, generator.CPULimit = rounded(used.Seconds()/time.Since(m.began).Seconds()), &limit
}

func rounded(value float64) *float64 { return new(math.Round(value*1000) / 1000) }

// cpuSoFar is the CPU time of a running process.
func cpuSoFar(pid int) (time.Duration, bool) {
	running, err := procfs.NewProc(pid)
	if err != nil {
		return 0, false
	}
	stat, err := running.Stat()
	return seconds(stat.CPUTime()), err == nil
}
