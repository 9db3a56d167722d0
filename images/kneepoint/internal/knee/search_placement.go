package knee

import (
	"math"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

const (
	// After strideAfter equal verdicts at the edge of what was tried, steps start at firstStride in log rate and double.
	strideAfter = 3
	firstStride = 0.06

	// A round's trials are spread evenly over the knee's quantiles from outerQuantile to 1 - outerQuantile.
	outerQuantile = 0.07
	// With few lanes the outer quantile is fewLanesQuantile over their number squared, or no trial would be near the middle.
	fewLanesQuantile = 0.9
)

// place returns a rate for each lane's next deciding trial, in rising order.
func (a *adaptive) place(belief *posterior) []int {
	rates := make([]int, a.config.LaneCount())
	if len(rates) == 1 {
		var choices []int
		for _, q := range candidates {
			if rate := a.rateAt(belief, q); !slices.Contains(choices, rate) {
				choices = append(choices, rate)
			}
		}
		rates[0] = belief.mostTelling(choices)
	} else {
		outer := max(outerQuantile, fewLanesQuantile/float64(len(rates)*len(rates)))
		for i := range rates {
			rates[i] = a.rateAt(belief, 0.5+(1-2*outer)*(float64(i)/float64(len(rates)-1)-0.5))
		}
	}
	a.stride(rates)
	for i, rate := range rates {
		rates[i] = a.offer.belowDoubt(min(rate, a.top()))
	}
	return rates
}

func (a *adaptive) rateAt(belief *posterior, q float64) int {
	// Rounding outwards keeps both neighbours of the knee in play when the steps are coarse.
	round := math.Round
	if q < 0.5 {
		round = math.Floor
	} else if q > 0.5 {
		round = math.Ceil
	}
	return min(a.offer.snap(belief.quantile(q), round), a.top())
}

// stride moves rates outwards while the trials keep agreeing, as the posterior is slow to leave probes that were far out.
func (a *adaptive) stride(rates []int) {
	run := a.runAtEdge()
	if run < strideAfter {
		return
	}
	lowest, highest := span(a.deciding)
	factor := min(2, math.Exp(math.Ldexp(firstStride, run-strideAfter)))
	for i := range rates {
		part := math.Pow(factor, float64(i+1)/float64(len(rates)))
		if a.deciding[len(a.deciding)-1].Verdict == record.Pass {
			rates[i] = max(rates[i], a.offer.above(highest, part))
		} else {
			down := len(rates) - 1 - i
			rates[down] = min(rates[down], a.offer.below(lowest, part))
		}
	}
}

// runAtEdge counts the latest equal verdicts, if the whole last round passed up to the highest rate yet or failed down to the lowest.
func (a *adaptive) runAtEdge() int {
	if len(a.deciding) == 0 {
		return 0
	}
	verdict, run := a.deciding[len(a.deciding)-1].Verdict, 0
	for _, t := range slices.Backward(a.deciding) {
		if t.Verdict != verdict {
			break
		}
		run++
	}
	if run < a.lastRound {
		return 0
	}
	lowest, highest := span(a.deciding)
	lastLowest, lastHighest := span(a.deciding[len(a.deciding)-a.lastRound:])
	if (verdict == record.Pass && lastHighest < highest) || (verdict == record.Fail && lastLowest > lowest) {
		return 0
	}
	return run
}
