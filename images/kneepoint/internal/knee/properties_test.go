package knee_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"kneepoint/images/kneepoint/internal/intake"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func randomConfig(rng *rand.Rand) spec.Search {
	step := pick(rng, 1, 1, 4, 100, 1000)
	return spec.Search{
		Strategy: pick(rng, spec.Adaptive, spec.Adaptive, spec.Bracket, spec.Sweep),
		StartRPS: pick(rng, 1, 7, 200, 5000, 1_000_000), MaxRPS: pick(rng, 0, 0, step, 3*step+1, 12345), RateStep: step,
		DurationS: pick(rng, 5, 20, 300), MaxInvalid: rng.IntN(3), DecidingTrials: pick(rng, 2, 6, 16), MaxTrials: pick(rng, 1, 6, 40),
		Rates: []int{step, 2 * step, 5 * step, 9 * step}, Repeats: 1 + rng.IntN(3), StopAfterFailures: rng.IntN(3), SLA: twoSeconds,
	}
}

func withRandomRounds(rng *rand.Rand, config spec.Search) spec.Search {
	config.Lanes, config.Precision = pick(rng, 0, 1, 2, 3, 4, 16), pick(rng, 0, 0, 0.03, 0.2)
	return config
}

func noisy(rng *rand.Rand) server {
	found, noise := math.Exp(rng.Float64()*12), pick(rng, 0, 0.03, 0.3, 100)
	return func(index int, step knee.Step) record.Verdict {
		return upTo(found*math.Exp(noise*rng.NormFloat64()))(index, step)
	}
}

func TestEverySearchEndsWithinItsPromises(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		config, app, invalid := withRandomRounds(rng, randomConfig(rng)), noisy(rng), pick(rng, 0, 0.1, 0.6)
		anyValid := false
		found, trials, err := drive(t, config, func(index int, step knee.Step) record.Verdict {
			if rng.Float64() < invalid {
				return record.Invalid
			}
			anyValid = anyValid || step.Phase == record.Deciding
			return app(index, step)
		})
		if (anyValid && err != nil) || (!anyValid && !errors.Is(err, knee.ErrNoValidTrial)) {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if again, _ := knee.Estimate(config, trials); !reflect.DeepEqual(again, found) {
			t.Fatalf("seed %d: Next gave %s and Estimate %s", seed, found, again)
		}
	}
}

func TestRepeatedInvalidTrialsChangeNothing(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 2))
		config := randomConfig(rng)
		want, clean := mustDrive(t, config, noisy(rng))
		var script []knee.Observation
		for _, valid := range clean {
			for range rng.IntN(config.MaxInvalid + 1) {
				script = append(script, knee.Observation{Rate: valid.Rate, Verdict: record.Invalid})
			}
			script = append(script, valid)
		}
		got, trials := mustDrive(t, config, func(index int, _ knee.Step) record.Verdict { return script[index].Verdict })
		if !slices.Equal(rates(trials), rates(script)) || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: offered %v and got %s; want %v and %s", seed, rates(trials), got, rates(script), want)
		}
	}
}

func TestReplayedPhasesMatchThoseAskedFor(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 3))
		config, app := withRandomRounds(rng, randomConfig(rng)), noisy(rng)
		var phases []record.Phase
		want, trials := mustDrive(t, config, func(index int, step knee.Step) record.Verdict {
			phases = append(phases, step.Phase)
			return app(index, step)
		})
		for i := range trials {
			trials[i].Phase = phases[i]
		}
		if got, err := knee.Estimate(config, trials); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %s, %v; want %s", seed, got, err, want)
		}
	}
}

func checkAnyHistory(t *testing.T, config spec.Search, trials []knee.Observation) {
	t.Helper()
	step, err := knee.Next(config, trials)
	if err != nil {
		return
	}
	if _, err := json.Marshal(step); err != nil {
		t.Fatal(err)
	}
	if step.Done {
		checkKnee(t, *step.Knee)
	} else {
		checkStep(t, config, step)
	}
}

func TestHistoriesThatIgnoreTheSearchGetSoundAnswers(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 4))
		config, spread := withRandomRounds(rng, randomConfig(rng)), pick(rng, 0.05, 1, 4)
		trials := make([]knee.Observation, rng.IntN(40))
		for i := range trials {
			trials[i] = knee.Observation{
				Rate: 1 + int(min(1e9, 3000*math.Exp(spread*rng.NormFloat64()))), DurationS: pick(rng, 5, 20, 300, 600),
				Verdict: pick(rng, record.Pass, record.Fail, record.Pass, record.Fail, record.Invalid), LatencyMS: new(4000 * rng.Float64()),
				Lane: rng.IntN(config.Lanes + 1),
			}
		}
		checkAnyHistory(t, config, trials)
		if knee, err := knee.Estimate(config, trials); err == nil {
			checkKnee(t, knee)
		}
	}
}

func FuzzNext(f *testing.F) {
	for _, seed := range []string{
		`{"start_rps":5000,"duration_s":300,"trials":[]}`,
		`{"start_rps":"5k","duration_s":"20s","rate_step":100,"max_rps":9000,"deciding_trials":2,"trials":[` +
			`{"rate":4000,"duration_s":20,"verdict":"pass"},{"rate":4100,"duration_s":20,"verdict":"fail"},{"rate":1,"duration_s":5,"verdict":"invalid"}]}`,
		`{"start_rps":50,"duration_s":9,"lanes":3,"precision":"10%","trials":[{"rate":50,"duration_s":9,"verdict":"pass","lane":2}]}`,
		`{"strategy":"sweep","rates":"1..3/1","duration_s":5,"sla":{"latency_ms":9},"trials":[{"rate":1,"duration_s":5,"verdict":"pass","latency_ms":3}]}`,
		`{"strategy":"bracket","start_rps":2147483647,"duration_s":1,"max_invalid":0,"trials":[{"rate":9,"duration_s":1,"verdict":"invalid"}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if history, err := intake.ParseHistory(text); err == nil {
			config, trials := history.Config, history.Trials
			checkAnyHistory(t, config, trials)
		}
	})
}
