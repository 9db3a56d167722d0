package load

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// idleRequests are the first of a run, which meet no queue.
	idleRequests = 50
	// earliestAbortMS leaves a trial that is cut short two readings of the nodes' CPU, which its diagnosis needs.
	earliestAbortMS = 5000
)

// k6Schedule is the schedule that trial.js keeps. Request n belongs to VU n mod vus.
type k6Schedule struct {
	rate, phase, durationMS float64
	vus, mostInFlight       int
}

func (s k6Schedule) dueMS(id int64) float64 { return (float64(id) + s.phase) * 1000 / s.rate }

// dueBefore counts a VU's requests, from its request id on, that are due before a time.
func (s k6Schedule) dueBefore(id int64, timeMS float64) int64 {
	return int64(max(0, math.Ceil((min(timeMS, s.durationMS)*s.rate/1000-s.phase-float64(id))/float64(s.vus))))
}

// k6Report is what one VU did since its last report. Times are milliseconds from Start.
type k6Report struct {
	VU    int     `json:"vu"`
	Start int64   `json:"start"`
	Now   float64 `json:"now"`
	Last  bool    `json:"last"`
	// FullAt is when a request last found no room in flight, or -1. The unsent requests that were due by then are waiting for room.
	FullAt float64 `json:"full_at"`
	// Sent holds [id, time, 1 if it waited for room, type], and Replies [id, microseconds, time at which the VU read it].
	Sent    [][4]int64 `json:"sent"`
	Replies [][3]int64 `json:"replies"`
	// Wrong holds the kind of failure of the replies whose status or body is wrong.
	Wrong  map[int64]string `json:"wrong"`
	Errors []struct {
		ID    int64   `json:"id"`
		At    float64 `json:"at"`
		Error string  `json:"error"`
	} `json:"errors"`
}

type vuState struct {
	nowMS, fullAtMS float64
	nextID          int64
	ended           bool
}

type sending struct {
	atMS   float64
	waited bool
	of     *typeBook
}

type mean struct{ sum, count float64 }

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }

func (m mean) value() float64 { return m.sum / max(m.count, 1) }

// ledger accounts for every request of a k6 run.
type ledger struct {
	k6Schedule
	sla      spec.SLA
	start    time.Time
	state    []vuState
	inFlight map[int64]sending

	// counts and pacing cover the requests whose fate is settled.
	counts    record.Counts
	pacing    record.Pacing
	errors    map[string]int64
	replies   int64
	latencies *knee.Histogram
	// waited counts the requests that were sent after waiting for room, and lateByWaiting those that only this made late.
	waited, lateByWaiting int64
	// idleMS is the latency of the idleRequests, and unreadMS how long replies lay before their VU read them.
	idleMS, unreadMS mean

	connectionErrors
	checkedAtMS float64

	// types has at least one entry. They go into the part if listsTypes is set.
	types      []*typeBook
	listsTypes bool
	timeline   timelineBook
}

func newLedger(schedule k6Schedule, sla spec.SLA, types ...spec.RequestType) *ledger {
	l := &ledger{
		k6Schedule: schedule, sla: sla, state: make([]vuState, schedule.vus),
		inFlight: map[int64]sending{}, errors: map[string]int64{}, latencies: knee.NewHistogram(),
		listsTypes: worthListing(types), timeline: newTimelineBook(schedule.durationMS),
	}
	for _, request := range lo.CoalesceSliceOrEmpty(types, make([]spec.RequestType, 1)) {
		l.types = append(l.types, newTypeBook(request, sla))
	}
	for vu := range l.state {
		l.state[vu].nextID = int64(vu)
	}
	return l
}

