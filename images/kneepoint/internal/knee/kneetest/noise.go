package kneetest

import (
	"math"
	"math/rand/v2"
)

// Noise draws the log of a trial's capacity, relative to the usual.
type Noise func(*rand.Rand) float64

// Normal makes capacity lognormal with deviation s.
func Normal(s float64) Noise { return func(rng *rand.Rand) float64 { return s * rng.NormFloat64() } }

// HeavyTailed is Student's t with 3 degrees of freedom and scale s.
func HeavyTailed(s float64) Noise {
	return func(rng *rand.Rand) float64 {
		a, b, c := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		return s * rng.NormFloat64() / math.Sqrt((a*a+b*b+c*c)/3)
	}
}

// Outliers is Normal, but one trial in 20 loses 30% of its capacity.
func Outliers(s float64) Noise {
	return func(rng *rand.Rand) float64 {
		if rng.IntN(20) == 0 {
			return s*rng.NormFloat64() + math.Log(0.7)
		}
		return s * rng.NormFloat64()
	}
}

// Skewed only ever takes capacity away, as a noisy neighbour does. Its deviation is s.
func Skewed(s float64) Noise { return func(rng *rand.Rand) float64 { return -s * rng.ExpFloat64() } }
