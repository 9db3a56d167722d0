package summary

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

type point struct{ percentile, ms float64 }

// percentiles is as much of a latency distribution as a report prints.
type percentiles struct {
	points []point
	// detailed means that the points are close enough for the next one up to stand for a percentile.
	detailed bool
}

func (p *percentiles) add(percentile, ms float64) {
	if percentile >= 0 && percentile <= 100 {
		p.points = append(p.points, point{percentile, ms})
	}
}

// at is the printed value or, in a detailed spectrum, that of the next row up.
func (p percentiles) at(percentile float64) *float64 {
	sorted := slices.SortedStableFunc(slices.Values(p.points), func(a, b point) int { return cmp.Compare(a.percentile, b.percentile) })
	for _, row := range sorted {
		if row.percentile == percentile || (p.detailed && row.percentile > percentile) {
			return &row.ms
		}
	}
	return nil
}

func (p percentiles) describe(o *record.Outcome) {
	o.P50MS, o.P90MS, o.P99MS, o.P999MS, o.MaxMS = p.at(50), p.at(90), p.at(99), p.at(99.9), p.at(100)
	o.SLAPercentileMS = p.at(o.Spec.SLA.Percentile)
}

func (p percentiles) slowestMS() (slowest float64) {
	for _, row := range p.points {
		slowest = max(slowest, row.ms)
	}
	return slowest
}

// quickestMS is the minimum, or zero if that isn't printed.
func (p percentiles) quickestMS() float64 {
	quickest, _ := lo.Find(p.points, func(row point) bool { return row.percentile == 0 })
	return quickest.ms
}

// above bounds how many of count samples took longer than limitMS, by the printed percentiles on either side of it.
func (p percentiles) above(limitMS float64, count int64) bounds {
	slow := bounds{most: count}
	for _, row := range p.points {
		beyond := spec.SLA{Percentile: row.percentile}.Allowed(count)
		if row.ms > limitMS {
			slow.least = max(slow.least, min(beyond+1, count))
		} else {
			slow.most = min(slow.most, beyond)
		}
	}
	// A percentile that was rounded down to the limit can contradict a more exact row.
	slow.most = max(slow.most, slow.least)
	return slow
}
