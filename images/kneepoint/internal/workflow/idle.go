package workflow

import (
	"context"
	"fmt"
	"time"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
)

// Idle leaves the application without load for a while, and saves the watts that the nodes drew.
// An estimate has its idle watts already, and so has a step that is repeated.
func (s Steps) Idle(ctx context.Context, run record.Result) error {
	if run.Power == nil || run.Power.Idle != nil {
		return nil
	}
	start := time.Now()
	idle := observe.Window{Start: start, End: start.Add(time.Duration(run.Plan.Power.IdleS) * time.Second)}
	s.say("Reading idle power for %s", idle.Length())
	if err := poll.Sleep(ctx, idle.Length()); err != nil {
		return err
	}

	var reading *record.PowerReading
	prometheus, target, err := s.observed(ctx, run)
	if err == nil {
		reading, err = observe.MeasurePower(ctx, prometheus, *run.Power, target.Hosts(), idle)
	}
	if err != nil {
		note := fmt.Sprintf("Idle power is not measured: %v.", err)
		s.say("Note: %s", note)
		return s.Runs.Update(ctx, run.Run, func(saved *record.Result) { saved.Note(record.NoteNoIdlePower, note) })
	}
	s.say("Idle: %.1f W (%s, %s)", reading.Watts, run.Power.Source, run.Power.Scope)
	meter := *run.Power
	meter.Idle = reading
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) { saved.Power = &meter })
}
