package wrk2

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"
)

const (
	// TickS is the step in which a run's threads report.
	TickS = 0.5
	// ticksAhead are looked at to tell whether a backlog is shrinking.
	ticksAhead = 6
)

// Latencies counts replies by their latency.
type Latencies map[time.Duration]int64

// Above is the number of replies that took longer than limit.
func (l Latencies) Above(limit time.Duration) (count int64) {
	for latency, replies := range l {
		if latency > limit {
			count += replies
		}
	}
	return count
}

// median is zero if there are no replies.
func (l Latencies) median() time.Duration {
	rank := (l.Above(-1) + 1) / 2
	for _, latency := range slices.Sorted(maps.Keys(l)) {
		if rank -= l[latency]; rank <= 0 {
			return latency
		}
	}
	return 0
}

// Tick is what all the threads of a process saw in one step.
type Tick struct {
	Latencies      Latencies
	Replies, Wrong int64
	// Backlog is the requests that were due and had no reply when the tick ended. PodBacklog is that of all the pod's processes.
	Backlog, PodBacklog float64
}

// Tally is a window's replies, as they would have been had it opened on an idle application.
type Tally struct {
	Latencies      Latencies
	Replies, Wrong int64
	// Estimated counts the replies whose latency was lowered.
	Estimated int64
	// Inherited is how much of the lead-in's backlog was never worked off.
	Inherited int64
	// Slowest is as wrk2 measured it. Quickest is the lowest median of any tick, the lead-in's included.
	Slowest, Quickest time.Duration
}

// Window takes the lead-in's backlog out of a process's measured window, as wrk2 can't pause to let it drain.
//
// A queue that starts empty differs from one that starts with a backlog by the lowest that the backlog has been
// since. That much is inherited, and only the rest is the window's own. An overloaded server adds to the rest at its full pace.
type Window struct {
	// Rate and Connections are the whole process's.
	Rate, Connections float64
	Fork              Fork
	SLA               time.Duration
	LeadInS           float64
	// Idle is the latency of a cheap request before the run.
	Idle time.Duration

	tally Tally
	// backlog is that of the latest tick counted, and lowest the least since the window opened.
	backlog, lowest       float64
	podBacklog, podLowest float64
	// undecided ticks wait for those ahead of them.
	undecided []Tick
	// caughtUp is set once the backlog is neither shrinking nor on every connection. measured and medians start then.
	caughtUp bool
	measured Latencies
	medians  []time.Duration
}

// AddLeadIn takes the next tick before the window.
func (w *Window) AddLeadIn(tick Tick) {
	w.noteQuickest(tick.Latencies.median())
	w.backlog, w.lowest = tick.Backlog, tick.Backlog
	w.podBacklog, w.podLowest = tick.PodBacklog, tick.PodBacklog
}

// Add takes the window's next tick.
func (w *Window) Add(tick Tick) {
	w.undecided = append(w.undecided, tick)
	for len(w.undecided) > 0 && (w.caughtUp || len(w.undecided) > ticksAhead || w.isBehind(w.undecided[0].Latencies.median())) {
		w.countNext()
	}
}

func (w *Window) noteQuickest(median time.Duration) {
	if median > 0 && (w.tally.Quickest == 0 || median < w.tally.Quickest) {
		w.tally.Quickest = median
	}
}

func (w *Window) interval() time.Duration { return w.timeFor(w.Connections) }

func (w *Window) timeFor(requests float64) time.Duration {
	return time.Duration(requests / w.Rate * float64(time.Second))
}

// service is the latency without a queue. If even the quickest replies were behind schedule, only Idle tells of it.
func (w *Window) service() time.Duration {
	return lo.Ternary(w.tally.Quickest > w.interval(), min(w.Idle, w.interval()), w.tally.Quickest)
}

// isBehind reports whether requests are waiting on most connections, going by the next tick's median latency.
func (w *Window) isBehind(median time.Duration) bool {
	limit := w.interval()
	if w.Fork == DSB { // It pipelines, so a slow server that keeps up can have several on each.
		limit += w.tally.Quickest
	}
	return w.timeFor(w.backlog) > limit && (median == 0 || median > limit)
}

