package knee

import (
	"math"

	"kneepoint/images/kneepoint/internal/record"
)

// between is the knee shown by a passing rate and a higher failing one, either of which may be missing (zero).
func between(pass, fail int) record.Knee {
	switch {
	case fail == 0:
		return record.Knee{RPS: float64(pass), Low: new(float64(pass)), Bound: record.AtLeast}
	case pass == 0:
		return record.Knee{RPS: float64(fail), High: new(float64(fail)), Bound: record.Below}
	default:
		return record.Knee{RPS: float64(pass), Low: new(float64(pass)), High: new(float64(fail)), Bound: record.Exact}
	}
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
