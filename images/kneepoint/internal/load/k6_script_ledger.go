package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// mostConnectingTime bounds the part of the lead-in in which k6 uses each VU for the first time.
const mostConnectingTime = 5 * time.Second

// iteration is one that a VU is running.
type iteration struct {
	inWindow bool
	// delayMS is how long after it was due it began. slowestMS and busyMS are the longest and the sum of its requests.
	delayMS, slowestMS, busyMS float64
	// spareMS is the least by which a request was inside its limit.
	spareMS            float64
	fault              string
	answered, timedOut bool
	// request is the one whose samples are coming in.
	request *pendingRequest
}

// pendingRequest gathers the samples of one request, which come together.
type pendingRequest struct {
	of          *typeBook
	endMS, took float64
	lost        bool
}

// scriptLedger accounts for every iteration of a user's k6 script. The nth that k6 begins or drops was due at n/rate.
// An iteration is late if one of its requests is, and failed if a request or a check fails, or it throws.
type scriptLedger struct {
	spec.Load
	rate float64
	vus  int
	// The window starts leadMS after the first iteration, by when as many are ending as beginning,
	// and every VU has opened its connection.
	leadMS, durationMS float64
	// planned is the iterations of the whole trial, if it may be aborted.
	planned  int64
	isWarmUp bool

	// Times other than startMS are from the window's start.
	startMS, nowMS, checkedAtMS float64
	slots                       int64
	running                     map[int]*iteration
	open                        int64
	// idleMS is how long iterations spend outside their requests, which is mostly sleep.
	idleMS        mean
	longestIdleMS float64
	aborted       bool

	counts                          record.Counts
	pacing                          record.Pacing
	dropped, replies, inFlightAtEnd int64
	errors                          map[string]int64
	connectionErrors
	latencies *knee.Histogram
	types     []*typeBook
	timeline  timelineBook
}

func newScriptLedger(c spec.Load, rate int, duration time.Duration) *scriptLedger {
	vus, _ := scriptVUs(c, rate)
	durationMS := float64(duration.Milliseconds())
	leadS := c.Iteration.LengthS + min(c.SLA.Latency(), mostConnectingTime).Seconds()
	return &scriptLedger{
		Load: c, rate: float64(rate), vus: vus, leadMS: math.Ceil(1000 * leadS), durationMS: durationMS,
		nowMS: math.Inf(-1), running: map[int]*iteration{},
		errors: map[string]int64{}, latencies: knee.NewHistogram(), timeline: newTimelineBook(durationMS),
		types: lo.Map(c.Requests, func(request spec.RequestType, _ int) *typeBook { return newTypeBook(request, c.SLA) }),
	}
}

// followMS is the most that an iteration can take without a request being late. A sleeping one looks like one that hangs.
func (l *scriptLedger) followMS() float64 {
	return float64(longestIteration.Milliseconds()) + float64(max(l.Iteration.Requests, 1))*l.LoosestSLA().LatencyMS + 250
}

// enter takes a sample, and reports whether the ledger needs no more.
func (l *scriptLedger) enter(s sample) bool {
	if l.startMS == 0 {
		l.startMS = s.atMS + l.leadMS
	}
	atMS := s.atMS - l.startMS
	l.nowMS = max(l.nowMS, atMS)
	if it := l.running[s.vu]; s.metric == metricBegun || s.metric == metricDropped {
		l.enterSlot(s, atMS)
	} else if it != nil {
		l.enterStep(it, s, atMS)
	}
	switch {
	case l.isWarmUp:
		return l.nowMS >= l.durationMS-l.leadMS
	case l.nowMS >= l.durationMS:
		return (l.open == 0 && l.unsent() == 0) || l.nowMS >= l.durationMS+l.followMS()
	case l.planned > 0 && l.nowMS >= max(earliestAbortMS, l.checkedAtMS+200):
		l.checkedAtMS = l.nowMS
		counts, pacing := l.tally()
		// Drops alone may be from VUs that are asleep.
		l.aborted = l.counts.Missed() > 0 && knee.Hopeless(counts, pacing, l.planned, l.SLA)
	}
	return l.aborted
}

