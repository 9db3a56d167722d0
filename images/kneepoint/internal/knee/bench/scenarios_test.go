package bench

import (
	"fmt"
	"slices"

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
	target     *target
}

type section struct {
	title string
	// divisor thins the number of searches, for rows with no target of their own.
	divisor   int
	scenarios []scenario
}

var levels = []struct {
	noise  float64
	target target
}{
	{0.01, target{rms: 0.006, halfWidth: 0.022}},
	{0.03, target{rms: 0.013, halfWidth: 0.039}},
	{0.06, target{rms: 0.023, halfWidth: 0.050}},
}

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

func withTargets(rows []scenario) []scenario {
	for i := range rows {
		rows[i].target = &levels[i].target
	}
	return rows
}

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

func sections() []section {
	medium := kneetest.Normal(0.03)
	return []section{
		{"The adaptive search, against its targets", 1, slices.Concat(
			withTargets(atEachLevel("Adaptive")),
			withTargets(atEachLevel("Adaptive, carry-over", carryOver)),
		)},
		{"Other methods, which never reset", 12, slices.Concat(
			atEachLevel("Sweep", sweep, noResets),
			atEachLevel("Sweep, carry-over", sweep, noResets, carryOver),
			atEachLevel("Bisection", bisection, noResets),
			atEachLevel("Bisection, carry-over", bisection, noResets, carryOver),
			atEachLevel("Adaptive, carry-over", noResets, carryOver),
		)},
		{"The adaptive search elsewhere, at 3% noise unless stated", 6, []scenario{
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
			usual("8 deciding trials", medium, func(s *scenario) { s.config.DecidingTrials = 8 }),
			usual("32 deciding trials", medium, func(s *scenario) { s.config.DecidingTrials = 32 }),
			usual("Calibration, no noise", kneetest.Normal(0), calibration),
			usual("Calibration, 2% noise", kneetest.Normal(0.02), calibration),
		}},
	}
}
