package compare

import (
	"fmt"

	"kneepoint/images/kneepoint/internal/knee"
)

// What the latency ratio is taken from.
const (
	basisCommonRate = "common-rate"
	basisGiven      = "given"
)

// VsBaseline is a system's ratios. Above 1 is better, so the baseline's latency and price are on top.
type VsBaseline struct {
	Throughput knee.Ratio `json:"throughput"`
	PerServer  knee.Ratio `json:"per_server"`
	Latency    knee.Ratio `json:"latency"`
	Price      knee.Ratio `json:"price"`
	PerWatt    knee.Ratio `json:"per_watt"`
	// ThroughputValue and LatencyValue are price-performance: a ratio times Price.
	ThroughputValue knee.Ratio `json:"throughput_value"`
	LatencyValue    knee.Ratio `json:"latency_value"`

	// Ranges holds those of the ratios that have one, by their names in JSON.
	Ranges     map[string]knee.Range `json:"ranges,omitempty"`
	Difference knee.Difference       `json:"difference"`
	// LatencyBasis is common-rate between runs, and given where a CSV row's p99 is taken as it stands.
	LatencyBasis string `json:"latency_basis,omitempty"`
	// PerWattEstimated means that the watts of either system are an estimate.
	PerWattEstimated bool `json:"per_watt_estimated,omitempty"`
}

func (s *System) setAgainst(base *System) {
	v := VsBaseline{Throughput: knee.RatioOf(s.Knee, base.Knee), Price: knee.Ratio{Value: knee.Quotient(base.PricePerHour, s.PricePerHour)}}
	v.Latency, v.LatencyBasis = s.latencyRatio(base)
	var remark string
	if v.PerWatt, remark = s.perWattRatio(base); remark != "" {
		s.note("%s", remark)
	}
	if s == base {
		v.Throughput, v.Latency.Range, v.PerWatt.Range = knee.Ratio{Value: new(1.0)}, knee.Range{}, knee.Range{}
	}
	v.PerServer = v.Throughput.Times(new(float64(base.Servers) / float64(s.Servers)))
	v.PerWattEstimated = v.PerWatt.Value != nil && (s.Power.Estimated || base.Power.Estimated)
	v.ThroughputValue, v.LatencyValue = v.Throughput.Times(v.Price.Value), v.Latency.Times(v.Price.Value)
	v.Difference = v.Throughput.Difference()

	v.Ranges = map[string]knee.Range{}
	for name, ratio := range map[string]knee.Ratio{
		"throughput": v.Throughput, "per_server": v.PerServer, "per_watt": v.PerWatt, "throughput_value": v.ThroughputValue,
		"latency": v.Latency, "latency_value": v.LatencyValue,
	} {
		if ratio.Range.Low != nil || ratio.Range.High != nil {
			v.Ranges[name] = ratio.Range
		}
	}
	s.VsBaseline = v
}

// latencyRatio never divides two runs' latencies at their own knees, which are different loads and both on a cliff.
func (s *System) latencyRatio(base *System) (knee.Ratio, string) {
	own, other, basis := s.AtKnee, base.AtKnee, basisGiven
	if s.saved != nil && base.saved != nil {
		own, other, basis = s.AtCommonRate, base.AtCommonRate, basisCommonRate
	}
	if own == nil || other == nil || own.P99MS == nil || other.P99MS == nil {
		return knee.Ratio{}, ""
	}
	return knee.Ratio{Value: other.P99MS, Range: other.P99Range}.Over(knee.Ratio{Value: own.P99MS, Range: own.P99Range}), basis
}

// perWattRatio also returns a sentence on why there is no ratio, or on what weakens it.
func (s *System) perWattRatio(base *System) (ratio knee.Ratio, remark string) {
	own, other := s.Power, base.Power
	switch {
	case own == nil || other == nil:
		return knee.Ratio{}, ""
	case own.Scope != other.Scope:
		return knee.Ratio{}, fmt.Sprintf("Its watts cover the %s and the baseline's the %s, so they are not divided.", own.Scope, other.Scope)
	case !s.exact() || !base.exact():
		// Efficiency rises with load, so a system that was never pushed to its knee would look wasteful.
		return knee.Ratio{}, "Rates per watt are compared only between exact knees."
	case own.Estimated != other.Estimated:
		remark = "Its ratio per watt sets an estimate against a measurement."
	case own.Source != other.Source:
		remark = "Its watts and the baseline's come from different kinds of meter, which may not agree."
	}
	// The true knee may be off the rate that the watts are for. If watts don't follow the rate at all, the ratio has
	// all of the knees' doubt. If they follow it in step, it has only their own scatter. The range spans both cases.
	watts := knee.Ratio{Value: &own.Watts, Range: own.WattsRange}.Over(knee.Ratio{Value: &other.Watts, Range: other.WattsRange})
	fixed := knee.RatioOf(s.Knee, base.Knee).Over(watts)
	ratio = knee.Ratio{Value: new(own.RPS / other.RPS)}.Over(watts)
	if fixed.Range != (knee.Range{}) {
		low, high := ratio.Ends()
		ratio.Range = knee.Range{Low: new(min(*low, *fixed.Range.Low)), High: new(max(*high, *fixed.Range.High)), Confidence: fixed.Range.Confidence}
	}
	return ratio, remark
}
