package workflow

import (
	"context"
	"sync"

	"kneepoint/images/kneepoint/internal/record"
)

// observe adds what monitoring saw during a trial. None of it can change the verdict, or fail the step.
func (s Steps) observe(ctx context.Context, run record.Result, t *record.Trial) {
	if !t.End.After(t.Start) {
		return
	}
	// Each fills in fields of its own.
	var observers sync.WaitGroup
	observers.Go(func() { s.measureUsage(ctx, run, t) })
	if t.Verdict != record.Invalid {
		observers.Go(func() {
			if sample := s.sampleTraces(ctx, run, t); sample != nil {
				if err := s.store().SaveTraces(ctx, run.Run, t.Number, sample); err != nil {
					s.say("Warning: the sample of traces was not saved: %v", err)
				}
			}
		})
	}
	observers.Wait()
	s.firedAlerts(ctx, run, t)
}
