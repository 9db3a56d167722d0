package page

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
)

// Axis spans the values drawn on it.
type Axis struct {
	Label string
	// Log is ignored if a value isn't positive.
	Log      bool
	FromZero bool
	// Ticks replace the automatic ones.
	Ticks []Tick
}

// Tick is a labelled place on an axis.
type Tick = plot.Tick

// apply fits an axis with room for most ticks to finite values, leaving shares of its span free at the two ends.
func (a Axis) apply(axis *plot.Axis, values []float64, most int, before, after float64) {
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high := slices.Min(values), slices.Max(values)
	var ticks []plot.Tick
	if a.Log && low > 0 {
		span := max(high/low, 3)
		axis.Scale, axis.Min, axis.Max = plot.LogScale{}, low/math.Pow(span, before), high*math.Pow(span, after)
		ticks = logTicks(axis.Min, axis.Max, most+2)
	} else {
		if a.FromZero {
			low, high = min(low, 0), max(high, 0)
		}
		span := high - low
		if span <= math.Abs(high)*1e-9 {
			span = max(math.Abs(high), 1)
		}
		axis.Min, axis.Max = low-span*before, high+span*after
		if low >= 0 {
			axis.Min = max(axis.Min, 0)
		}
		ticks = linearTicks(axis.Min, axis.Max, most)
	}
	if a.Ticks != nil {
		ticks = slices.Clone(a.Ticks)
	}
	ticks = slices.DeleteFunc(ticks, func(tick plot.Tick) bool { return tick.Value < axis.Min || tick.Value > axis.Max })
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}

// linearTicks fall on multiples of 1, 2 or 5. The library's own take no account of the room, and have no separators.
func linearTicks(low, high float64, most int) (ticks []plot.Tick) {
	least := (high - low) / float64(most+1)
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * decade
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*decade >= least {
			step = multiple * decade
		}
	}
	for i := range most + 2 {
		value := (math.Ceil(low/step) + float64(i)) * step
		ticks = append(ticks, plot.Tick{Value: value, Label: decimals(value, -int(math.Floor(math.Log10(step))))})
	}
	return ticks
}

func logTicks(low, high float64, most int) (ticks []plot.Tick) {
	for _, multiples := range [][]float64{{1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1}} {
		ticks = nil
		for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
			for _, multiple := range multiples {
				if value := multiple * math.Pow(10, power); value >= low && value <= high {
					ticks = append(ticks, plot.Tick{Value: value, Label: Number(value)})
				}
			}
		}
		if len(ticks) <= most {
			break
		}
	}
	return ticks
}
