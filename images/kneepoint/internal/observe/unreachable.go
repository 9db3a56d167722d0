package observe

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/common/model"
)

const (
	// A target that didn't answer in this time before the window either is broken, not cut off.
	lookBack = 2 * time.Minute
	// A node that answers one target this close to failing another is slow, not cut off.
	sameMoment = 2500 * time.Millisecond
)

// Unreachable names the hosts that at some moment of the window answered none of Prometheus's scrapes.
func Unreachable(ctx context.Context, prometheus Prometheus, hosts []Host, during Window) ([]string, error) {
	wider := Window{Start: during.Start.Add(-lookBack), End: during.End.Add(sameMoment)}
	targets, err := wider.Read(ctx, prometheus, "up{instance=~"+AnyOf(hosts)+"}")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, host := range hosts {
		var answered, missed []time.Time
		for _, target := range targets {
			if !host.Is(target.Metric[model.InstanceLabel]) || !slices.ContainsFunc(target.Values, func(s model.SamplePair) bool { return s.Value == 1 }) {
				continue
			}
			for _, sample := range target.Values {
				if at := sample.Timestamp.Time(); sample.Value == 1 {
					answered = append(answered, at)
				} else if at.After(during.Start) && at.Before(during.End) {
					missed = append(missed, at)
				}
			}
		}
		if slices.ContainsFunc(missed, func(miss time.Time) bool {
			return !slices.ContainsFunc(answered, func(at time.Time) bool { return at.Sub(miss).Abs() < sameMoment })
		}) {
			names = append(names, host.Name)
		}
	}
	return names, nil
}
