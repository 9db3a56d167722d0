package bench

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee/kneetest"
	"kneepoint/images/kneepoint/internal/spec"
)

// scenario is one row of the report.
type scenario struct {
	name   string
	config spec.Search
	server kneetest.Server
	curves []kneetest.Curve
	// The true knee is uniform from lowKnee to highKnee.
	lowKnee, highKnee float64
	// startRatio, if set, starts each search at that multiple of its true knee.
	startRatio float64
	// laneSpread is the deviation between lanes. The true knee is then their geometric mean.
	laneSpread float64
	// slowLanes have slowBy less capacity. The true knee is that of the others.
	slowLanes int
	slowBy    float64
	// stopAt, if set, takes the knee from that many deciding trials, as at a time limit.
	stopAt  int
	targets []target
}

type section struct {
	title string
	// divisor thins the number of searches, for rows with no target of their own.
	divisor   int
	columns   []column
	scenarios []scenario
}

var levels = []struct{ noise, rms, halfWidth float64 }{{0.01, 0.006, 0.022}, {0.03, 0.013, 0.039}, {0.06, 0.023, 0.050}}

// usual is the default search against the three standard curves.
func usual(name string, noise kneetest.Noise, changes ...func(*scenario)) scenario {
	s := scenario{
		name:    name,
		config:  spec.Search{StartRPS: 5000, DurationS: 300, MaxInvalid: spec.DefaultMaxInvalid},
		server:  kneetest.Server{Noise: noise, Resets: true},
		curves:  []kneetest.Curve{kneetest.Loose, kneetest.Tight, kneetest.Dips},
		lowKnee: 7000, highKnee: 16000,
	}
	for _, change := range changes {
		change(&s)
	}
	return s
}

func atEachLevel(name string, changes ...func(*scenario)) []scenario {
	var rows []scenario
	for _, level := range levels {
		rows = append(rows, usual(fmt.Sprintf("%s, %.0f%%", name, 100*level.noise), kneetest.Normal(level.noise), changes...))
	}
	return rows
}

// withTargets sets those of the default search, on rows from atEachLevel.
func withTargets(rows []scenario) []scenario {
	for i, level := range levels {
		rows[i].targets = append(rows[i].targets, loadWithin(4050), unbiased, errorWithin(level.rms), halfWidthWithin(level.halfWidth))
	}
	return rows
}

// atMediumNoise sets targets on the row from atEachLevel that has 3% noise.
func atMediumNoise(rows []scenario, targets ...target) []scenario {
	rows[1].targets = append(rows[1].targets, targets...)
	return rows
}

func must(targets ...target) func(*scenario) {
	return func(s *scenario) { s.targets = append(s.targets, targets...) }
}

func lanes(count int) func(*scenario) { return func(s *scenario) { s.config.Lanes = count } }

func precision(share float64) func(*scenario) {
	return func(s *scenario) { s.config.Precision = share }
}

func deciding(count int) func(*scenario) {
	return func(s *scenario) { s.config.DecidingTrials = count }
}

func slow(count int, by float64) func(*scenario) {
	return func(s *scenario) { s.slowLanes, s.slowBy = count, by }
}

func spread(s *scenario) { s.laneSpread = 0.02 }

func carryOver(s *scenario) { s.server.CarryOver = true }

func noResets(s *scenario) { s.server.Resets = false }

func sweep(s *scenario) {
	s.config.Strategy, s.config.Repeats, s.config.Rule = spec.Sweep, 5, spec.HighestPass
	for rate := 5000; rate <= 18000; rate += 500 {
		s.config.Rates = append(s.config.Rates, rate)
	}
}

func bisection(s *scenario) { s.config.Strategy, s.config.MaxTrials = spec.Bracket, 9 }

func on(curve kneetest.Curve) func(*scenario) {
	return func(s *scenario) { s.curves = []kneetest.Curve{curve} }
}

func calibration(s *scenario) {
	s.config.StartRPS, s.config.DurationS, s.config.RateStep, s.config.DecidingTrials = 100, 20, 4, 6
	s.curves, s.lowKnee, s.highKnee = []kneetest.Curve{kneetest.Steady}, 170, 230
}

// calibrationProfile is workflows/profiles/calibration.yaml.
func calibrationProfile(s *scenario) {
	s.config.StartRPS, s.config.DurationS, s.config.ProbeDurationS, s.config.DecidingTrials = 120, 20, 10, 6
	s.curves, s.lowKnee, s.highKnee, s.server.Resets = []kneetest.Curve{kneetest.Steady}, 202, 202, false
}

func onOddCurves() (rows []scenario) {
	for _, curve := range []kneetest.Curve{kneetest.Collapse, kneetest.Burst, kneetest.Cold} {
		rows = slices.Concat(rows,
			atEachLevel(curve.Name+", one lane", on(curve), must(covers)),
			atEachLevel(curve.Name+", four lanes", on(curve), lanes(4), must(covers)),
			atEachLevel(curve.Name+", precision 10%", on(curve), precision(0.1), must(covers)),
		)
	}
	return rows
}

