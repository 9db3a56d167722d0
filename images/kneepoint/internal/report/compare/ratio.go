package compare

import (
	"cmp"
	"encoding/json"
	"math"

	"kneepoint/images/kneepoint/internal/record"
)

// Ratio is a figure over the baseline's, turned so that above 1 is better. Its JSON is its value alone.
type Ratio struct {
	// Value is nil if either figure is unknown, or is only a bound.
	Value *float64
	Range Range
}

// MarshalJSON implements json.Marshaler.
func (r Ratio) MarshalJSON() ([]byte, error) { return json.Marshal(r.Value) }

// Range is the doubt about a ratio. An end that nothing limits is nil.
type Range struct {
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Confidence is set only if every figure behind the ratio has a confidence interval. Without it, noise may carry the ratio further.
	Confidence *float64 `json:"confidence"`
}

// Difference is what can be said of a knee against the baseline's.
type Difference string

// The differences.
const (
	Higher Difference = "higher"
	Lower  Difference = "lower"
	Same   Difference = "same"
	// WithinNoise means that the range of the ratio holds 1.
	WithinNoise Difference = "within-noise"
	// Unknown means that a knee is missing, or that bounds leave the order open.
	Unknown Difference = "unknown"
)

// asRatio lets a knee be divided, written and drawn as a ratio is. A bound has one end and no value.
func asRatio(knee *record.Knee) Ratio {
	switch {
	case knee == nil:
		return Ratio{}
	case knee.Bound == record.AtLeast:
		return Ratio{Range: Range{Low: &knee.RPS}}
	case knee.Bound == record.Below:
		return Ratio{Range: Range{High: &knee.RPS}}
	}
	return Ratio{&knee.RPS, Range{knee.Low, knee.High, knee.Confidence}}
}

// kneeRatio divides two knees, either of which may be nil.
func kneeRatio(knee, base *record.Knee) Ratio { return asRatio(knee).over(asRatio(base)) }

// over divides two figures whose errors are independent.
func (r Ratio) over(base Ratio) Ratio {
	value := quotient(r.Value, base.Value)
	low, high := r.ends()
	baseLow, baseHigh := base.ends()
	switch confidence := r.Range.Confidence; {
	case r.Range == Range{} && base.Range == Range{}:
		return Ratio{Value: value}
	case value == nil || confidence == nil || base.Range.Confidence == nil || *confidence != *base.Range.Confidence:
		return Ratio{value, Range{Low: quotient(low, baseHigh), High: quotient(high, baseLow)}}
	}
	// On a log scale the errors add in squares, each on its own side (the MOVER interval).
	below := math.Hypot(math.Log(*r.Value / *low), math.Log(*baseHigh / *base.Value))
	above := math.Hypot(math.Log(*high / *r.Value), math.Log(*base.Value / *baseLow))
	return Ratio{value, Range{new(*value * math.Exp(-below)), new(*value * math.Exp(above)), r.Range.Confidence}}
}

// ends returns the least and the most that the figure may be.
func (r Ratio) ends() (low, high *float64) {
	return cmp.Or(r.Range.Low, r.Value), cmp.Or(r.Range.High, r.Value)
}

func (r Ratio) difference() Difference {
	low, high := r.ends()
	switch {
	case low != nil && high != nil && *low == 1 && *high == 1:
		return Same
	case low != nil && *low >= 1:
		return Higher
	case high != nil && *high <= 1:
		return Lower
	case r.Value != nil:
		return WithinNoise
	}
	return Unknown
}

// times scales a ratio by a factor that has no doubt of its own. With no factor there is no ratio.
func (r Ratio) times(factor *float64) Ratio {
	if factor == nil {
		return Ratio{}
	}
	return Ratio{product(r.Value, factor), Range{product(r.Range.Low, factor), product(r.Range.High, factor), r.Range.Confidence}}
}

func product(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(*a * *b)
}

func quotient(a, b *float64) *float64 {
	if a == nil || b == nil || *a <= 0 || *b <= 0 {
		return nil
	}
	return new(*a / *b)
}
