package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// wrk2Record is what meter.lua prints. Times are Unix seconds, and the cut is one SLA before the stop.
type wrk2Record struct {
	// stop is when the first thread stopped.
	stop float64

	// Blind means that the script could not read wrk2's histogram while it ran.
	Blind        bool  `json:"blind"`
	SocketErrors int64 `json:"socket_errors"`
	// Errors counts the wrong replies after the lead-in, by kind.
	Errors  map[string]int64 `json:"errors"`
	Threads []wrk2Thread     `json:"threads"`
	// Timeline holds [sent, served, failed, seconds that the replies took, or -1] for each step.
	Timeline [][4]float64 `json:"timeline"`
	// Histogram holds [microseconds, count] for the replies after the lead-in.
	Histogram [][2]int64 `json:"histogram"`
}

type wrk2Thread struct {
	Started      float64 `json:"started"`
	Stopped      float64 `json:"stopped"`
	FirstSent    float64 `json:"first_sent"`
	FirstReply   float64 `json:"first_reply"`
	Sent         float64 `json:"sent"`
	SentByCut    float64 `json:"sent_by_cut"`
	Replies      float64 `json:"replies"`
	RepliesByCut float64 `json:"replies_by_cut"`
}

// wrk2Window is what one process saw in the measured window.
type wrk2Window struct {
	wrk2.Tally
	start, end float64
	// These are backlog's, at the end.
	outstanding, unanswered, unsent int64
}

func (p wrk2Process) readRecord(data []byte) (printed wrk2Record, err error) {
	if err := json.Unmarshal(data, &printed); err != nil {
		return printed, fmt.Errorf("wrk2 printed a record that cannot be read: %w", err)
	}
	if len(printed.Threads) != p.threads {
		return printed, fmt.Errorf("wrk2 ran %d threads, not %d", len(printed.Threads), p.threads)
	}
	printed.stop = math.Inf(1)
	for _, thread := range printed.Threads {
		printed.stop = min(printed.stop, thread.Stopped)
	}
	if printed.stop == 0 {
		return printed, errors.New("one of wrk2's threads never sent a request")
	}
	return printed, nil
}

// windowOf is for a wrk2 that reported only at its end. Each thread's window then opens as it empties its histogram.
func (p wrk2Process) windowOf(printed wrk2Record, sla spec.SLA, pause time.Duration) (wrk2Window, error) {
	window := wrk2Window{end: printed.stop, Tally: wrk2.Tally{Latencies: wrk2.Latencies{}, Wrong: lo.Sum(lo.Values(printed.Errors))}}
	for _, step := range printed.Histogram {
		window.Slowest = time.Duration(step[0]) * time.Microsecond
		window.Latencies[window.Slowest] += step[1]
		window.Replies += step[1]
	}
	window.start = p.leadInS() + lo.MeanBy(printed.Threads, func(thread wrk2Thread) float64 { return thread.Started })
	if window.Replies > 0 && float64(window.Replies) >= lo.SumBy(printed.Threads, func(thread wrk2Thread) float64 { return thread.Replies }) {
		return window, errors.New("wrk2 did not empty its histogram after the lead-in, so the measured window is unknown")
	}
	window.outstanding, window.unanswered, window.unsent = p.backlog(printed, window.Slowest, pause, sla)
	return window, nil
}

// count turns a process's record and reports into a part. pause is the longest that the pod went without a CPU.
func (l *wrk2Ledger) count(data []byte, pause time.Duration, stepS int) (part record.Part, err error) {
	p, sla := l.process, l.sla
	printed, err := p.readRecord(data)
	if err != nil {
		return part, err
	}
	window, reported := l.close(printed, pause)
	if !reported {
		if window, err = p.windowOf(printed, sla, pause); err != nil {
			return part, err
		}
	}
	latencies := knee.NewHistogram()
	for latency, count := range window.Latencies {
		latencies.Record(latency, count)
	}
	for _, thread := range printed.Threads {
		if idleMS := 1000 * (thread.FirstReply - thread.FirstSent); thread.FirstReply > 0 && (part.IdleLatencyMS == nil || idleMS < *part.IdleLatencyMS) {
			part.IdleLatencyMS = rounded(idleMS)
		}
	}
	if quick := latencies.PercentileMS(10); quick != nil && part.IdleLatencyMS != nil && *quick < *part.IdleLatencyMS && window.Estimated == 0 {
		// The first replies were slow for a reason of their own, such as a cold cache.
		part.IdleLatencyMS = quick
	}
	if quickMS := 1000 * window.Quickest.Seconds(); quickMS > 0 && part.IdleLatencyMS != nil && quickMS < *part.IdleLatencyMS {
		part.IdleLatencyMS = rounded(quickMS)
	}
	part.Rate, part.Replies = p.rate, window.Replies
	part.Start, part.End = unixTime(window.start), unixTime(window.end)
	planned := int64((window.end - window.start) * float64(p.rate))

	// What a dead server left unanswered in the lead-in is no part of the window.
	part.Unanswered = min(max(0, window.unanswered-window.Inherited), planned)
	part.Unserved = knee.Unserved(min(window.outstanding-window.Inherited, planned), float64(p.rate), latencies, sla)
	part.Unsent = window.unsent
	part.Due = part.Replies + part.Unanswered
	wrong := window.Wrong
	part.Failed = min(part.Replies, wrong+wrk2.Broken(printed.SocketErrors, part.Unanswered, sla.AllowedLost(part.Due), part.Replies))
	part.Errors = record.AddErrors(scaled(printed.Errors, wrong), map[string]int64{record.ConnectionError: part.Failed - wrong})
	// wrk2's histogram holds error replies too, and does not say which they are.
	part.Late = min(latencies.CountAbove(sla.Latency()), part.Replies-part.Failed)
	if printed.SocketErrors > 0 {
		part.Spinning = printed.SocketErrors > part.Replies
		part.Warnings = append(part.Warnings, fmt.Sprintf("wrk2 had %d socket errors, lead-in included: the application closed or refused connections", printed.SocketErrors))
	}
	if window.Estimated > 0 {
		part.Warnings = append(part.Warnings, "wrk2's lead-in left a backlog, so the latencies of the replies that waited behind it are estimates, with that wait taken off")
	}
	if printed.Blind {
		part.Warnings = append(part.Warnings, "this build of wrk2 shows its latencies only at the end, so it can't abort a trial, and a backlog from its lead-in counts as late")
	}
	part.Timeline = printed.timeline(stepS, window.end-window.start)
	if part.Histogram, err = latencies.Encode(); p.group.Name != "" {
		part.Requests = []record.RequestFigures{{
			Name: p.group.Name, LatencyMS: p.group.LatencyMS, Due: part.Due, Late: part.Late, Lost: part.Failed + part.Unanswered, Histogram: part.Histogram,
		}}
	}
	return part, err
}

