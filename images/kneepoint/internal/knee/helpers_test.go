package knee_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// server gives the verdict of the trial with that index.
type server func(index int, step knee.Step) record.Verdict

// upTo is a server with no noise.
func upTo(found float64) server {
	return func(_ int, step knee.Step) record.Verdict { return verdict(float64(step.Rate) <= found) }
}

func verdict(passed bool) record.Verdict {
	if passed {
		return record.Pass
	}
	return record.Fail
}

// drive runs a search to its end, and checks at each step what every search promises.
func drive(t *testing.T, config spec.Search, answer server) (record.Knee, []knee.Observation, error) {
	t.Helper()
	var trials []knee.Observation
	loadS, effort := 0, spec.SearchLength(config)
	for {
		step, err := knee.Next(config, trials)
		if err != nil {
			return record.Knee{}, trials, err
		}
		if step.Done {
			checkKnee(t, *step.Knee)
			return *step.Knee, trials, nil
		}
		checkStep(t, config, step)
		for _, rate := range offered(step) {
			step.Rate = rate
			result := knee.Observation{Rate: rate, DurationS: step.DurationS, Verdict: answer(len(trials), step)}
			result.LatencyMS = new(map[record.Verdict]float64{record.Pass: 10, record.Fail: 9000}[result.Verdict])
			trials, loadS = append(trials, result), loadS+step.DurationS
		}
		if len(trials) > effort.MostTrials || loadS > effort.MostLoadS {
			t.Fatalf("%+v ran %d trials and %d s, past its promise of %+v", config, len(trials), loadS, effort)
		}
	}
}

func offered(step knee.Step) []int {
	if len(step.Rates) == 0 {
		return []int{step.Rate}
	}
	return step.Rates
}

func mustDrive(t *testing.T, config spec.Search, answer server) (record.Knee, []knee.Observation) {
	t.Helper()
	knee, trials, err := drive(t, config, answer)
	if err != nil {
		t.Fatal(err)
	}
	return knee, trials
}

func checkStep(t *testing.T, config spec.Search, step knee.Step) {
	t.Helper()
	config = config.WithDefaults()
	for _, rate := range offered(step) {
		if rate < 1 || rate%config.RateStep != 0 || (config.MaxRPS > 0 && rate > config.MaxRPS) {
			t.Fatalf("%+v offered %d", config, rate)
		}
	}
	if (len(step.Rates) > 0) != (config.Lanes > 1) || len(step.Rates) > config.Lanes || offered(step)[0] != step.Rate {
		t.Fatalf("%+v asked for %+v", config, step)
	}
	if step.DurationS < 1 || step.DurationS > config.DurationS || (step.Phase == record.Deciding && step.DurationS != config.DurationS) {
		t.Fatalf("%+v asked for %+v", config, step)
	}
}

func checkKnee(t *testing.T, knee record.Knee) {
	t.Helper()
	sound := knee.RPS > 0 && (knee.Low == nil) == (knee.Bound == record.Below) && (knee.High == nil) == (knee.Bound == record.AtLeast) &&
		(knee.Low == nil || (*knee.Low > 0 && *knee.Low <= knee.RPS)) && (knee.High == nil || *knee.High >= knee.RPS) &&
		(knee.SafeRPS == nil || (*knee.SafeRPS > 0 && *knee.SafeRPS <= knee.RPS))
	if !sound {
		t.Fatalf("unsound knee %s: %+v", knee, knee)
	}
}

func wantKnee(t *testing.T, knee record.Knee, bound record.Bound, low, high float64, note string) {
	t.Helper()
	if knee.Bound != bound || knee.RPS < low || knee.RPS > high || !strings.Contains(strings.Join(knee.Notes, " "), note) {
		t.Errorf("got %s with notes %q; want %s from %g to %g, noting %q", knee, knee.Notes, bound, low, high, note)
	}
}
