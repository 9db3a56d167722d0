package bench

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/samber/lo/parallel"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/knee/kneetest"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	studiesTitle   = "Studies of two variants on the same nodes"
	studiesDivisor = 6
	// maxFalseDifferences is how often a study may call two equal systems different.
	maxFalseDifferences = 0.06
	// pilotStudies measure how long a study lasts, so that its drift can be spread over that time.
	pilotStudies = 30
)

// studyCase is one row. The second variant has ratio times the capacity of the first, and the nodes lose drift of theirs over the study.
type studyCase struct {
	scenario
	ratio, drift float64
	// inTurn runs two whole searches one after the other, for comparison. It has no targets.
	inTurn bool
}

type studyFigures struct{ deciding, clockS, halfWidth, coverage, leastCoverage, different float64 }

func studyCases() (cases []studyCase) {
	for _, s := range atEachLevel("20% apart, precision 10%", precision(0.1)) {
		cases = append(cases, studyCase{scenario: s, ratio: 1.2})
	}
	medium := kneetest.Normal(0.03)
	return append(cases,
		studyCase{usual("Equal, 10% drift, 3%", medium), 1, 0.1, false},
		studyCase{usual("Equal, 10% drift, precision 10%, 3%", medium, precision(0.1)), 1, 0.1, false},
		studyCase{usual("Equal, 10% drift, four lanes, 3%", medium, lanes(4)), 1, 0.1, false},
		studyCase{usual("Equal, 10% drift, as two runs in turn, 3%", medium), 1, 0.1, true},
	)
}

func runStudies(studies int, seed uint64) error {
	cases := studyCases()
	misses := make([]error, len(cases))
	rows := parallel.Map(cases, func(c studyCase, i int) []string {
		rng := seeded(seed, c.name)
		pilot, pilotErr := c.measure(pilotStudies, kneetest.Study{}, rng)
		f, err := c.measure(studies, kneetest.Study{Drift: math.Log(1 - c.drift), DriftS: pilot.clockS}, rng)
		misses[i] = errors.Join(pilotErr, err, c.misses(f))
		return []string{
			c.name, fmt.Sprintf("%.1f", f.deciding), fmt.Sprint(c.plannedDeciding()), fmt.Sprintf("%.0f", f.clockS), fmt.Sprintf("%.2f", 100*f.halfWidth),
			fmt.Sprintf("%.1f", 100*f.coverage), fmt.Sprintf("%.1f", 100*f.leastCoverage), fmt.Sprintf("%.1f", 100*f.different),
		}
	})
	printTable(fmt.Sprintf("%s (%d studies a row)", studiesTitle, studies),
		[]string{"Deciding, each", "Planned", "Clock s, k6", "Ratio's half-width %", "Coverage %", "Worst curve %", "Called different %"}, rows)
	return errors.Join(misses...)
}

func (c studyCase) plannedDeciding() int {
	effort := spec.SearchLength(c.config.InStudy())
	return effort.ExpectedTrials - effort.ExpectedProbes
}

func (c studyCase) misses(f studyFigures) error {
	switch {
	case c.inTurn:
		return nil
	case c.ratio == 1:
		return check(c.name, "the share called different", f.different, 0, maxFalseDifferences)
	}
	return check(c.name, "coverage on the worst curve", f.leastCoverage, minCoverage, 1)
}

func (c studyCase) measure(studies int, study kneetest.Study, rng *rand.Rand) (studyFigures, error) {
	run := kneetest.Study.Together
	if c.inTurn {
		run = kneetest.Study.InTurn
	}
	perCurve := max(1, studies/len(c.curves))
	weight, f := 1/float64(perCurve*len(c.curves)), studyFigures{leastCoverage: 1}
	for _, curve := range c.curves {
		share, covered := kneetest.KneeShare(curve, c.server.Noise, c.config.DurationS), 0.0
		for range perCurve {
			_, base, config := c.draw(curve, share, rng)
			other := base
			other.Capacity *= c.ratio
			study.Servers = []kneetest.Server{base, other}
			runs, err := run(study, config, rng)
			if err != nil {
				return f, fmt.Errorf("%s: %w", c.name, err)
			}
			ratio := knee.RatioOf(&runs[1].Knee, &runs[0].Knee)
			f.deciding += weight * float64(runs[0].Knee.Trials+runs[1].Knee.Trials) / 2
			f.clockS += weight * float64(runs[0].K6.ClockS+runs[1].K6.ClockS)
			f.halfWidth += weight * ratio.HalfWidth()
			if ratio.Range.Holds(c.ratio) {
				covered++
			}
			if difference := ratio.Difference(); difference == knee.Higher || difference == knee.Lower {
				f.different += weight
			}
		}
		f.coverage += weight * covered
		f.leastCoverage = min(f.leastCoverage, covered/float64(perCurve))
	}
	return f, nil
}
