package load

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// wrk2Books holds the ledgers of a pod's processes, which count each tick together. Tick 0 opens the window.
type wrk2Books struct {
	ledgers []*wrk2Ledger
	windowS float64
	// cut ends when the window is cut short.
	cut     context.Context
	markCut func()

	// mu guards the ledgers too.
	mu sync.Mutex
	// The ticks before next are counted. The window ends before tick limit.
	next, limit int
}

// wrk2Ledger puts one process's reports together.
type wrk2Ledger struct {
	*wrk2Books
	process wrk2Process
	sla     spec.SLA
	// opens is the Unix time of the window's start, or zero before the first report.
	opens float64
	// latest holds each thread's last report, and counted its counts by the end of the ticks that are counted.
	latest, counted []wrk2Report
	// open holds the ticks that are not.
	open   map[int]*openTick
	window wrk2.Window
}

type openTick struct {
	latencies wrk2.Latencies
	reports   []wrk2Report
}

func newWrk2Books(c spec.Load, processes []wrk2Process, duration, idle time.Duration) *wrk2Books {
	b := &wrk2Books{windowS: duration.Seconds(), limit: int(math.Ceil(duration.Seconds() / wrk2.TickS))}
	b.cut, b.markCut = context.WithCancel(context.Background())
	for _, p := range processes {
		sla := c.SLAOf(p.group.RequestType)
		b.next = min(b.next, -int(math.Ceil((p.unmeasuredS()+1)/wrk2.TickS)))
		b.ledgers = append(b.ledgers, &wrk2Ledger{
			wrk2Books: b, process: p, sla: sla, open: map[int]*openTick{},
			latest: slices.Repeat([]wrk2Report{{next: math.MinInt}}, p.threads), counted: make([]wrk2Report, p.threads),
			window: wrk2.Window{
				Rate: float64(p.rate), Connections: float64(p.threads * p.thread.Connections), Fork: p.thread.Fork,
				SLA: sla.Latency(), Idle: idle, LeadInS: p.unmeasuredS(),
			},
		})
	}
	return b
}

// countFinished counts the ticks that no thread can add to.
func (b *wrk2Books) countFinished() {
	mayAdd := func(l *wrk2Ledger) bool {
		return slices.ContainsFunc(l.latest, func(thread wrk2Report) bool { return thread.next <= b.next })
	}
	for ; b.next < b.limit && !slices.ContainsFunc(b.ledgers, mayAdd); b.next++ {
		ticks := lo.Map(b.ledgers, func(l *wrk2Ledger, _ int) wrk2.Tick { return l.takeNext() })
		podBacklog := lo.SumBy(ticks, func(tick wrk2.Tick) float64 { return tick.Backlog })
		for i, tick := range ticks {
			if tick.PodBacklog = podBacklog; b.next < 0 {
				b.ledgers[i].window.AddLeadIn(tick)
			} else {
				b.ledgers[i].window.Add(tick)
			}
		}
	}
}

// elapsed is how long every process's window has been open, or zero if one has not reported.
func (b *wrk2Books) elapsed(now time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return lo.Min(lo.Map(b.ledgers, func(l *wrk2Ledger, _ int) time.Duration {
		return lo.Ternary(l.opens == 0, 0, now.Sub(unixTime(l.opens)))
	}))
}

// cutShort ends the window with the last whole tick.
func (b *wrk2Books) cutShort(now time.Time) {
	ticks := int(b.elapsed(now).Seconds() / wrk2.TickS)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.limit = min(b.limit, max(b.next, ticks))
	b.markCut()
}

func (l *wrk2Ledger) enter(report wrk2Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if report.thread < 0 || report.thread >= len(l.latest) || report.stopped == 0 {
		return
	}
	l.opens = report.stopped - l.windowS
	at := max(report.tick, l.next)
	if l.open[at] == nil {
		l.open[at] = &openTick{latencies: wrk2.Latencies{}}
	}
	for pair := range slices.Chunk(report.latencies, 2) {
		l.open[at].latencies[time.Duration(pair[0])*time.Microsecond] += int64(pair[1])
	}
	report.latencies = nil
	l.open[at].reports, l.latest[report.thread] = append(l.open[at].reports, report), report
	l.countFinished()
}