func (l *scriptLedger) enterSlot(s sample, atMS float64) {
	dueMS := float64(l.slots)*1000/l.rate - l.leadMS
	l.slots++
	it := &iteration{inWindow: dueMS >= 0 && dueMS < l.durationMS, delayMS: max(0, atMS-dueMS), spareMS: math.Inf(1)}
	if it.inWindow && milliseconds(it.delayMS) > knee.DelayLimit(l.SLA) {
		l.pacing.Delayed++
		l.pacing.Burst = max(l.pacing.Burst, int64(it.delayMS*l.rate/1000))
	}
	if s.metric == metricDropped {
		l.dropped += int64(lo.Ternary(it.inWindow, 1, 0))
		return
	}
	l.running[s.vu], l.open = it, l.open+int64(lo.Ternary(it.inWindow, 1, 0))
	l.timeline.at(atMS).sent++
}

func (l *scriptLedger) enterStep(it *iteration, s sample, atMS float64) {
	fault := s.fault()
	if s.metric == metricFailed && s.status == "0" && fault != "" {
		it.timedOut, fault = it.timedOut || (l.isTimeout(fault) && it.fault == ""), record.ConnectionError
	}
	it.fault = cmp.Or(it.fault, fault)
	switch s.metric {
	case metricDuration:
		l.settleRequest(it)
		it.request, it.answered = &pendingRequest{of: l.typeOf(s), endMS: atMS, took: s.value}, it.answered || s.status != "0"
	case metricBlocked:
		if it.request != nil {
			it.request.took += s.value
		}
	case metricFailed:
		if it.request != nil {
			it.request.lost = fault != ""
		}
	case metricEnded:
		l.settleRequest(it)
		delete(l.running, s.vu)
		l.idleMS.add(max(0, s.value-it.busyMS))
		l.longestIdleMS = max(l.longestIdleMS, s.value-it.busyMS)
		l.settleIteration(it, atMS)
	}
}

func (l *scriptLedger) settleRequest(it *iteration) {
	request := it.request
	if it.request = nil; request == nil {
		return
	}
	it.slowestMS, it.busyMS, it.spareMS = max(it.slowestMS, request.took), it.busyMS+request.took, min(it.spareMS, request.of.limitMS-request.took)
	if request.endMS > l.durationMS && request.endMS-request.took <= l.durationMS {
		l.inFlightAtEnd++
	}
	if it.inWindow && request.lost {
		request.of.addLost()
	} else if it.inWindow {
		request.of.addServed(request.took)
	}
}

func (l *scriptLedger) settleIteration(it *iteration, atMS float64) {
	latencyMS := it.delayMS + it.slowestMS
	if !it.timedOut {
		l.timeline.addReply(atMS, latencyMS, it.fault != "")
	}
	if atMS >= 0 && atMS < l.durationMS && (it.answered || it.fault == "") {
		l.replies++
	}
	if !it.inWindow {
		return
	}
	l.open--
	l.counts.Due++
	switch {
	case it.timedOut:
		l.counts.Unanswered++
	case it.fault != "":
		l.counts.Failed++
		// A script's messages may all differ.
		kind := lo.Ternary(len(l.errors) < 100 || l.errors[it.fault] > 0, it.fault, record.OtherErrors)
		l.errors[kind]++
	default:
		l.latencies.Record(milliseconds(latencyMS), 1)
		if it.spareMS < it.delayMS {
			l.counts.Late++
			l.pacing.HeldBack += int64(lo.Ternary(it.spareMS >= 0, 1, 0))
		}
	}
}

// typeName is a request's name tag, or else its method and path, without the ids that would make each request a type.
func typeName(s sample) string {
	// k6's http.url leaves ${} in place of each value, the first of which is usually the address.
	_, address, isURL := strings.Cut(s.name, "://")
	if !isURL && !strings.HasPrefix(s.name, "${}") {
		return s.name
	}
	path, _, _ := strings.Cut(lo.Ternary(isURL, address, s.name), "?")
	parts := strings.Split(path, "/")[1:]
	for i, part := range parts {
		if isVersion := len(part) == 2 && part[0] == 'v'; !isVersion && strings.ContainsAny(part, "0123456789$") {
			parts[i] = "ID"
		}
	}
	return s.method + " /" + strings.Join(parts, "/")
}

func (l *scriptLedger) typeOf(s sample) *typeBook {
	return l.bookNamed(fmt.Sprintf("%.80s", secretHider().Replace(typeName(s))))
}

