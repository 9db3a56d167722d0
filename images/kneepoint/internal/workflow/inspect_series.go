package workflow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// A trial's window is by a node's clock and most samples are by Prometheus's.
const allowedClockSkew = 2 * time.Second

// checkSeries notes the series that the measured nodes lack, as a knee needs none of them, and chooses the run's meter.
// Only a sensor that was asked for by name and is absent is a problem.
func (s Steps) checkSeries(ctx context.Context, run *record.Result) []error {
	everyLane := *run
	everyLane.Nodes.Measured = run.MeasuredInAllLanes()
	prometheus, target, err := s.observed(ctx, everyLane)
	if err != nil {
		return []error{err}
	}
	missing, err := observe.MissingSeries(ctx, prometheus, target.Hosts(), time.Time{})
	if err != nil {
		missing = []string{fmt.Sprintf("Whether Prometheus has the nodes' series is unknown: %v.", err)}
	}
	run.Note(record.NoteMonitoring, missing...)
	if skew := clockSkew(ctx, prometheus); skew > allowedClockSkew {
		run.Notef(record.NoteMonitoring, "Prometheus's clock is at least %s from this node's, which shifts the window of each trial's CPU and power.",
			skew.Truncate(time.Second))
	}
	if err := s.chooseMeter(ctx, prometheus, target.Hosts(), run); err != nil {
		return []error{err}
	}
	return nil
}

// clockSkew is how far Prometheus's present is outside the time that asking for it took, or 0 if it doesn't say.
func clockSkew(ctx context.Context, prometheus observe.Prometheus) time.Duration {
	asked := time.Now()
	present, err := prometheus.At(ctx, "vector(time())", time.Time{})
	if err != nil || len(present) == 0 {
		return 0
	}
	theirs := time.UnixMilli(int64(math.Round(float64(present[0].Value) * 1000)))
	return max(0, asked.Sub(theirs), time.Until(theirs))
}

func (s Steps) chooseMeter(ctx context.Context, prometheus observe.Prometheus, hosts []observe.Host, run *record.Result) error {
	asked := run.Plan.Power
	if run.Nodes.SharedMachine && !run.Nodes.Lab {
		run.Note(record.NoteNoPower, "Power is not measured, as nodes that share a machine would each count all of its watts.")
		return nil
	}
	reason := errors.New("the parameter power is none")
	if asked.Source != observe.NoPower {
		var meter record.Meter
		if meter, reason = observe.FindMeter(ctx, prometheus, asked.Source, hosts, time.Time{}); reason == nil {
			run.Power = &meter
			if asked.PeakWatts > 0 {
				run.Notef(record.NoteUnusedEstimate, "idle-watts and peak-watts are not used, as the nodes have a sensor (%s); power=none gives the estimate.", meter.Source)
			}
			return nil
		}
		if asked.Source != observe.AutoSensor {
			return fmt.Errorf("power: %s can't be read: %w", asked.Source, reason)
		}
	}

	var absent observe.NoSensor
	if errors.As(reason, &absent) {
		s.say("%v.", absent)
		reason = errors.New("the measured nodes have no sensor in common")
	}
	switch {
	case asked.PeakWatts > 0:
		run.Power = new(estimateOf(asked).Meter(record.NodeNames(run.Nodes.Measured)))
		run.Notef(record.NoteEstimatedPower, "Power is an estimate from CPU use, between %g W and %g W a node, as %v.", asked.IdleWatts, asked.PeakWatts, reason)
	case asked.Source != observe.NoPower:
		run.Notef(record.NoteNoPower, "Power is not measured, as %v. idle-watts and peak-watts give an estimate.", reason)
	}
	return nil
}

func estimateOf(asked spec.Power) observe.PowerEstimate {
	return observe.PowerEstimate{IdleWatts: asked.IdleWatts, PeakWatts: asked.PeakWatts}
}
