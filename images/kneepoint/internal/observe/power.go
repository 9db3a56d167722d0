package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/kneepoint/internal/record"
)

var errDeadSensor = errors.New("the sensor reads 0 W")

// MeasurePower returns the hosts' mean power over a window, from the sensor that FindMeter gave.
func MeasurePower(ctx context.Context, prometheus Prometheus, m record.Meter, hosts []Host, w Window) (*record.PowerReading, error) {
	i := slices.IndexFunc(sensors, func(s sensor) bool { return s.Source == m.Source && s.Scope == m.Scope })
	if i < 0 {
		return nil, fmt.Errorf("no sensor has the source %q and the scope %q", m.Source, m.Scope)
	}
	zones := sensors[i].Zones
	series, wanted := make([]Series, len(zones)), make([]model.Vector, len(zones))
	group, ctx := errgroup.WithContext(ctx)
	for i, z := range zones {
		group.Go(func() (err error) {
			series[i], err = w.Read(ctx, prometheus, withHosts(z.Selector, hosts))
			return err
		})
		if z.Only != "" {
			group.Go(func() (err error) {
				wanted[i], err = prometheus.At(ctx, withHosts(z.Only, hosts), w.End)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	reading := &record.PowerReading{ByNode: map[string]float64{}}
	for _, host := range hosts {
		for i, z := range zones {
			watts, err := z.watts(w, z.of(host, series[i], wanted[i]))
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", z.Series, host.Name, err)
			}
			addWatts(reading, host.Name, watts)
		}
	}
	return reading, nil
}

// of keeps the series that count for a host.
func (z zone) of(host Host, series Series, wanted model.Vector) Series {
	return series.Keep(func(labels model.Metric) bool {
		return host.Is(labels[z.Node]) && (z.Only == "" || slices.ContainsFunc(wanted, func(sample *model.Sample) bool {
			return host.Is(sample.Metric[z.Node]) && z.identity(sample.Metric) == z.identity(labels)
		}))
	})
}

func (z zone) watts(w Window, series Series) (float64, error) {
	statistic := meanOfReadings
	if z.Joules {
		statistic = Window.Rate
	}
	parts, err := w.Each(series, z.identity, statistic)
	if err != nil {
		return 0, err
	}
	if z.Nested {
		parts = []float64{slices.Max(parts)}
	}
	if slices.Min(parts) <= 0 {
		return 0, errDeadSensor
	}
	return lo.Sum(parts), nil
}

// meanOfReadings leaves out the zeros with which a BMC answers when it has no reading.
func meanOfReadings(w Window, samples []model.SamplePair) (float64, error) {
	readings := slices.DeleteFunc(slices.Clone(samples), func(sample model.SamplePair) bool { return sample.Value <= 0 })
	if len(readings) == 0 {
		return 0, nil
	}
	return w.Mean(readings)
}

func addWatts(r *record.PowerReading, node string, watts float64) {
	r.ByNode[node] += watts
	r.Watts += watts
}
