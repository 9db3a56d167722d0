package observe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/kneepoint/internal/record"
)

// Values of the parameter power that name no sensor.
const (
	AutoSensor = "auto"
	NoPower    = "none"
)

// NoSensor is the error of a search that found nothing.
type NoSensor struct {
	// Lacking says, for each kind of sensor, which series which nodes lack.
	Lacking []string
}

func (n NoSensor) Error() string {
	return "Prometheus has no reading of " + strings.Join(n.Lacking, "; ")
}

// FindMeter returns the first sensor of a source, or of any if that is AutoSensor, that every host has at a moment.
// Hosts with different sensors have none, as watts of different scopes can't be added.
func FindMeter(ctx context.Context, prometheus Prometheus, source string, hosts []Host, at time.Time) (record.Meter, error) {
	candidates := slices.DeleteFunc(slices.Clone(sensors), func(s sensor) bool { return source != AutoSensor && s.Source != source })
	if len(candidates) == 0 {
		return record.Meter{}, fmt.Errorf("%q is no kind of sensor", source)
	}
	alive, err := liveSeries(ctx, prometheus, candidates, hosts, at)
	if err != nil {
		return record.Meter{}, err
	}

	var absent NoSensor
	for i, candidate := range candidates {
		lack := candidate.lack(alive, hosts)
		if lack == "" {
			return record.Meter{Source: candidate.Source, Scope: candidate.Scope}, nil
		}
		if i == 0 || candidates[i-1].Source != candidate.Source {
			absent.Lacking = append(absent.Lacking, lack)
		}
	}
	return record.Meter{}, absent
}

// liveSeries returns the series that give a reading, by their zone's selector.
func liveSeries(ctx context.Context, prometheus Prometheus, candidates []sensor, hosts []Host, at time.Time) (map[string]*model.Vector, error) {
	alive := map[string]*model.Vector{}
	group, ctx := errgroup.WithContext(ctx)
	for _, candidate := range candidates {
		for _, z := range candidate.Zones {
			if alive[z.Selector] != nil {
				continue
			}
			answer := new(model.Vector)
			alive[z.Selector] = answer
			group.Go(func() (err error) {
				*answer, err = prometheus.At(ctx, withHosts(z.alive(), hosts), at)
				return err
			})
		}
	}
	return alive, group.Wait()
}

// lack names the first zone that some hosts don't have, and those hosts.
func (s sensor) lack(alive map[string]*model.Vector, hosts []Host) string {
	for _, z := range s.Zones {
		without := NamesOf(lo.Reject(hosts, func(host Host, _ int) bool {
			return slices.ContainsFunc(*alive[z.Selector], func(sample *model.Sample) bool { return host.Is(sample.Metric[z.Node]) })
		}))
		if len(without) > 0 {
			return z.Series + " for " + strings.Join(without, ", ")
		}
	}
	return ""
}
