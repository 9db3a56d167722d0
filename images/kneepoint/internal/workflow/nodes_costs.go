package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
)

// addCosts returns the first reason for which watts could not be read.
func (s Steps) addCosts(ctx context.Context, run nodebench.Result, scores []nodebench.Score) (unpowered error) {
	ctx, cancel := context.WithTimeout(ctx, costingTimeout)
	defer cancel()
	alike := len(run.Twins()) == 1
	watts := func(nodebench.Score) (float64, error) { return 0, nil }
	if run.Power != nil && (alike || !run.Power.Estimated) {
		prometheus, target, err := s.observed(ctx, run.Result)
		if unpowered = err; err == nil {
			watts = func(of nodebench.Score) (float64, error) { return wattsOf(ctx, prometheus, target, run, of) }
		}
	}
	for i, measured := range scores {
		if measured.Status != nodebench.Measured {
			continue
		}
		price := 0.0
		if alike {
			price = run.Plan.System.PricePerHour * float64(len(run.Nodes.Named(measured.Node)))
		}
		drawn, err := watts(measured)
		unpowered = cmp.Or(unpowered, err)
		scores[i].Cost(drawn, price)
	}
	return unpowered
}

// wattsOf is the mean power of a score's own nodes while its iterations ran.
func wattsOf(ctx context.Context, prometheus observe.Prometheus, target observe.Target, run nodebench.Result, of nodebench.Score) (float64, error) {
	target.Machines = slices.DeleteFunc(slices.Clone(target.Machines), func(m observe.Machine) bool { return of.Node != "" && m.Name != of.Node })
	during := observe.Window{Start: of.Start, End: of.End}
	var reading *record.PowerReading
	var err error
	if run.Power.Estimated {
		var used record.Usage
		if used, err = observe.MeasureUsage(ctx, prometheus, target, during, 0); err == nil {
			reading, err = estimateOf(run.Plan.Power).Read(used.Nodes)
		}
	} else {
		reading, err = observe.MeasurePower(ctx, prometheus, *run.Power, target.Hosts(), during)
	}
	if err != nil {
		return 0, fmt.Errorf("for %s, %w", of.Title(), err)
	}
	return reading.Watts, nil
}
