package knee

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// candidates are the quantiles of the knee at which the next trial may be placed.
// Those near the middle locate the knee; the outer ones show the noise, without which the interval stays wide.
var candidates = []float64{0.5, 0.3, 0.7, 0.15, 0.85, 0.06, 0.94}

// negligible is the mass at each end of the posterior that looking ahead ignores.
const negligible = 1e-4

// mostTelling returns the rate whose verdict is expected to narrow the knee most.
func (p *posterior) mostTelling(rates []int) int {
	from := int((math.Log(p.quantile(negligible)) - p.origin) / cell)
	to := int((math.Log(p.quantile(1-negligible))-p.origin)/cell) + 2
	from, to = max(from, 0), min(to, len(p.marginal))
	core := posterior{origin: p.origin + float64(from)*cell, marginal: p.marginal[from:to]}
	for _, row := range p.joint {
		core.joint = append(core.joint, row[from:to])
	}

	best, least := rates[0], math.Inf(1)
	for _, rate := range rates {
		passed := core.jointWithPass(logRate(rate))
		failed := floats.SubTo(make([]float64, len(passed)), core.marginal, passed)
		if spread := weightedLogVariance(passed) + weightedLogVariance(failed); spread < least {
			best, least = rate, spread
		}
	}
	return best
}

// weightedLogVariance is the total of masses times the log of their variance, in cells.
func weightedLogVariance(masses []float64) float64 {
	var total, first, second float64
	for i, mass := range masses {
		total += mass
		first += mass * float64(i)
		second += mass * float64(i*i)
	}
	const withinCell = 1.0 / 12
	return total * math.Log(second/total-first*first/(total*total)+withinCell)
}
