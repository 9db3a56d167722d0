package knee

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"kneepoint/images/kneepoint/internal/record"
)

// The model: a trial at rate r passes with probability lapse + (1 - 2 lapse) Phi(ln(K/r) / s),
// where K is the knee and s the noise. Both are held on a grid.
const (
	// lapse is the chance of a verdict that has nothing to do with the rate, so that no one trial rules.
	lapse = 0.01
	// cell is the grid's spacing in log rate.
	cell = 0.0025
	// reach is how many cells from a trial its chance of passing still varies, at the highest noise.
	reach = 320

	// probeScale is how far, in log rate, probes typically miss the knee of full-length trials.
	probeScale = 0.06
	// probeOptimism is how far they overstate it on average, as a short trial hides a slowly growing queue and rare stalls.
	probeOptimism = 0.015
	// vagueScale stands in for probeScale when the probes found no bracket.
	vagueScale = 0.4
	// gridMargin is how far the grid runs past the prior's centre and every trial, in scales of the prior.
	gridMargin = 6
)

// noises are the values of s considered, with their prior weights. The weights and the placement of trials were chosen
// on the simulator, at 1, 3, 6 and 10% noise.
var noises = []struct{ s, weight float64 }{
	{0.005, 1}, {0.008, 1}, {0.0125, 1}, {0.02, 1}, {0.031, 1}, {0.049, 1}, {0.077, 1}, {0.12, 0.9}, {0.19, 0.25},
}

// passChances holds, for each noise, the chance of passing with the knee from -reach to reach cells above the rate.
var passChances = sync.OnceValue(func() [][]float64 {
	tables := make([][]float64, len(noises))
	for n, noise := range noises {
		// Beyond 4.5 deviations the curve is flat, which lets weigh treat those cells in bulk.
		half := min(reach, int(4.5*noise.s/cell)+1)
		for i := -half; i <= half; i++ {
			tables[n] = append(tables[n], lapse+(1-2*lapse)*distuv.UnitNormal.CDF(float64(i)*cell/noise.s))
		}
	}
	return tables
})

// prior is a Student t distribution of the log of the knee, with 3 degrees of freedom.
// Its heavy tails let a few deciding trials overrule probes that were far out.
type prior struct{ centre, scale float64 }

// density is unnormalised.
func (p prior) density(x float64) float64 {
	z := (x - p.centre) / p.scale
	root := 1 + z*z/3
	return 1 / (root * root)
}

// posterior is the joint belief about knee and noise.
type posterior struct {
	// origin is the log rate of the first cell.
	origin float64
	// joint is indexed by noise, then cell. marginal is its sum over noises. Each sums to 1.
	joint    [][]float64
	marginal []float64
}

func fit(belief prior, trials []Observation) *posterior {
	low, high := belief.centre, belief.centre
	for _, t := range trials {
		low, high = min(low, logRate(t.Rate)), max(high, logRate(t.Rate))
	}
	p := &posterior{origin: math.Floor((low-gridMargin*belief.scale)/cell) * cell}
	p.marginal = make([]float64, int((high+gridMargin*belief.scale-p.origin)/cell)+1)
	for i := range p.marginal {
		p.marginal[i] = belief.density(p.origin + float64(i)*cell)
	}
	for _, noise := range noises {
		p.joint = append(p.joint, floats.ScaleTo(make([]float64, len(p.marginal)), noise.weight, p.marginal))
	}
	for i, t := range trials {
		for n, row := range p.joint {
			p.weigh(row, n, logRate(t.Rate), t.Verdict == record.Pass)
		}
		if i%64 == 63 {
			p.normalise() // A long history would underflow.
		}
	}
	p.normalise()
	return p
}

// weigh multiplies the row of noise n by the chance of a verdict at log rate x.
func (p *posterior) weigh(row []float64, n int, x float64, passed bool) {
	table := passChances()[n]
	offset, sign := 1.0, -1.0
	if passed {
		offset, sign = 0, 1
	}
	// The rate lies between two cells, so each cell's chance lies between two entries of the table.
	position := (x - p.origin) / cell
	whole := math.Ceil(position)
	share := whole - position
	first := int(whole) - len(table)/2
	from, to := min(max(first, 0), len(row)), min(max(first+len(table)-1, 0), len(row))
	floats.Scale(offset+sign*lapse, row[:from])
	for i := from; i < to; i++ {
		chance := table[i-first] + share*(table[i-first+1]-table[i-first])
		row[i] *= offset + sign*chance
	}
	floats.Scale(offset+sign*(1-lapse), row[to:])
}

func (p *posterior) normalise() {
	clear(p.marginal)
	for _, row := range p.joint {
		floats.Add(p.marginal, row)
	}
	factor := 1 / floats.Sum(p.marginal)
	floats.Scale(factor, p.marginal)
	for _, row := range p.joint {
		floats.Scale(factor, row)
	}
}

// quantile returns the rate that the knee lies below with probability q.
func (p *posterior) quantile(q float64) float64 {
	position := float64(len(p.marginal))
	for i, mass := range p.marginal {
		if q <= mass {
			position = float64(i) + q/mass
			break
		}
		q -= mass
	}
	return math.Exp(p.origin + (position-0.5)*cell)
}

// noise returns the geometric mean of s. It is rough, as it rests on some 16 verdicts.
func (p *posterior) noise() float64 {
	var sum float64
	for n, row := range p.joint {
		sum += floats.Sum(row) * math.Log(noises[n].s)
	}
	return math.Exp(sum)
}

// jointWithPass returns, for each cell, the chance that the knee is there and that a trial at log rate x passes.
func (p *posterior) jointWithPass(x float64) []float64 {
	sum, scratch := make([]float64, len(p.marginal)), make([]float64, len(p.marginal))
	for n, row := range p.joint {
		copy(scratch, row)
		p.weigh(scratch, n, x, true)
		floats.Add(sum, scratch)
	}
	return sum
}

// ratePassing returns the rate at which one more trial passes with the given chance, allowing for doubt about K and s.
func (p *posterior) ratePassing(chance float64) float64 {
	low, high := p.origin, p.origin+float64(len(p.marginal))*cell
	for high-low > cell/10 {
		if middle := (low + high) / 2; floats.Sum(p.jointWithPass(middle)) >= chance {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Exp(low)
}
