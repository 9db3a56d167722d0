package knee_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/knee/kneetest"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

var usual = spec.Search{StartRPS: 5000, DurationS: 300, MaxInvalid: 2}

func TestAdaptiveFindsTheKneeFromAnyStart(t *testing.T) {
	for _, start := range []int{1, 1100, 11000, 110000, 50_000_000} {
		config := usual
		config.StartRPS = start
		knee, _ := mustDrive(t, config, upTo(11000))
		wantKnee(t, knee, record.Exact, 10900, 11100, "cannot measure the noise")
		if *knee.Low > 11000 || *knee.High < 11000 || knee.Noise != nil {
			t.Errorf("from %d: got %s, noise %v", start, knee, knee.Noise)
		}
	}
}

func TestAdaptiveCalibratesInFewShortTrials(t *testing.T) {
	for _, start := range []int{20, 50, 100, 150, 200, 300, 2000} {
		for step := 1; step <= 4; step++ {
			for capacity := 190.5; capacity < 212; capacity += 3 {
				config := spec.Search{StartRPS: start, DurationS: 20, RateStep: step, DecidingTrials: 6}
				knee, trials := mustDrive(t, config, upTo(capacity))
				wantKnee(t, knee, record.Exact, capacity*0.965, capacity*1.035, "")
				if len(trials) > 16 {
					t.Errorf("%+v took %d trials", config, len(trials))
				}
			}
		}
	}
}

func TestAdaptiveSurvivesAFlukeAtAnyTrial(t *testing.T) {
	for _, truth := range []float64{3100, 9000, 15500, 48000} {
		for fluke := range 24 {
			knee, _ := mustDrive(t, usual, func(index int, step knee.Step) record.Verdict {
				return verdict((float64(step.Rate) <= truth) != (index == fluke))
			})
			wantKnee(t, knee, record.Exact, truth*0.97, truth*1.03, "")
		}
	}
}

func TestAdaptiveOverrulesProbesThatMislead(t *testing.T) {
	for _, factor := range []float64{0.05, 0.3, 0.7, 1.5, 3, 20} {
		knee, _ := mustDrive(t, usual, func(index int, step knee.Step) record.Verdict {
			if step.Phase == record.Probe {
				return upTo(10000*factor)(index, step)
			}
			return upTo(10000)(index, step)
		})
		wantKnee(t, knee, record.Exact, 9800, 10200, "")
	}
}

func TestAdaptiveIntervalSpansACoarseStep(t *testing.T) {
	config := usual
	config.RateStep = 1000
	for _, truth := range []float64{1010, 1990, 2500, 7001} {
		knee, _ := mustDrive(t, config, upTo(truth))
		if knee.Bound != record.Exact || *knee.Low > truth || *knee.High < truth {
			t.Errorf("truth %g: got %s", truth, knee)
		}
	}
}

func TestAdaptiveGivesBounds(t *testing.T) {
	config := usual
	config.MaxRPS, config.RateStep = 8050, 100
	found, trials := mustDrive(t, config, upTo(20000))
	wantKnee(t, found, record.AtLeast, 8000, 8000, "maximum rate")
	if len(trials) > 7 {
		t.Errorf("a bound took %d trials", len(trials))
	}

	found, _ = mustDrive(t, config, func(index int, _ knee.Step) record.Verdict { return verdict(index != 3) })
	wantKnee(t, found, record.AtLeast, 7500, 8000, "Some trials failed")

	found, _ = mustDrive(t, config, upTo(50))
	wantKnee(t, found, record.Below, 100, 100, "No rate below 100")

	found, _ = mustDrive(t, usual, upTo(math.Inf(1)))
	wantKnee(t, found, record.AtLeast, spec.RateLimit, spec.RateLimit, "")
}

func TestAdaptiveWorksBelowASaturatedGenerator(t *testing.T) {
	limited := func(limit int, truth float64) server {
		return func(index int, step knee.Step) record.Verdict {
			if step.Rate > limit {
				return record.Invalid
			}
			return upTo(truth)(index, step)
		}
	}
	found, _ := mustDrive(t, usual, limited(15000, 11000))
	wantKnee(t, found, record.Exact, 10900, 11100, "")

	found, _ = mustDrive(t, usual, limited(700, 500))
	wantKnee(t, found, record.Exact, 495, 505, "")

	found, _ = mustDrive(t, usual, limited(15000, 30000))
	wantKnee(t, found, record.AtLeast, 12000, 15000, "were invalid")

	_, trials, err := drive(t, usual, limited(0, 500))
	if !errors.Is(err, knee.ErrNoValidTrial) || len(trials) != 9 {
		t.Errorf("with nothing valid: %v after %d trials", err, len(trials))
	}
}

