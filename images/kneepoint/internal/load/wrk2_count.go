package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// wrk2Record is what meter.lua prints. Times are Unix seconds, and the cut is one SLA before the stop.
type wrk2Record struct {
	// stop is when the first thread stopped.
	stop float64

	SocketErrors int64 `json:"socket_errors"`
	// Errors counts the wrong replies after the lead-in, by kind.
	Errors  map[string]int64 `json:"errors"`
	Threads []struct {
		Started      float64 `json:"started"`
		Stopped      float64 `json:"stopped"`
		FirstSent    float64 `json:"first_sent"`
		FirstReply   float64 `json:"first_reply"`
		Sent         float64 `json:"sent"`
		SentByCut    float64 `json:"sent_by_cut"`
		Replies      float64 `json:"replies"`
		RepliesByCut float64 `json:"replies_by_cut"`
	} `json:"threads"`
	// Timeline holds [sent, served, failed, seconds that the replies took, or -1] for each step.
	Timeline [][4]float64 `json:"timeline"`
	// Histogram holds [microseconds, count] for the replies after the lead-in.
	Histogram [][2]int64 `json:"histogram"`
}

// count turns a process's record into a part. pause is the longest that the pod went without a CPU.
// wrk2's threads don't stop at quite the same moment, so the replies can be high by about half a second of requests.
func (p wrk2Process) count(data []byte, sla spec.SLA, pause time.Duration, stepS int) (part record.Part, err error) {
	var printed wrk2Record
	if err := json.Unmarshal(data, &printed); err != nil {
		return part, fmt.Errorf("wrk2 printed a record that cannot be read: %w", err)
	}
	if len(printed.Threads) != p.threads {
		return part, fmt.Errorf("wrk2 ran %d threads, not %d", len(printed.Threads), p.threads)
	}
	printed.stop = math.Inf(1)
	for _, thread := range printed.Threads {
		printed.stop = min(printed.stop, thread.Stopped)
	}
	if printed.stop == 0 {
		return part, errors.New("one of wrk2's threads never sent a request")
	}
	latencies := knee.NewHistogram()
	var slowest time.Duration
	for _, step := range printed.Histogram {
		slowest = time.Duration(step[0]) * time.Microsecond
		latencies.Record(slowest, step[1])
	}

	var windowS, replies float64
	for _, thread := range printed.Threads {
		windowS += (printed.stop - thread.Started - p.leadInS()) / float64(p.threads)
		replies += thread.Replies
		if idleMS := 1000 * (thread.FirstReply - thread.FirstSent); thread.FirstReply > 0 && (part.IdleLatencyMS == nil || idleMS < *part.IdleLatencyMS) {
			part.IdleLatencyMS = rounded(idleMS)
		}
	}
	if quick := latencies.PercentileMS(10); quick != nil && part.IdleLatencyMS != nil && *quick < *part.IdleLatencyMS {
		// The first replies were slow for a reason of their own, such as a cold cache.
		part.IdleLatencyMS = quick
	}
	part.Rate, part.Replies = p.rate, latencies.Count()
	part.End = time.UnixMicro(int64(printed.stop * 1e6))
	part.Start = part.End.Add(-seconds(windowS))
	planned := int64(windowS * float64(p.rate))
	if part.Replies > 0 && float64(part.Replies) >= replies {
		return part, errors.New("wrk2 did not empty its histogram after the lead-in, so the measured window is unknown")
	}

	outstanding, unanswered, unsent := p.backlog(printed, slowest, pause, sla)
	// What a dead server left unanswered in the lead-in is no part of the window.
	part.Unanswered = min(unanswered, planned)
	part.Unserved = knee.Unserved(min(outstanding, planned), float64(p.rate), latencies, sla)
	part.Unsent = unsent
	part.Due = part.Replies + part.Unanswered
	var wrong int64
	for _, count := range printed.Errors {
		wrong += count
	}
	part.Failed = min(part.Replies, wrong+wrk2.Broken(printed.SocketErrors, part.Unanswered, sla.AllowedLost(part.Due), part.Replies))
	part.Errors = record.AddErrors(printed.Errors, map[string]int64{record.ConnectionError: part.Failed - wrong})
	// wrk2's histogram holds error replies too, and does not say which they are.
	part.Late = min(latencies.CountAbove(sla.Latency()), part.Replies-part.Failed)
	if printed.SocketErrors > 0 {
		part.Spinning = printed.SocketErrors > part.Replies
		part.Warnings = append(part.Warnings, fmt.Sprintf("wrk2 had %d socket errors, lead-in included: the application closed or refused connections", printed.SocketErrors))
	}
	part.Timeline = printed.timeline(stepS)
	if part.Histogram, err = latencies.Encode(); p.group.Name != "" {
		part.Requests = []record.RequestFigures{{
			Name: p.group.Name, LatencyMS: p.group.LatencyMS, Due: part.Due, Late: part.Late, Lost: part.Failed + part.Unanswered, Histogram: part.Histogram,
		}}
	}
	return part, err
}

// timeline has no latencies if a connection broke, since the script then pairs replies with requests that were lost.
func (r wrk2Record) timeline(stepS int) *record.Timeline {
	book := timelineBook{stepS: stepS}
	for _, row := range r.Timeline {
		book.steps = append(book.steps, timelineStep{sent: int64(row[0]), served: int64(row[1]), failed: int64(row[2]), totalMS: 1000 * row[3]})
	}
	timeline := book.until(float64(len(book.steps)*stepS*1000), false)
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
		var chance float64
		if p.thread.Poisson {
			chance = 4 * math.Sqrt(due)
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