// scaled shares a total among the kinds of error, in proportion to their counts.
func scaled(counts map[string]int64, total int64) map[string]int64 {
	shares, rest := map[string]int64{}, lo.Sum(lo.Values(counts))
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		shares[kind] = int64(math.Round(float64(total) * float64(counts[kind]) / float64(max(rest, 1))))
		total, rest = total-shares[kind], rest-counts[kind]
	}
	return shares
}

func unixTime(s float64) time.Time { return time.UnixMicro(int64(s * 1e6)) }

// timeline has no latencies if a connection broke, since the script then pairs replies with requests that were lost.
func (r wrk2Record) timeline(stepS int, windowS float64) *record.Timeline {
	book := timelineBook{stepS: stepS}
	for _, row := range r.Timeline {
		book.steps = append(book.steps, timelineStep{sent: int64(row[0]), served: int64(row[1]), failed: int64(row[2]), totalMS: 1000 * row[3]})
	}
	timeline := book.until(math.Round(1000*windowS), false)
	if timeline != nil && r.SocketErrors > 0 {
		timeline.MeanMS = nil
	}
	return timeline
}

// startDelayS is how late a thread began its schedule, going by its first request.
// A longer delay than wrk2's own is the application's, in not taking the connection.
func (p wrk2Process) startDelayS(firstSentS float64) float64 {
	switch {
	case p.thread.Poisson:
		firstSentS -= 1 / p.thread.Rate
	case p.thread.Fork == wrk2.DSB:
		firstSentS -= p.thread.IntervalS()
	}
	return min(max(firstSentS, 0), wrk2.LongestStartDelayS)
}

// chance is how far Poisson arrivals may stray from the number due.
func (p wrk2Process) chance(due float64) float64 {
	return lo.Ternary(p.thread.Poisson, 4*math.Sqrt(due), 0)
}

// backlog counts the requests without a reply at the stop, those of them that
// were older than the SLA, and those that wrk2 should have sent and did not.
func (p wrk2Process) backlog(printed wrk2Record, slowest, pause time.Duration, sla spec.SLA) (outstanding, unanswered, unsent int64) {
	slaS := sla.Latency().Seconds()
	// A connection that was opened late keeps its whole schedule that much behind.
	inFlightS, sendingS := wrk2.InFlightS((slowest+pause).Seconds(), slaS), wrk2.InFlightS(pause.Seconds(), math.Inf(1))
	var due, dueByCut, dueOut, young, sent, sentByCut, replies, repliesByCut float64
	for _, thread := range printed.Threads {
		ranS := printed.stop - thread.Started - p.startDelayS(thread.FirstSent-thread.Started)
		due += p.thread.DueBy(ranS)
		dueByCut += p.thread.DueBy(ranS - slaS)
		dueOut += p.thread.DueBy(ranS - sendingS)
		young += p.thread.DueBy(ranS) - p.thread.DueBy(ranS-inFlightS)
		sent, sentByCut = sent+thread.Sent, sentByCut+thread.SentByCut
		replies, repliesByCut = replies+thread.Replies, repliesByCut+thread.RepliesByCut
	}
	if p.thread.Fork == wrk2.DSB {
		// It sends without waiting for replies, so a request not sent is its own doing, or chance.
		// Its count of sends includes retries of a failed write, so the schedule caps it.
		chance := p.chance(due)
		if p.thread.Poisson {
			young += 3 * math.Sqrt(young)
		}
		unsent = int64(max(0, dueOut-chance-sent))
		due, dueByCut = min(sent, due+chance), min(sentByCut, dueByCut+chance)
		young = min(young, due-dueByCut)
	}
	// A request older than the SLA at the stop was already waiting at the cut.
	old := min(due-replies-young, dueByCut-repliesByCut)
	return int64(max(0, due-replies)), int64(max(0, old)), unsent
}
