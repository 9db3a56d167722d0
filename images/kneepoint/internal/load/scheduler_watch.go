package load

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/procfs"
)

// schedulerWatch stands in for the record of sending times that wrk2 lacks. It
// shares wrk2's cgroup and node, so a pause that stops one stops the other.
type schedulerWatch struct {
	stopping, stopped chan struct{}

	mu   sync.Mutex
	pids []int
	// overdue adds up the part of each pause that was beyond the limit.
	overdue, longest time.Duration
	// runnable holds, by thread id, how long each thread has run or waited for a CPU. A thread
	// that always does one or the other is the limit, however little CPU it gets.
	runnable map[int]time.Duration
	// sampled is the time that runnable covers.
	sampled time.Duration
}

func watchScheduler(limit time.Duration) *schedulerWatch {
	w := &schedulerWatch{stopping: make(chan struct{}), stopped: make(chan struct{}), runnable: map[int]time.Duration{}}
	go func() {
		defer close(w.stopped)
		const nap = 10 * time.Millisecond
		for began := time.Now(); ; {
			slept := time.Now()
			select {
			case <-w.stopping:
				return
			case <-time.After(nap):
			}
			pause := time.Since(slept) - nap
			w.mu.Lock()
			w.overdue, w.longest = w.overdue+max(0, pause-limit), max(w.longest, pause)
			if time.Since(began) > w.sampled+time.Second {
				w.sampled = time.Since(began)
				w.sample()
			}
			w.mu.Unlock()
		}
	}()
	return w
}

func (w *schedulerWatch) follow(pid int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pids = append(w.pids, pid)
}

// sample has to be called while wrk2 runs, as the kernel forgets a thread when it ends.
func (w *schedulerWatch) sample() {
	for _, pid := range w.pids {
		threads, _ := procfs.AllThreads(pid)
		for _, thread := range threads {
			if stat, err := thread.Schedstat(); err == nil {
				w.runnable[thread.PID] = time.Duration(stat.RunningNanoseconds + stat.WaitingNanoseconds)
			}
		}
	}
}

func (w *schedulerWatch) stop() {
	close(w.stopping)
	<-w.stopped
}

func (w *schedulerWatch) pauses() (overdue, longest time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.overdue, w.longest
}

func (w *schedulerWatch) followed() []int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.pids)
}

// runnableShare is nil on a kernel that keeps no such times.
func (w *schedulerWatch) runnableShare(threads int) *float64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	var total time.Duration
	for _, runnable := range w.runnable {
		total += runnable
	}
	if total == 0 {
		return nil
	}
	return rounded(total.Seconds() / w.sampled.Seconds() / float64(threads))
}
