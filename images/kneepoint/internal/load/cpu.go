package load

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/record"
)

var systemRoot = os.DirFS("/")

// cpuMeter measures a generator's CPU use and throttling from when it is made.
type cpuMeter struct {
	began              time.Time
	quota              cpuQuota
	limited            bool
	periods, throttled float64
}

func newCPUMeter() cpuMeter {
	meter := cpuMeter{began: time.Now()}
	if meter.quota, meter.limited = findQuota(systemRoot); meter.limited {
		meter.periods, meter.throttled = meter.quota.periods(systemRoot)
	}
	return meter
}

// describe records that the generator used this much CPU, on at most this many threads.
func (m cpuMeter) describe(generator *record.Generator, used time.Duration, threads int) {
	limit := float64(min(threads, runtime.NumCPU()))
	if m.limited {
		limit = min(limit, m.quota.cores)
		// One period either way is a large share of a very short trial.
		if periods, throttled := m.quota.periods(systemRoot); periods-m.periods >= 5 {
			generator.ThrottledShare = rounded((throttled - m.throttled) / (periods - m.periods))
		}
	}
	generator.CPUCores, generator.CPULimit = rounded(used.Seconds()/time.Since(m.began).Seconds()), &limit
}

func rounded(value float64) *float64 { return new(math.Round(value*1000) / 1000) }

// cpuSoFar is the CPU time of a running process.
func cpuSoFar(root fs.FS, pid int) (time.Duration, bool) {
	stat := readText(root, fmt.Sprintf("proc/%d/stat", pid))
	// The fields follow the program's name, which may hold spaces and brackets.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < 13 {
		return 0, false
	}
	ticks := numbers(fields[11] + " " + fields[12])
	if ticks == nil {
		return 0, false
	}
	const tick = 10 * time.Millisecond // USER_HZ is 100, whatever the kernel's own rate.
	return time.Duration(ticks[0]+ticks[1]) * tick, true
}

// runnableTimes holds how long each thread has run or waited for a CPU. A
// thread that always does one or the other is the limit, however little CPU it gets.
type runnableTimes map[string]time.Duration

// sample has to be called while the process runs, as the kernel forgets a thread when it ends.
func (r runnableTimes) sample(root fs.FS, pid int) {
	files, _ := fs.Glob(root, fmt.Sprintf("proc/%d/task/*/schedstat", pid))
	for _, file := range files {
		if values := numbers(readText(root, file)); len(values) >= 2 {
			r[file] = time.Duration(values[0] + values[1])
		}
	}
}

func (r runnableTimes) total() (sum time.Duration) {
	for _, runnable := range r {
		sum += runnable
	}
	return sum
}
