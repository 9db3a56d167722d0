package load

import (
	"context"
	"errors"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/record"
)

// wrk2Trial adds up the processes of a measured run, while they run and once they have ended.
type wrk2Trial struct {
	job
	*wrk2Books
	watch *schedulerWatch
	meter cpuMeter
}

func (w wrk2Driver) newTrial(idle time.Duration) *wrk2Trial {
	return &wrk2Trial{
		job: w.job, watch: watchScheduler(knee.DelayLimit(w.SLA)), meter: newCPUMeter(),
		wrk2Books: newWrk2Books(w.Load, w.processes, w.request.Duration, idle),
	}
}

// abortWhenHopeless cuts every process short once the trial can't pass. blank is the part before any load.
func (t *wrk2Trial) abortWhenHopeless(ctx context.Context, blank record.Part) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(seconds(wrk2.TickS)):
		}
		if now := time.Now(); t.hopeless(now, blank) {
			t.cutShort(now)
			return
		}
	}
}

func (t *wrk2Trial) hopeless(now time.Time, part record.Part) bool {
	elapsed := t.elapsed(now)
	if elapsed < milliseconds(earliestAbortMS) || elapsed >= t.request.Duration {
		return false
	}
	_, pause := t.watch.pauses()
	counted := lo.Map(t.ledgers, func(ledger *wrk2Ledger, _ int) record.Part { return ledger.soFar(now, pause) })
	var cpu time.Duration
	for _, pid := range t.watch.followed() {
		used, _ := cpuSoFar(pid)
		cpu += used
	}
	if t.addUp(&part, counted, cpu, elapsed) != nil {
		return false
	}
	if part.Rate = t.rate; knee.ShortOfResources(part) || part.Unsent > t.SLA.Allowed(part.Replies)+int64(t.rate/10) {
		// Only wrong replies are surely the application's.
		part.Late, part.Unanswered = 0, 0
	}
	return knee.Hopeless(part.Counts, part.Pacing, t.request.planned(), t.SLA)
}

// fill is for after the processes have ended, having used this much CPU.
func (t *wrk2Trial) fill(part *record.Part, runs []wrk2Run, cpu time.Duration) (err error) {
	_, pause := t.watch.pauses()
	counted := make([]record.Part, len(runs))
	for i, run := range runs {
		if run.err != nil {
			return run.err
		}
		if counted[i], err = t.ledgers[i].count(run.record, pause, timelineStepS(t.request.Duration)); err != nil {
			return err
		}
	}
	if err := t.addUp(part, counted, cpu, counted[0].End.Sub(counted[0].Start)); err != nil {
		return err
	}
	part.Aborted = t.cut.Err() != nil
	if part.Aborted && !knee.Hopeless(part.Counts, record.Pacing{}, part.Due, t.SLA) {
		return errors.New("wrk2 was stopped early, but its final counts don't show that the trial had failed")
	}
	return nil
}

// addUp gives part the sum of the processes' counts, and the evidence on the generator.
func (t *wrk2Trial) addUp(part *record.Part, counted []record.Part, cpu, window time.Duration) error {
	part.Rate = 0 // Absorb adds the processes' rates, which come to the same.
	var slowestIdleMS *float64
	for _, process := range counted {
		if lo.FromPtr(process.IdleLatencyMS) > lo.FromPtr(slowestIdleMS) {
			slowestIdleMS = process.IdleLatencyMS
		}
		if err := knee.Absorb(part, process); err != nil {
			return err
		}
	}
	if t.ledgers[0].process.group != t.ledgers[len(t.ledgers)-1].process.group {
		// Each type has connections in proportion to its rate, so the slowest runs out of them first.
		part.IdleLatencyMS = slowestIdleMS
	}
	overdue, longest := t.watch.pauses()
	t.meter.describe(&part.Generator, cpu, part.Generator.Threads)
	part.Generator.RunnableShare = t.watch.runnableShare(part.Generator.Threads)
	part.Generator.PausedShare = rounded(overdue.Seconds() / (t.ledgers[0].process.unmeasuredS() + window.Seconds()))
	if part.Delayed = int64(overdue.Seconds() * float64(t.rate)); part.Delayed > 0 {
		part.Burst = int64(longest.Seconds() * float64(t.rate))
	}
	// A request costs wrk2 some tens of microseconds. Far more goes on polling a connection that was closed.
	part.Spinning = part.Spinning || *part.Generator.CPUCores > 0.001*float64(part.Replies)/window.Seconds()
	return nil
}
