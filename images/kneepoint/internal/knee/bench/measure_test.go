package bench

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/floats"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/knee/kneetest"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// figures are means over a scenario's searches. Errors and widths are shares of the true knee.
type figures struct {
	// bounds counts the searches that ended with a bound, which have no error or width.
	searches, bounds         int
	trials, deciding, rounds float64
	k6, wrk2                 times
	fullLoadS                float64
	bias, rms, halfWidth     float64
	// coverage counts a bound as a miss. leastCoverage is that of the worst curve.
	coverage, leastCoverage float64
	// safePasses is how often a fresh trial at the reported safe rate passes, or NaN if there is none.
	safePasses float64
	// named is how often the slow lanes, and no others, were named. falseAlarms is how often another was.
	named, falseAlarms float64
}

type times struct{ loadS, clockS float64 }

func (t *times) add(run kneetest.Time) {
	t.loadS += float64(run.LoadS)
	t.clockS += float64(run.ClockS)
}

func seeded(seed uint64, name string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // A hash never fails to write.
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

// draw gives one search of the scenario its true knee, server and settings. share is the curve's kneetest.KneeShare.
func (s scenario) draw(curve kneetest.Curve, share float64, rng *rand.Rand) (float64, kneetest.Server, spec.Search) {
	truth := s.lowKnee + rng.Float64()*(s.highKnee-s.lowKnee)
	server, config := s.server, s.config
	server.Curve, server.Capacity, config.SLA.LatencyMS = curve, truth/share, 1000*curve.SLAS
	if s.startRatio != 0 {
		config.StartRPS = int(truth * s.startRatio)
	}
	server.Lanes = make([]float64, config.Lanes)
	if s.laneSpread != 0 {
		for i := range server.Lanes {
			server.Lanes[i] = s.laneSpread * rng.NormFloat64()
		}
		floats.AddConst(-lo.Mean(server.Lanes), server.Lanes)
	}
	for _, i := range rng.Perm(config.Lanes)[:s.slowLanes] {
		server.Lanes[i] = math.Log(1 - s.slowBy)
	}
	return truth, server, config
}

func (f *figures) addLanes(s scenario, server kneetest.Server, named []int) {
	slow := lo.CountBy(named, func(lane int) bool { return s.slowLanes > 0 && server.Lanes[lane-1] < 0 })
	if slow < len(named) {
		f.falseAlarms++
	} else if slow > 0 && slow == s.slowLanes {
		f.named++
	}
}

func measure(s scenario, searches int, seed uint64) (figures, error) {
	rng := seeded(seed, s.name)
	perCurve := max(1, searches/len(s.curves))
	f := figures{searches: perCurve * len(s.curves), leastCoverage: 1}
	var safeRates float64
	for _, curve := range s.curves {
		share := kneetest.KneeShare(curve, s.server.Noise, s.config.DurationS)
		covered := 0.0
		for range perCurve {
			truth, server, config := s.draw(curve, share, rng)
			run, err := server.SearchUpTo(config, cmp.Or(s.stopAt, math.MaxInt), rng)
			// A series of invalid trials can end a search with no knee, which counts as a bound does.
			if err != nil && !errors.Is(err, knee.ErrNoValidTrial) {
				return f, fmt.Errorf("%s: %w", s.name, err)
			}
			f.trials += float64(len(run.Trials))
			f.deciding += float64(run.Knee.Trials)
			f.rounds += float64(run.Rounds)
			f.k6.add(run.K6)
			f.wrk2.add(run.Wrk2)
			f.addLanes(s, server, knee.SlowLanes(config, run.Trials))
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
	for _, sum := range []*float64{
		&f.trials, &f.deciding, &f.rounds, &f.k6.loadS, &f.k6.clockS, &f.wrk2.loadS, &f.wrk2.clockS, &f.fullLoadS, &f.coverage, &f.named, &f.falseAlarms,
	} {
		*sum /= float64(f.searches)
	}
	exact := float64(f.searches - f.bounds)
	f.bias, f.rms, f.halfWidth, f.safePasses = f.bias/exact, math.Sqrt(f.rms/exact), f.halfWidth/exact, f.safePasses/safeRates
	return f, nil
}
