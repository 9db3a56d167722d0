package workflow

import (
	"context"
	"sync"

	"kneepoint/images/kneepoint/internal/record"
)

// observe adds what monitoring saw during a trial. Each observer has a time limit, and none can change the verdict or fail the step.
func (s Steps) observe(ctx context.Context, run record.Result, t *record.Trial, parts []record.Part) {
	if !t.End.After(t.Start) {
		return
	}
	// The observers read a copy, as each fills in fields of t while the other is at work.
	judged := *t
	var observers sync.WaitGroup
	observers.Go(func() { t.Usage, t.Power = s.measureUsage(ctx, run, judged, parts) })
	if judged.Verdict != record.Invalid {
		observers.Go(func() { t.Traces = s.sampleTraces(ctx, run, judged) })
	}
	observers.Wait()
	s.firedAlerts(ctx, run, t)
}
