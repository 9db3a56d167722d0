package workflow

import (
	"context"
	"time"

	"kneepoint/images/kneepoint/internal/record"
)

const (
	alertsTimeout = 2 * time.Second
	// ruleInterval is that of alerts/run.yaml.
	ruleInterval = 3 * time.Second
)

// firedAlerts sets t.Alerts. If they can't be read it warns, so that an empty list doesn't pass for a quiet trial.
func (s Steps) firedAlerts(ctx context.Context, run record.Result, t *record.Trial) {
	// Without a window the trial never ran. In a shorter one the rules may not have been evaluated.
	if t.Start.IsZero() || t.End.Sub(t.Start) < ruleInterval {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, alertsTimeout)
	defer cancel()
	prometheus, err := s.prometheus(ctx, run.Plan.Monitoring)
	if err == nil {
		t.Alerts, err = prometheus.FiredAlerts(ctx, run.Run, t.Start, t.End)
	}
	if err != nil {
		t.Warnings = append(t.Warnings, "alerts were not measured: "+err.Error())
	}
}
