package bench

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"kneepoint/images/kneepoint/internal/knee/kneetest"
	"kneepoint/images/kneepoint/internal/record"
)

// figures are means over a scenario's searches. Errors and widths are shares of the true knee.
type figures struct {
	// bounds counts the searches that ended with a bound, which have no error or width.
	searches, bounds         int
	trials, loadS, fullLoadS float64
	bias, rms, halfWidth     float64
	// coverage counts a bound as a miss. leastCoverage is that of the worst curve.
	coverage, leastCoverage float64
	// safePasses is how often a fresh trial at the reported safe rate passes, or NaN if there is none.
	safePasses float64
}

func measure(s scenario, searches int, seed uint64) (figures, error) {
	name := fnv.New64a()
	_, _ = name.Write([]byte(s.name)) // A hash never fails to write.
	rng := rand.New(rand.NewPCG(seed, name.Sum64()))

	perCurve := max(1, searches/len(s.curves))
	f := figures{searches: perCurve * len(s.curves), leastCoverage: 1}
	var safeRates float64
	for _, curve := range s.curves {
		share := kneetest.KneeShare(curve, s.server.Noise, s.config.DurationS)
		covered := 0.0
		for range perCurve {
			truth := s.lowKnee + rng.Float64()*(s.highKnee-s.lowKnee)
			server, config := s.server, s.config
			server.Curve, server.Capacity, config.SLA.LatencyMS = curve, truth/share, 1000*curve.SLAS
			if s.startRatio != 0 {
				config.StartRPS = int(truth * s.startRatio)
			}
			run, err := server.Search(config, rng)
			if err != nil {
				return f, fmt.Errorf("%s: %w", s.name, err)
			}
			f.trials += float64(len(run.Trials))
			f.loadS += float64(run.LoadS)
			f.fullLoadS += float64(run.FullLoadS)
			knee := run.Knee
			if knee.Bound != record.Exact {
				f.bounds++
				continue
			}
			miss := knee.RPS/truth - 1
			f.bias += miss
			f.rms += miss * miss
			f.halfWidth += (*knee.High - *knee.Low) / 2 / truth
			if *knee.Low <= truth && truth <= *knee.High {
				covered++
			}
			if safe := run.Knee.SafeRPS; safe != nil {
				safeRates++
				if server.Passes(*safe, config.DurationS, rng) {
					f.safePasses++
				}
			}
		}
		f.coverage += covered
		f.leastCoverage = min(f.leastCoverage, covered/float64(perCurve))
	}
	for _, sum := range []*float64{&f.trials, &f.loadS, &f.fullLoadS, &f.coverage} {
		*sum /= float64(f.searches)
	}
	exact := float64(f.searches - f.bounds)
	f.bias, f.rms, f.halfWidth, f.safePasses = f.bias/exact, math.Sqrt(f.rms/exact), f.halfWidth/exact, f.safePasses/safeRates
	return f, nil
}

// target holds the limits that depend on the noise.
type target struct{ rms, halfWidth float64 }

const (
	maxLoadS         = 4050
	maxBias          = 0.005
	minCoverage      = 0.92
	minCurveCoverage = 0.90
)

func (t target) misses(f figures) []string {
	var misses []string
	check := func(met bool, name string, got, limit float64) {
		if !met {
			misses = append(misses, fmt.Sprintf("%s is %.4g, and its limit is %.4g", name, got, limit))
		}
	}
	check(f.bounds == 0, "the number of bounds", float64(f.bounds), 0)
	check(f.loadS <= maxLoadS, "mean load", f.loadS, maxLoadS)
	check(math.Abs(f.bias) <= maxBias, "bias", f.bias, maxBias)
	check(f.rms <= t.rms, "RMS error", f.rms, t.rms)
	check(f.halfWidth <= t.halfWidth, "half-width", f.halfWidth, t.halfWidth)
	check(f.coverage >= minCoverage, "coverage", f.coverage, minCoverage)
	check(f.leastCoverage >= minCurveCoverage, "coverage on the worst curve", f.leastCoverage, minCurveCoverage)
	return misses
}
