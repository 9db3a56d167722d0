package compare

import "fmt"

// What the latency ratio is taken from.
const (
	basisCommonRate = "common-rate"
	basisGiven      = "given"
)

// VsBaseline is a system's ratios. Above 1 is better, so the baseline's latency and price are on top.
type VsBaseline struct {
	Throughput Ratio `json:"throughput"`
	PerServer  Ratio `json:"per_server"`
	Latency    Ratio `json:"latency"`
	Price      Ratio `json:"price"`
	PerWatt    Ratio `json:"per_watt"`
	// ThroughputValue and LatencyValue are price-performance: a ratio times Price.
	ThroughputValue Ratio `json:"throughput_value"`
	LatencyValue    Ratio `json:"latency_value"`

	// Ranges holds those of the ratios that have one, by their names in JSON.
	Ranges     map[string]Range `json:"ranges,omitempty"`
	Difference Difference       `json:"difference"`
	// LatencyBasis is common-rate between runs, and given where a CSV row's p99 is taken as it stands.
	LatencyBasis string `json:"latency_basis,omitempty"`
	// PerWattEstimated means that the watts of either system are an estimate.
	PerWattEstimated bool `json:"per_watt_estimated,omitempty"`
}

func (s *System) setAgainst(base *System) {
	v := VsBaseline{Throughput: kneeRatio(s.Knee, base.Knee), Price: Ratio{Value: quotient(base.PricePerHour, s.PricePerHour)}}
	v.Latency, v.LatencyBasis = s.latencyRatio(base)
	var remark string
	if v.PerWatt, remark = s.perWattRatio(base); remark != "" {
		s.note("%s", remark)
	}
	if s == base {
		v.Throughput, v.Latency.Range, v.PerWatt.Range = Ratio{Value: new(1.0)}, Range{}, Range{}
	}
	v.PerServer = v.Throughput.times(new(float64(base.Servers) / float64(s.Servers)))
	v.PerWattEstimated = v.PerWatt.Value != nil && (s.Power.Estimated || base.Power.Estimated)
	v.ThroughputValue, v.LatencyValue = v.Throughput.times(v.Price.Value), v.Latency.times(v.Price.Value)
	v.Difference = v.Throughput.difference()

	v.Ranges = map[string]Range{}
	for name, ratio := range map[string]Ratio{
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
func (s *System) latencyRatio(base *System) (Ratio, string) {
	own, other, basis := s.AtKnee, base.AtKnee, basisGiven
	if s.saved != nil && base.saved != nil {
		own, other, basis = s.AtCommonRate, base.AtCommonRate, basisCommonRate
	}
	if own == nil || other == nil || own.P99MS == nil || other.P99MS == nil {
		return Ratio{}, ""
	}
	return Ratio{other.P99MS, other.P99Range}.over(Ratio{own.P99MS, own.P99Range}), basis
}

// perWattRatio also returns a sentence on why there is no ratio, or on what weakens it.
func (s *System) perWattRatio(base *System) (ratio Ratio, remark string) {
	own, other := s.Power, base.Power
	switch {
	case own == nil || other == nil:
		return Ratio{}, ""
	case own.Scope != other.Scope:
		return Ratio{}, fmt.Sprintf("Its watts cover the %s and the baseline's the %s, so they are not divided.", own.Scope, other.Scope)
	case !s.exact() || !base.exact():
		// Efficiency rises with load, so a system that was never pushed to its knee would look wasteful.
		return Ratio{}, "Requests per watt are compared only between exact knees."
	case own.Estimated != other.Estimated:
		remark = "Its ratio of requests per watt sets an estimate against a measurement."
	case own.Source != other.Source:
		remark = "Its watts and the baseline's come from different kinds of meter, which may not agree."
	}
	// The true knee may be off the rate that the watts are for. If watts don't follow the rate at all, the ratio has
	// all of the knees' doubt. If they follow it in step, it has only their own scatter. The range spans both cases.
	watts := Ratio{&own.Watts, own.WattsRange}.over(Ratio{&other.Watts, other.WattsRange})
	fixed := kneeRatio(s.Knee, base.Knee).over(watts)
	ratio = Ratio{Value: new(own.RPS / other.RPS)}.over(watts)
	if fixed.Range != (Range{}) {
		low, high := ratio.ends()
		ratio.Range = Range{new(min(*low, *fixed.Range.Low)), new(max(*high, *fixed.Range.High)), fixed.Range.Confidence}
	}
	return ratio, remark
}
