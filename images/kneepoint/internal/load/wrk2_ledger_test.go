package load

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// wrk2Server says what becomes of the requests due in a tick: whether they are answered in it, after how long, and wrongly.
type wrk2Server func(tick int) (answers bool, latency time.Duration, wrong bool)

// playWrk2 feeds a trial of 120 s the reports of threads that keep their schedule, until its end or its abort.
func playWrk2(t *testing.T, fork wrk2.Fork, change func(*wrk2Trial), server wrk2Server) record.Outcome {
	t.Helper()
	const opens, rate = 1.8e9, 1001
	config, request := configFor(spec.WRK2, ""), Request{Rate: rate, Duration: 120 * time.Second}
	config.SLA.LatencyMS = 100
	processes, err := planWrk2(config, fork, rate, 0, request.Duration)
	if err != nil {
		t.Fatal(err)
	}
	trial := wrk2Driver{job: job{Load: config, request: request, rate: rate}, processes: processes}.newTrial(0)
	trial.watch.stop()
	trial.watch, trial.meter = &schedulerWatch{}, cpuMeter{began: time.Now()}
	if change != nil {
		change(trial)
	}
	threads := make([][]wrk2Report, len(processes))
	for i, p := range processes {
		for thread := range p.threads {
			started := opens - p.unmeasuredS() + float64(thread)*p.staggerS
			threads[i] = append(threads[i], wrk2Report{thread: thread, started: started, firstSent: started, stopped: opens + 120})
		}
	}
	part := record.Part{Spec: record.TrialSpec{SLA: config.SLA}, Generator: record.Generator{Threads: 16}}
	for tick := -24; tick < 240 && trial.cut.Err() == nil; tick++ {
		answers, latency, wrong := server(tick)
		end := opens + float64(tick+1)*wrk2.TickS
		for i, p := range processes {
			for j := range threads[i] {
				thread := &threads[i][j]
				if !answers && fork != wrk2.DSB {
					continue // It waits on every connection, and is silent.
				}
				thread.tick, thread.next, thread.sent = tick, tick+1, p.thread.DueBy(end-thread.started)
				report := *thread
				if news := thread.sent - thread.replies; answers {
					if thread.replies += news; wrong && tick >= 0 {
						thread.wrong += news
					}
					report = *thread
					report.latencies = []float64{float64(latency.Microseconds()), news}
				}
				trial.ledgers[i].enter(report)
			}
		}
		if trial.hopeless(unixTime(end), part) {
			trial.cutShort(unixTime(end))
		}
	}
	runs := make([]wrk2Run, len(processes))
	for i := range processes {
		printed := wrk2Record{Errors: map[string]int64{}, Timeline: make([][4]float64, 120)}
		for _, thread := range threads[i] {
			thread.tick, thread.next = thread.next, math.MaxInt32
			trial.ledgers[i].enter(thread)
			printed.Errors["status 500"] += int64(thread.wrong)
			printed.Threads = append(printed.Threads, wrk2Thread{
				Started: thread.started, Stopped: thread.stopped, FirstSent: thread.firstSent, Sent: thread.sent, Replies: thread.replies,
			})
		}
		if runs[i].record, err = json.Marshal(printed); err != nil {
			t.Fatal(err)
		}
	}
	if err := trial.fill(&part, runs, 0); err != nil {
		t.Fatal(err)
	}
	return judge(config, request, part)
}

func TestWrk2AbortsOnceATrialCannotPass(t *testing.T) {
	const quick, slow = time.Millisecond, 150 * time.Millisecond
	slowFor := func(ticks int) wrk2Server {
		return func(tick int) (bool, time.Duration, bool) {
			if tick >= 40 && tick < 40+ticks {
				return true, slow, false
			}
			return true, quick, false
		}
	}
	for _, fork := range []wrk2.Fork{wrk2.Giltene, wrk2.DSB, wrk2.Kinvolk} {
		for name, c := range map[string]struct {
			server  wrk2Server
			change  func(*wrk2Trial)
			verdict record.Verdict
			// These bound the window. The budget is 1.2 s of requests.
			leastS, mostS float64
		}{
			"late within the budget": {slowFor(2), nil, record.Pass, 120, 120},
			"late beyond it":         {slowFor(3), nil, record.Fail, 21.5, 21.5},
			"one pod of two":         {slowFor(4), func(t *wrk2Trial) { t.request.Rate *= 2 }, record.Fail, 120, 120},
			"a paused generator":     {slowFor(3), func(t *wrk2Trial) { t.watch.overdue = 50 * time.Millisecond }, record.Invalid, 120, 120},
			"errors":                 {func(int) (bool, time.Duration, bool) { return true, quick, true }, nil, record.Fail, 5, 5},
			"frozen":                 {func(tick int) (bool, time.Duration, bool) { return tick < 40, quick, false }, nil, record.Fail, 21.5, 23.5},
			"frozen in the lead-in":  {func(tick int) (bool, time.Duration, bool) { return tick < -10, quick, false }, nil, record.Fail, 5, 5},
		} {
			o := playWrk2(t, fork, c.change, c.server)
			windowS := o.End.Sub(o.Start).Seconds()
			if o.Verdict != c.verdict || windowS < c.leastS || windowS > c.mostS || o.Aborted != (c.mostS < 120) || o.Timeline.Steps() != int(windowS) {
				t.Errorf("%s, %s: %s after %g s", fork, name, o.Summary(), windowS)
			}
			// Up to one SLA of requests may be in flight, and uncounted.
			if short := 1001*windowS - float64(o.Due); short < -20 || short > 120 {
				t.Errorf("%s, %s: %d were due in %g s", fork, name, o.Due, windowS)
			}
		}
	}
}

func TestEveryThreadsLeadInEndsBeforeTheWindow(t *testing.T) {
	for _, fork := range []wrk2.Fork{wrk2.Giltene, wrk2.DSB, wrk2.Kinvolk} {
		processes, err := planWrk2(spec.Load{Pods: 1, SLA: spec.DefaultSLA}, fork, 10_000, 0, 20*time.Second)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range processes {
			lastS := float64(p.threads-1)*p.staggerS + p.leadInS()
			if opensS := float64(p.runS(20*time.Second) - 20); opensS <= lastS || opensS > 12 {
				t.Errorf("%s: the window opens at %g s, and the last lead-in ends at %g s", fork, opensS, lastS)
			}
		}
	}
}

func TestReportsAreReadUpToADamagedOne(t *testing.T) {
	var stream bytes.Buffer
	if err := binary.Write(&stream, binary.NativeEndian, []float64{3, -2, -1, 10, 40, 11, 7, 6, 1, 1, 2047, 6, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9999, 5}); err != nil {
		t.Fatal(err)
	}
	var got []wrk2Report
	readReports(&stream, func(r wrk2Report) {
		if got = append(got, r); r.thread != 3 || r.next != -1 || r.stopped != 40 || r.wrong != 1 || len(r.latencies) != 2 || r.latencies[0] != 2047 {
			t.Errorf("got %+v", r)
		}
	})
	if len(got) != 1 || stream.Len() != 0 {
		t.Errorf("read %d reports, and left %d bytes", len(got), stream.Len())
	}
}

func TestErrorsAreScaledToTheirTotal(t *testing.T) {
	if got := scaled(map[string]int64{"a": 10, "b": 10, "c": 20}, 21); !maps.Equal(got, map[string]int64{"a": 5, "b": 5, "c": 11}) {
		t.Errorf("got %v", got)
	}
}