// startOf is the Unix time at which a tick starts, or the window ends.
func (l *wrk2Ledger) startOf(tick int) float64 {
	return l.opens + min(float64(tick)*wrk2.TickS, l.windowS)
}

func (l *wrk2Ledger) takeNext() wrk2.Tick {
	open := lo.FromPtr(l.open[l.next])
	delete(l.open, l.next)
	tick := wrk2.Tick{Latencies: open.latencies}
	for _, report := range open.reports {
		before := l.counted[report.thread]
		tick.Replies, tick.Wrong = tick.Replies+int64(report.replies-before.replies), tick.Wrong+int64(report.wrong-before.wrong)
		l.counted[report.thread] = report
	}
	var due, sent, replies float64
	for i, counts := range l.counted {
		due, sent, replies = due+l.dueBy(l.latest[i], l.startOf(l.next+1)), sent+counts.sent, replies+counts.replies
	}
	// The schedule is steadier than the sending, whose pauses would look like a backlog worked off. Poisson arrivals have none.
	if l.process.thread.Poisson {
		due = min(sent, due+l.process.chance(due))
	}
	tick.Backlog = due - replies
	return tick
}

func (l *wrk2Ledger) dueBy(thread wrk2Report, at float64) float64 {
	return l.process.thread.DueAfterSleep(at-thread.started, l.process.startDelayS(thread.firstSent-thread.started))
}

// backlogSoFar is backlog for the ticks counted. Nothing was counted at its cut, so every request younger than the SLA is taken to be in flight.
func (l *wrk2Ledger) backlogSoFar(pause time.Duration) (outstanding, unanswered, unsent int64) {
	printed := wrk2Record{stop: l.startOf(l.next)}
	for i, counts := range l.counted {
		thread := l.latest[i]
		young := l.dueBy(thread, printed.stop) - l.dueBy(thread, printed.stop-l.sla.Latency().Seconds())
		printed.Threads = append(printed.Threads, wrk2Thread{
			Started: thread.started, FirstSent: thread.firstSent, Sent: counts.sent, SentByCut: counts.sent - young - l.process.chance(young), Replies: counts.replies,
		})
	}
	return l.process.backlog(printed, l.sla.Latency(), pause, l.sla)
}

// soFar has the misses that are certain by now.
func (l *wrk2Ledger) soFar(now time.Time, pause time.Duration) (part record.Part) {
	l.mu.Lock()
	defer l.mu.Unlock()
	late, tally := l.window.SoFar()
	part.Replies, part.Failed, part.Late = tally.Replies, tally.Wrong, max(0, late-tally.Wrong)
	if tally.Quickest > 0 {
		part.IdleLatencyMS = rounded(1000 * tally.Quickest.Seconds())
	}
	if l.next > 0 {
		_, part.Unanswered, part.Unsent = l.backlogSoFar(pause)
		part.Unanswered = max(0, part.Unanswered-tally.Inherited)
	}
	if l.process.thread.Fork == wrk2.DSB {
		return part
	}
	// A thread reports only when it sends or gets a reply, so one that waits on every connection is silent.
	// What fell due after the tick of its last report has no reply. A blind thread never gets as far as reporting a request.
	overdueBy := float64(now.UnixMicro())/1e6 - (l.sla.Latency() + pause).Seconds() - wrk2.LongestStartDelayS
	for _, thread := range l.latest {
		if thread.firstSent > 0 && thread.next < l.limit {
			part.Unanswered += int64(max(0, l.dueBy(thread, overdueBy)-l.dueBy(thread, l.startOf(max(0, thread.next+1)))))
		}
	}
	return part
}

// close is for after wrk2 has ended. reported is false unless every thread's reports reached the window's end.
func (l *wrk2Ledger) close(printed wrk2Record, pause time.Duration) (window wrk2Window, reported bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if printed.Blind || l.next < l.limit {
		return window, false
	}
	window = wrk2Window{Tally: l.window.Close(), start: l.opens, end: l.startOf(l.limit)}
	if l.cut.Err() != nil {
		window.outstanding, window.unanswered, window.unsent = l.backlogSoFar(pause)
	} else {
		window.outstanding, window.unanswered, window.unsent = l.process.backlog(printed, window.Slowest, pause, l.sla)
	}
	return window, true
}
