package knee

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

// Range is the doubt about a ratio or a figure. An end that nothing limits is nil.
type Range struct {
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Confidence is set only if every figure behind the ratio has a confidence interval. Without it, noise may carry the ratio further.
	Confidence *float64 `json:"confidence"`
}

// Interval is the confidence interval between two ends. It is empty without both.
func Interval(low, high *float64) Range {
	if low == nil || high == nil {
		return Range{}
	}
	return Range{low, high, new(Confidence)}
}

// Holds reports whether the range has both ends, is above zero, and encloses a value.
func (r Range) Holds(value float64) bool {
	return r.Low != nil && r.High != nil && 0 < *r.Low && *r.Low <= value && value <= *r.High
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

// AsRatio lets a knee be divided, written and drawn as a ratio is. A bound has one end and no value.
func AsRatio(knee *record.Knee) Ratio {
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

// RatioOf divides two knees, either of which may be nil.
func RatioOf(knee, base *record.Knee) Ratio { return AsRatio(knee).Over(AsRatio(base)) }

// Over divides two figures whose errors are independent.
func (r Ratio) Over(base Ratio) Ratio {
	value := Quotient(r.Value, base.Value)
	low, high := r.Ends()
	baseLow, baseHigh := base.Ends()
	switch confidence := r.Range.Confidence; {
	case r.Range == Range{} && base.Range == Range{}:
		return Ratio{Value: value}
	case value == nil || confidence == nil || base.Range.Confidence == nil || *confidence != *base.Range.Confidence:
		return Ratio{value, Range{Low: Quotient(low, baseHigh), High: Quotient(high, baseLow)}}
	}
	// The ratio's interval combines both figures' intervals on a log scale, each side apart, as an interval may be lopsided (the MOVER method).
	below := math.Hypot(math.Log(*r.Value / *low), math.Log(*baseHigh / *base.Value))
	above := math.Hypot(math.Log(*high / *r.Value), math.Log(*base.Value / *baseLow))
	return Ratio{value, Range{new(*value * math.Exp(-below)), new(*value * math.Exp(above)), r.Range.Confidence}}
}

// Ends returns the least and the most that the figure may be.
func (r Ratio) Ends() (low, high *float64) {
	return cmp.Or(r.Range.Low, r.Value), cmp.Or(r.Range.High, r.Value)
}

// Difference sets the ratio against 1.
func (r Ratio) Difference() Difference {
	low, high := r.Ends()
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

// Times scales a ratio by a factor that has no doubt of its own. With no factor there is no ratio.
func (r Ratio) Times(factor *float64) Ratio {
	if factor == nil {
		return Ratio{}
	}
	return Ratio{Product(r.Value, factor), Range{Product(r.Range.Low, factor), Product(r.Range.High, factor), r.Range.Confidence}}
}

// Product is nil if either figure is unknown.
func Product(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(*a * *b)
}

// Quotient is nil unless both figures are known and above zero.
func Quotient(a, b *float64) *float64 {
	if a == nil || b == nil || *a <= 0 || *b <= 0 {
		return nil
	}
	return new(*a / *b)
}