func (w *Window) isShrinking() bool {
	mostAhead := func(isLower func(Tick) bool) bool { return 2*lo.CountBy(w.undecided, isLower) > len(w.undecided) }
	return mostAhead(func(tick Tick) bool { return tick.Backlog < w.backlog }) || mostAhead(func(tick Tick) bool { return tick.PodBacklog < w.podBacklog })
}

func (w *Window) countNext() {
	tick := w.undecided[0]
	median := tick.Latencies.median()
	w.noteQuickest(median)
	behind := w.isBehind(median)
	w.caughtUp = w.caughtUp || (!behind && !w.isShrinking())
	if w.measured == nil {
		w.measured, w.tally.Latencies = Latencies{}, Latencies{}
	}
	// Processes share the application's queue, so one's part of the backlog can grow while the whole does not.
	w.podBacklog, w.podLowest = tick.PodBacklog, min(w.podLowest, tick.PodBacklog)
	lowest := max(min(w.lowest, tick.Backlog), tick.Backlog-(w.podBacklog-w.podLowest))
	// Connections catch up unevenly, so until they have, a reply's wait is worked out from the window's own backlog.
	own := w.service() + w.timeFor((w.backlog-w.lowest+tick.Backlog-lowest)/2)
	for latency, replies := range tick.Latencies {
		w.tally.Slowest = max(w.tally.Slowest, latency)
		switch {
		case w.caughtUp:
			w.measured[latency] += replies
		case latency > own && (behind || latency > w.SLA):
			w.tally.Latencies[own] += replies
			w.tally.Estimated += replies
		default:
			w.tally.Latencies[latency] += replies
		}
	}
	if w.caughtUp && median > 0 {
		w.medians = append(w.medians, median)
	}
	if behind && !w.caughtUp {
		// Catching up sends more than the rate, and the application may refuse the excess.
		tick.Wrong = max(0, tick.Wrong-int64(max(0, w.lowest-lowest)))
	}
	w.tally.Replies, w.tally.Wrong = w.tally.Replies+tick.Replies, w.tally.Wrong+tick.Wrong
	w.backlog, w.lowest, w.undecided = tick.Backlog, lowest, w.undecided[1:]
}

// standing is the wait that every tick has had since the connections caught up.
func (w *Window) standing() time.Duration { return max(0, lo.Min(w.medians)-w.tally.Quickest) }

// slightOverload is the part of the standing wait that built up in the lead-in, judging by how it went on growing.
// A wait that doesn't grow is the application's latency under this load.
func (w *Window) slightOverload() time.Duration {
	half := len(w.medians) / 2
	if half == 0 {
		return 0
	}
	const leeway = 1.5
	growth := float64(lo.Min(w.medians[half:])-lo.Min(w.medians)) / (float64(half) * TickS)
	if wait := min(w.standing(), time.Duration(leeway*growth*w.LeadInS)); wait > w.SLA/100 {
		return wait
	}
	return 0
}

func (w *Window) inherited() int64 {
	return int64(max(0, math.Round(w.lowest-w.Rate*w.service().Seconds())))
}

// SoFar gives the replies that are late whatever the rest of the window brings, and the tally without its latencies.
func (w *Window) SoFar() (late int64, tally Tally) {
	tally = w.tally
	tally.Latencies, tally.Inherited = nil, w.inherited()
	return w.tally.Latencies.Above(w.SLA) + w.measured.Above(w.SLA+w.standing()), tally
}

// Close is for after the last tick.
func (w *Window) Close() Tally {
	for len(w.undecided) > 0 {
		w.countNext()
	}
	tally, wait := w.tally, w.slightOverload()
	tally.Latencies, tally.Inherited = lo.Assign(tally.Latencies), w.inherited()
	for latency, replies := range w.measured {
		own := max(latency-wait, min(latency, tally.Quickest))
		if tally.Latencies[own] += replies; own < latency {
			tally.Estimated += replies
		}
	}
	return tally
}