func sections() []section {
	medium, sound := kneetest.Normal(0.03), must(noBounds, covers)
	return []section{
		{"The adaptive search, against its targets", 1, accuracy, slices.Concat(
			withTargets(atEachLevel("Adaptive", sound)),
			withTargets(atEachLevel("Adaptive, carry-over", carryOver, sound)),
		)},
		{"Lanes and precision, against their targets", 1, speed, slices.Concat(
			atMediumNoise(atEachLevel("Four lanes", lanes(4), sound, must(falseAlarmsWithin(0.01))), clockWithin(1600), errorWithin(0.015), asPlanned, halfWidthAsPlanned),
			atMediumNoise(atEachLevel("Precision 10%", precision(0.1), sound), loadWithin(1500), asPlanned, halfWidthAsPlanned),
			[]scenario{usual("Four lanes, 2% apart, 3%", medium, lanes(4), spread, sound, must(errorWithin(0.016), falseAlarmsWithin(0.02)))},
		)},
		{"Odd curves, against the target for coverage", 4, speed, onOddCurves()},
		{"Other lanes and precisions", 12, speed, slices.Concat(
			atEachLevel("Precision 5%", precision(0.05)),
			atEachLevel("Four lanes, precision 10%", lanes(4), precision(0.1)),
			atEachLevel("Four lanes, precision 5%", lanes(4), precision(0.05)),
			[]scenario{
				usual("Two lanes, 3%", medium, lanes(2), must(asPlanned)),
				usual("Eight lanes, 3%", medium, lanes(8), must(asPlanned)),
				usual("Sixteen lanes, 3%", medium, lanes(16), must(asPlanned)),
				usual("Four lanes, 1 trial in 10 invalid, 3%", medium, lanes(4), func(s *scenario) { s.server.InvalidShare = 0.1 }),
			},
		)},
		{"A fine precision", 24, speed, atEachLevel("Precision 2%", precision(0.02))},
		{"Slow lanes, at 3% noise unless stated", 6, slowLanes, []scenario{
			usual("Four like lanes", medium, lanes(4)),
			usual("Four like lanes, 10% noise", kneetest.Normal(0.1), lanes(4)),
			usual("Four like lanes, 1 trial in 20 loses 30%", kneetest.Outliers(0.03), lanes(4)),
			usual("One of four 5% slower", medium, lanes(4), slow(1, 0.05)),
			usual("One of four 10% slower", medium, lanes(4), slow(1, 0.1)),
			usual("One of four 20% slower", medium, lanes(4), slow(1, 0.2), must(namedIn(0.75))),
			usual("One of four 50% slower", medium, lanes(4), slow(1, 0.5), must(namedIn(0.9))),
			usual("One of four 20% slower, 6% noise", kneetest.Normal(0.06), lanes(4), slow(1, 0.2)),
			usual("One of four 20% slower, precision 10%", medium, lanes(4), slow(1, 0.2), precision(0.1)),
			usual("Two of four 20% slower", medium, lanes(4), slow(2, 0.2)),
			usual("One of two 20% slower", medium, lanes(2), slow(1, 0.2)),
			usual("Calibration profile, one of three 30% slower, no noise", kneetest.Normal(0), calibrationProfile, lanes(3), slow(1, 0.3), must(namedIn(1))),
		}},
		{"A search that is stopped at the fewest trials", 3, speed, atEachLevel("Stopped", func(s *scenario) { s.stopAt = spec.LeastDecidingTrials }, must(coversPooled))},
		{"The half-width that a plan expects, at 3% noise", 12, planned, lo.Map([]int{4, 6, 8, 12, 16, 32, 64}, func(count, _ int) scenario {
			return usual(fmt.Sprintf("%d deciding trials", count), medium, deciding(count), must(halfWidthAsPlanned))
		})},
		{"Other methods, which never reset", 12, accuracy, slices.Concat(
			atEachLevel("Sweep", sweep, noResets),
			atEachLevel("Sweep, carry-over", sweep, noResets, carryOver),
			atEachLevel("Bisection", bisection, noResets),
			atEachLevel("Bisection, carry-over", bisection, noResets, carryOver),
			atEachLevel("Adaptive, carry-over", noResets, carryOver),
		)},
		{"The adaptive search elsewhere, at 3% noise unless stated", 6, accuracy, []scenario{
			usual("Start 10 times too low", medium, func(s *scenario) { s.startRatio = 0.1 }),
			usual("Start 10 times too high", medium, func(s *scenario) { s.startRatio = 10 }),
			usual("No trial-to-trial noise", kneetest.Normal(0)),
			usual("10% noise", kneetest.Normal(0.10)),
			usual("Heavy tails", kneetest.HeavyTailed(0.03)),
			usual("Skewed noise", kneetest.Skewed(0.03)),
			usual("1 trial in 20 loses 30%", kneetest.Outliers(0.03)),
			usual("1 trial in 10 invalid", medium, func(s *scenario) { s.server.InvalidShare = 0.1 }),
			usual("Retry collapse", medium, on(kneetest.Collapse)),
			usual("Burst credits", medium, on(kneetest.Burst)),
			usual("Slow start", medium, on(kneetest.Cold)),
			usual("Rates in steps of 1,000", medium, func(s *scenario) { s.config.RateStep = 1000 }),
			usual("8 deciding trials", medium, deciding(8)),
			usual("32 deciding trials", medium, deciding(32)),
			usual("Calibration, no noise", kneetest.Normal(0), calibration),
			usual("Calibration, 2% noise", kneetest.Normal(0.02), calibration),
		}},
	}
}