func (l *ledger) enter(line []byte) error {
	var report k6Report
	if err := json.Unmarshal(line, &report); err != nil {
		return fmt.Errorf("k6 printed a record that cannot be read: %w", err)
	}
	if report.VU < 0 || report.VU >= l.vus {
		return fmt.Errorf("k6 reported on VU %d of %d", report.VU, l.vus)
	}
	l.start = time.UnixMilli(report.Start)
	vu := &l.state[report.VU]
	vu.nowMS, vu.fullAtMS, vu.ended = report.Now, report.FullAt, report.Last
	vu.nextID += int64(l.vus * len(report.Sent))

	for _, sent := range report.Sent {
		l.enterSending(sent[0], sending{atMS: float64(sent[1]), waited: sent[2] == 1, of: l.types[int(sent[3])%len(l.types)]})
	}
	for _, reply := range report.Replies {
		l.enterReply(reply[0], report.Wrong[reply[0]], float64(reply[1])/1000, float64(reply[2]))
	}
	for _, failure := range report.Errors {
		l.enterError(failure.ID, failure.At, failure.Error)
	}
	return nil
}

func (l *ledger) enterSending(id int64, sent sending) {
	l.inFlight[id] = sent
	l.timeline.at(sent.atMS).sent++
	switch delayMS := sent.atMS - l.dueMS(id); {
	case sent.waited:
		l.waited++
	case milliseconds(delayMS) > knee.DelayLimit(l.sla):
		l.pacing.Delayed++
		l.pacing.Burst = max(l.pacing.Burst, int64(delayMS*l.rate/1000))
	}
}

func (l *ledger) enterReply(id int64, fault string, tookMS, readAtMS float64) {
	sent := l.inFlight[id]
	delete(l.inFlight, id)
	l.counts.Due++
	l.replies++
	l.unreadMS.add(max(0, readAtMS-sent.atMS-tookMS))
	if id < idleRequests {
		l.idleMS.add(tookMS)
	}
	latencyMS := max(0, sent.atMS-l.dueMS(id)) + tookMS
	l.timeline.addReply(sent.atMS+tookMS, latencyMS, fault != "")
	if fault != "" {
		sent.of.addLost()
		l.fail(fault)
		return
	}
	sent.of.addServed(latencyMS)
	l.latencies.Record(milliseconds(latencyMS), 1)
	if latencyMS <= sent.of.limitMS {
		return
	}
	l.counts.Late++
	switch {
	case tookMS > sent.of.limitMS:
	case sent.waited:
		l.lateByWaiting++
	default:
		l.pacing.HeldBack++
	}
}

func (l *ledger) enterError(id int64, atMS float64, message string) {
	l.inFlight[id].of.addLost()
	delete(l.inFlight, id)
	l.counts.Due++
	if l.isTimeout(message) {
		l.counts.Unanswered++
		return
	}
	l.timeline.addReply(atMS, max(0, atMS-l.dueMS(id)), true)
	l.fail(record.ConnectionError)
}

// overdue reports whether a request in flight is late already. Any of its type that began before lateBefore is.
func (l *ledger) overdue(id int64, sent sending) (lateBefore float64, isLate bool) {
	lateBefore = l.state[id%int64(l.vus)].nowMS - sent.of.limitMS
	return lateBefore, l.dueMS(id) < lateBefore
}

func (l *ledger) fail(kind string) {
	l.counts.Failed++
	l.errors[kind]++
}

func (l *ledger) complete() bool {
	return !slices.ContainsFunc(l.state, func(vu vuState) bool { return !vu.ended })
}

// elapsedMS is how much of the schedule every VU has reported on.
func (l *ledger) elapsedMS() float64 {
	elapsed := l.durationMS
	for _, vu := range l.state {
		elapsed = min(elapsed, vu.nowMS)
	}
	return elapsed
}

// crowded reports whether k6 would lack room in flight even if no request were queued in the application.
// If not, the application's queue has filled the room, and a request that waits for it would have waited in that queue.
func (l *ledger) crowded() bool {
	idleMS := l.idleMS.value()
	return idleMS < l.sla.LatencyMS && knee.Crowded(l.mostInFlight, l.rate, idleMS+l.unreadMS.value())
}