func TestAdaptiveGivesNoKneeFromProbesAlone(t *testing.T) {
	found, _, err := drive(t, usual, func(index int, step knee.Step) record.Verdict {
		if step.Phase == record.Deciding {
			return record.Invalid
		}
		return upTo(11000)(index, step)
	})
	if !errors.Is(err, knee.ErrNoValidTrial) || !strings.Contains(err.Error(), "probes alone") {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestAdaptiveLengthensProbesThatWouldHaveTooFewSamples(t *testing.T) {
	config := spec.Search{StartRPS: 10, DurationS: 60, SLA: spec.SLA{LatencyMS: 100, Percentile: 99.9}}
	knee, _ := mustDrive(t, config, func(index int, step knee.Step) record.Verdict {
		if int64(step.Rate*step.DurationS) < config.SLA.MinSamples() {
			t.Errorf("%+v has too few samples", step)
		}
		return upTo(200)(index, step)
	})
	wantKnee(t, knee, record.Exact, 197, 203, "")
}

func TestAdaptiveUsesTrialsThatItDidNotChoose(t *testing.T) {
	for _, duration := range []int{20, 300} {
		config := spec.Search{StartRPS: 5000, DurationS: duration}
		var trials []knee.Observation
		for rate := 9000; rate <= 13000; rate += 100 {
			trials = append(trials, knee.Observation{Rate: rate, DurationS: duration, Verdict: verdict(rate <= 11050)})
		}
		step, err := knee.Next(config, trials)
		if err != nil || !step.Done {
			t.Fatalf("got %+v, %v", step, err)
		}
		wantKnee(t, *step.Knee, record.Exact, 11000, 11100, "")
	}
}

func TestAdaptiveTakesAnAbortedTrialsTrueLength(t *testing.T) {
	want, trials := mustDrive(t, usual, upTo(11000))
	for i := range trials {
		if trials[i].Verdict == record.Fail {
			trials[i].DurationS = 12
		}
	}
	if got, err := knee.Estimate(usual, trials); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAdaptiveLeavesOutShortTrialsAfterTheProbes(t *testing.T) {
	want, trials := mustDrive(t, usual, upTo(11000))
	got, err := knee.Estimate(usual, slices.Insert(trials, 10, knee.Observation{Rate: 11500, DurationS: 20, Verdict: record.Pass}))
	if err != nil {
		t.Fatal(err)
	}
	wantKnee(t, got, record.Exact, want.RPS, want.RPS, "left out")
}

// The limits are loose for 300 searches; `make bench-search` holds the tight ones.
func TestAdaptiveIntervalCoversASimulatedKnee(t *testing.T) {
	const searches = 300
	rng := rand.New(rand.NewPCG(7, 7))
	app := kneetest.Server{Curve: kneetest.Dips, Noise: kneetest.Normal(0.03), CarryOver: true, Resets: true}
	share := kneetest.KneeShare(app.Curve, app.Noise, usual.DurationS)
	var covered, squares, safe, noise, noises float64
	for range searches {
		truth := 7000 + 9000*rng.Float64()
		app.Capacity = truth / share
		run, err := app.Search(usual, rng)
		if err != nil || run.Knee.Bound != record.Exact {
			t.Fatalf("got %s, %v", run.Knee, err)
		}
		squares += (run.Knee.RPS/truth - 1) * (run.Knee.RPS/truth - 1)
		if *run.Knee.Low <= truth && truth <= *run.Knee.High {
			covered++
		}
		if app.Passes(*run.Knee.SafeRPS, usual.DurationS, rng) {
			safe++
		}
		if run.Knee.Noise != nil {
			noise, noises = noise+*run.Knee.Noise, noises+1
		}
	}
	if rms := math.Sqrt(squares / searches); rms > 0.015 || covered/searches < 0.9 || safe/searches < 0.84 || math.Abs(noise/noises-0.03) > 0.01 {
		t.Errorf("RMS error %.4f, coverage %.3f, safe rate passed %.3f, noise %.3f", rms, covered/searches, safe/searches, noise/noises)
	}
}
