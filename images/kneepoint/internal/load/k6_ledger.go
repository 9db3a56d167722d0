package load

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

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
	// Sent holds [id, time, 1 if it waited for room], and Replies [id, status, microseconds, time at which the VU read it].
	Sent    [][3]int64 `json:"sent"`
	Replies [][4]int64 `json:"replies"`
	// Wrong holds the kind of failure of the replies whose body is wrong.
	Wrong  map[int64]string `json:"wrong"`
	Errors []struct {
		ID    int64  `json:"id"`
		Error string `json:"error"`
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

	firstError, ownFault string
	ranOut               record.Resource
	checkedAtMS          float64
}

// ownFaults are the errors that come from the load pod and not from the application, with what it ran out of.
// k6 gives a script no more than an error's text.
var ownFaults = map[string]record.Resource{
	"too many open files": record.OpenFiles, "cannot assign requested address": record.Connections, "no buffer space": record.Connections,
	"cannot allocate memory": "", "lookup ": "",
}

func newLedger(schedule k6Schedule, sla spec.SLA) *ledger {
	l := &ledger{
		k6Schedule: schedule, sla: sla, state: make([]vuState, schedule.vus),
		inFlight: map[int64]sending{}, errors: map[string]int64{}, latencies: knee.NewHistogram(),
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
		l.enterSending(sent[0], sending{atMS: float64(sent[1]), waited: sent[2] == 1})
	}
	for _, reply := range report.Replies {
		fault := report.Wrong[reply[0]]
		if status := reply[1]; status != 200 {
			fault = record.StatusError(status)
		}
		l.enterReply(reply[0], fault, float64(reply[2])/1000, float64(reply[3]))
	}
	for _, failure := range report.Errors {
		l.enterError(failure.ID, failure.Error)
	}
	return nil
}

func (l *ledger) enterSending(id int64, sent sending) {
	l.inFlight[id] = sent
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
	if fault != "" {
		l.fail(fault)
		return
	}
	latencyMS := max(0, sent.atMS-l.dueMS(id)) + tookMS
	l.latencies.Record(milliseconds(latencyMS), 1)
	if latencyMS <= l.sla.LatencyMS {
		return
	}
	l.counts.Late++
	switch {
	case tookMS > l.sla.LatencyMS:
	case sent.waited:
		l.lateByWaiting++
	default:
		l.pacing.HeldBack++
	}
}

func (l *ledger) enterError(id int64, message string) {
	delete(l.inFlight, id)
	l.counts.Due++
	for fault, resource := range ownFaults {
		if strings.Contains(message, fault) {
			l.ownFault, l.ranOut = message, resource
			l.fail(record.ConnectionError)
			return
		}
	}
	if strings.Contains(message, "timeout") || strings.Contains(message, "deadline exceeded") {
		l.counts.Unanswered++
		return
	}
	l.fail(record.ConnectionError)
	if l.firstError == "" {
		l.firstError = message
	}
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
		lateBefore := l.state[id%int64(l.vus)].nowMS - l.sla.LatencyMS
		if l.dueMS(id) >= lateBefore {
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
	for _, vu := range l.state {
		withoutRoom, overdue := l.dueBefore(vu.nextID, vu.fullAtMS), l.dueBefore(vu.nextID, vu.nowMS-l.sla.LatencyMS)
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
	part.Unserved = knee.Unserved(outstanding, l.rate, l.latencies, l.sla)
	if l.ownFault != "" {
		part.Problems = append(part.Problems, "the load pod could not make its connections; add load pods, or check its DNS and open-file limit: "+l.ownFault)
	}
	if l.ranOut != "" {
		part.RanOut = append(part.RanOut, l.ranOut)
	}
	if l.firstError != "" {
		part.Warnings = append(part.Warnings, "the first connection error was: "+l.firstError)
	}
	if waited := l.waited + waiting; waited > 0 {
		part.Warnings = append(part.Warnings, fmt.Sprintf("%d requests waited in the load pod, as %d were already in flight", waited, l.mostInFlight))
	}
	part.Histogram, err = l.latencies.Encode()
	return err
}
