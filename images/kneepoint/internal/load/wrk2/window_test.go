package wrk2

import (
	"testing"
	"time"
)

const (
	testRate           = 1000
	testLeadInS, testS = 11, 20
)

// finishes gives the time of each request's reply from one first-in, first-out server, which is stopped between two times.
func finishes(capacity, stopS, resumeS float64) func(dueS float64) float64 {
	var free float64
	return func(dueS float64) float64 {
		if free = max(free, dueS); free >= stopS && free < resumeS {
			free = resumeS
		}
		free += 1 / capacity
		return free
	}
}

// play runs a lead-in and a window. It also gives the most replies that were ever said to be surely late.
func play(fork Fork, sla time.Duration, replyAt func(dueS float64) float64) (tally Tally, surelyLate int64) {
	ticks := make([]Tick, (testLeadInS+testS)/TickS)
	for i := range ticks {
		ticks[i].Latencies = Latencies{}
	}
	for n := range testRate * (testLeadInS + testS) {
		dueS := float64(n) / testRate
		if atS := replyAt(dueS); int(atS/TickS) < len(ticks) {
			tick := &ticks[int(atS/TickS)]
			tick.Latencies[time.Duration((atS-dueS)*1e6)*time.Microsecond]++
			tick.Replies++
		}
	}
	window := Window{Rate: testRate, Connections: testRate * min(sla, time.Second).Seconds(), Fork: fork, SLA: sla, LeadInS: testLeadInS}
	var backlog float64
	for i, tick := range ticks {
		backlog += testRate*TickS - float64(tick.Replies)
		if tick.Backlog, tick.PodBacklog = backlog, backlog; i < testLeadInS/TickS {
			window.AddLeadIn(tick)
			continue
		}
		window.Add(tick)
		late, _ := window.SoFar()
		surelyLate = max(surelyLate, late)
	}
	return window.Close(), surelyLate
}

func TestOnlyTheWindowsOwnBacklogMakesRepliesLate(t *testing.T) {
	const ms = time.Millisecond
	slowEvery := func(n int, tookS float64) func(float64) float64 {
		var requests int
		return func(dueS float64) float64 {
			if requests++; requests%n == 0 {
				return dueS + tookS
			}
			return dueS + 0.001
		}
	}
	for _, fork := range []Fork{Giltene, DSB} {
		for name, c := range map[string]struct {
			sla     time.Duration
			replyAt func(float64) float64
			// These bound the late replies of a queue that is empty when the window opens.
			least, most int64
			estimates   bool
		}{
			"healthy":                          {200 * ms, finishes(2000, 0, 0), 0, 0, false},
			"stall in the lead-in":             {200 * ms, finishes(2000, 2, 10), 0, 0, true},
			"stall from the start, slow drain": {200 * ms, finishes(1020, 0, 8), 0, 0, true},
			"stall in the window":              {200 * ms, finishes(2000, 15, 17), 3500, 3700, false},
			"stall in the window, mid-drain":   {200 * ms, withStall(finishes(1100, 1, 9), 21, 2), 8000, 9000, true},
			"stall, then 5% overload":          {200 * ms, finishes(950, 2, 8), 14_700, 15_700, true},
			"9% overload within the SLA":       {2000 * ms, finishes(910, 0, 0), 0, 0, true},
			"12% overload":                     {2000 * ms, finishes(880, 0, 0), 2500, 3400, true},
			"0.4% overload within the SLA":     {100 * ms, finishes(996, 0, 0), 0, 0, true},
			"0.6% overload":                    {100 * ms, finishes(994, 0, 0), 3000, 4000, true},
			"slow tail":                        {100 * ms, slowEvery(20, 0.15), 1000, 1000, false},
			"always slow":                      {2000 * ms, slowEvery(1, 0.9), 0, 0, false},
		} {
			tally, surelyLate := play(fork, c.sla, c.replyAt)
			late := tally.Latencies.Above(c.sla)
			if late < c.least || late > c.most || (tally.Estimated > 0) != c.estimates || tally.Latencies.Above(-1) != tally.Replies {
				t.Errorf("%s, %s: %d of %d late, %d estimated", fork, name, late, tally.Replies, tally.Estimated)
			}
			if surelyLate > late || surelyLate < late*9/10 {
				t.Errorf("%s, %s: %d were surely late, and %d in the end", fork, name, surelyLate, late)
			}
		}
	}
}

// withStall delays every reply after a time.
func withStall(replyAt func(float64) float64, fromS, forS float64) func(float64) float64 {
	return func(dueS float64) float64 {
		atS := replyAt(dueS)
		if atS >= fromS {
			atS += forS
		}
		return atS
	}
}

func TestASteadyDelayOnPipelinedConnectionsIsNoBacklog(t *testing.T) {
	const sla = 100 * time.Millisecond
	if tally, _ := play(DSB, sla, func(dueS float64) float64 { return dueS + 0.3 }); tally.Latencies.Above(sla) != testRate*testS {
		t.Errorf("%d of %d are late", tally.Latencies.Above(sla), tally.Replies)
	}
}

func TestABacklogThatMovesBetweenProcessesIsStillInherited(t *testing.T) {
	for podGrowth, wantLate := range map[float64]bool{-10: false, 100: true} {
		window := Window{Rate: testRate, Connections: 200, Fork: Giltene, SLA: 200 * time.Millisecond}
		window.AddLeadIn(Tick{Backlog: 5000, PodBacklog: 10_000})
		for i := 1.0; i <= 10; i++ {
			window.Add(Tick{Latencies: Latencies{5 * time.Second: 400}, Replies: 400, Backlog: 5000 + 100*i, PodBacklog: 10_000 + podGrowth*i})
		}
		if tally := window.Close(); (tally.Latencies.Above(window.SLA) > 0) != wantLate || (tally.Inherited == 5000) != wantLate {
			t.Errorf("as the pod's backlog changes by %g a tick: %+v", podGrowth, tally)
		}
	}
}