// bookNamed opens a book for a new name, until there are too many.
func (l *scriptLedger) bookNamed(name string) *typeBook {
	const theRest = "others"
	if book, found := lo.Find(l.types, func(book *typeBook) bool { return book.Name == name }); found {
		return book
	}
	if len(l.types) >= spec.MaxRequestTypes && name != theRest {
		return l.bookNamed(theRest)
	}
	l.types = append(l.types, newTypeBook(spec.RequestType{Name: name}, l.SLA))
	return lo.LastOrEmpty(l.types)
}

// unsent counts the window's iterations that were due and that k6 has neither begun nor dropped.
func (l *scriptLedger) unsent() int64 {
	return max(0, int64(math.Ceil((min(l.nowMS, l.durationMS)+l.leadMS)*l.rate/1000-1e-6))-l.slots)
}

// seenIteration corrects what the try found, which may have missed a branch that sleeps for long.
func (l *scriptLedger) seenIteration() spec.Iteration {
	seen := l.Iteration
	seen.LengthS, seen.MeanS = max(seen.LengthS, l.longestIdleMS/1000), max(seen.MeanS, l.idleMS.value()/1000)
	return seen
}

// tally gives the counts so far, with the dropped iterations as unanswered. A drop is the generator's doing if its VUs
// were too few even for the idle application, or if those that it lacks could have held the iteration inside the SLA.
func (l *scriptLedger) tally() (counts record.Counts, pacing record.Pacing) {
	counts, pacing = l.counts, l.pacing
	counts.Due, counts.Unanswered = counts.Due+l.dropped, counts.Unanswered+l.dropped
	seen := l.Load
	seen.Iteration = l.seenIteration()
	_, needed := scriptVUs(seen, int(l.rate))
	pacing.NoRoom = min(l.dropped, int64(max(0, needed-l.vus)))
	if l.vus < needed && knee.Crowded(l.vus, l.rate, 1000*seen.Iteration.MeanS) {
		pacing.NoRoom = l.dropped
	}
	pacing.HeldBack += pacing.NoRoom
	return counts, pacing
}

func (l *scriptLedger) fill(part *record.Part) (err error) {
	if l.startMS == 0 {
		return nil
	}
	elapsedMS := min(max(l.nowMS, 0), l.durationMS)
	part.Start = time.UnixMicro(int64(1000 * l.startMS))
	part.End, part.Aborted = part.Start.Add(milliseconds(elapsedMS)), l.aborted
	part.Counts, part.Pacing = l.tally()
	part.Unsent = l.unsent()
	if !l.aborted {
		// What is still running has been followed for longer than the SLA allows.
		part.Due, part.Unanswered, part.HeldBack = part.Due+l.open+part.Unsent, part.Unanswered+l.open+part.Unsent, part.HeldBack+part.Unsent
		requestRate := l.rate * float64(max(l.Iteration.Requests, 1))
		part.Unserved = knee.Unserved(l.inFlightAtEnd+l.open+l.dropped-part.NoRoom, requestRate, l.latencies, l.SLA)
	}
	part.Replies, part.Errors, part.Timeline = l.replies, record.AddErrors(l.errors, nil), l.timeline.until(elapsedMS, true)
	part.Iteration = l.seenIteration()
	l.describe(part)
	if l.dropped > 0 {
		part.Warnings = append(part.Warnings, fmt.Sprintf("k6 dropped %d iterations, as all its %d VUs were busy", l.dropped, l.vus))
	}
	if part.Requests, err = figuresOf(l.types); err != nil {
		return err
	}
	part.Problems = append(part.Problems, l.unusedSLAs(part.Requests)...)
	part.Histogram, err = l.latencies.Encode()
	return err
}

// unusedSLAs names the types of request-slas that the script doesn't seem to have, whose limits would go unapplied.
func (l *scriptLedger) unusedSLAs(sent []record.RequestFigures) (problems []string) {
	const enoughIterations = 100
	names := lo.Map(sent, func(request record.RequestFigures, _ int) string { return request.Name })
	for _, request := range l.Requests {
		if !slices.Contains(names, request.Name) && l.latencies.Count() >= enoughIterations {
			problems = append(problems, fmt.Sprintf("request-slas: the script sent no request named %s, only %s", request.Name, strings.Join(names, ", ")))
		}
	}
	return problems
}