// tally gives the counts as if the trial ended now, and the number of requests that are waiting for room.
func (l *ledger) tally() (counts record.Counts, pacing record.Pacing, waiting int64) {
	counts, pacing = l.counts, l.pacing
	var unanswered int64
	missedByWaiting := l.lateByWaiting
	for id, sent := range l.inFlight {
		lateBefore, isLate := l.overdue(id, sent)
		if !isLate {
			continue
		}
		unanswered++
		switch {
		case sent.atMS < lateBefore:
		case sent.waited:
			missedByWaiting++
		default:
			pacing.HeldBack++
		}
	}
	// A request that wasn't sent has no type yet.
	loosestMS := slices.Max(lo.Map(l.types, func(book *typeBook, _ int) float64 { return book.limitMS }))
	for _, vu := range l.state {
		withoutRoom, overdue := l.dueBefore(vu.nextID, vu.fullAtMS), l.dueBefore(vu.nextID, vu.nowMS-loosestMS)
		waiting += withoutRoom
		pacing.Unsent += max(0, l.dueBefore(vu.nextID, vu.nowMS)-withoutRoom)
		unanswered += overdue
		missedByWaiting += min(overdue, withoutRoom)
		pacing.HeldBack += max(0, overdue-withoutRoom)
	}
	counts.Due += unanswered
	counts.Unanswered += unanswered
	switch {
	case !l.crowded():
	case l.idleMS.value() > l.unreadMS.value():
		pacing.HeldBack += missedByWaiting
		pacing.NoRoom = missedByWaiting
	default: // Replies that k6 had no time to read took up the room.
		pacing.HeldBack += missedByWaiting
		pacing.Unsent += waiting
	}
	return counts, pacing, waiting
}

// hopeless reports whether the trial can no longer pass. It checks only a few times a second.
func (l *ledger) hopeless(planned int64) bool {
	elapsed := l.elapsedMS()
	if elapsed < earliestAbortMS || elapsed < l.checkedAtMS+200 {
		return false
	}
	l.checkedAtMS = elapsed
	counts, pacing, _ := l.tally()
	return knee.Hopeless(counts, pacing, planned, l.sla)
}

func (l *ledger) fill(part *record.Part) (err error) {
	if l.start.IsZero() {
		return nil
	}
	part.Start, part.End = l.start, l.start.Add(milliseconds(max(0, l.elapsedMS())))
	var waiting int64
	part.Counts, part.Pacing, waiting = l.tally()
	part.Replies, part.Errors = l.replies, record.AddErrors(l.errors, nil)
	outstanding := int64(len(l.inFlight))
	if !l.crowded() {
		outstanding += waiting
	}
	part.Unserved = knee.Unserved(outstanding-l.heldBySlowTypes(), l.rate, l.latencies, l.sla)
	l.describe(part)
	part.Timeline = l.timeline.until(l.elapsedMS(), true)
	if waited := l.waited + waiting; waited > 0 {
		part.Warnings = append(part.Warnings, fmt.Sprintf("%d requests waited in the load pod, as %d were already in flight", waited, l.mostInFlight))
	}
	if part.Histogram, err = l.latencies.Encode(); err != nil || !l.listsTypes {
		return err
	}
	for id, sent := range l.inFlight {
		if _, isLate := l.overdue(id, sent); isLate {
			sent.of.addLost()
		}
	}
	part.Requests, err = figuresOf(l.types)
	return err
}

// heldBySlowTypes is how many more requests are in flight, on a server that keeps up, than if all were as quick as the quickest.
func (l *ledger) heldBySlowTypes() (held int64) {
	quickMS := lo.FromPtr(l.latencies.PercentileMS(10))
	for _, book := range l.types {
		rate := l.rate * float64(book.Due) / float64(max(l.counts.Due, 1))
		held += int64(rate * max(0, lo.FromPtr(book.latencies.PercentileMS(10))-quickMS) / 1000)
	}
	return held
}
