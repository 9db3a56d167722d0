package knee_test

import (
	"slices"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func rates(trials []knee.Observation) (offered []int) {
	for _, t := range trials {
		offered = append(offered, t.Rate)
	}
	return offered
}

func TestBracketDoublesThenBisects(t *testing.T) {
	knee, trials := mustDrive(t, spec.Search{Strategy: spec.Bracket, StartRPS: 100, DurationS: 10}, upTo(250))
	if want := []int{100, 200, 400, 283, 238, 260}; !slices.Equal(rates(trials), want) {
		t.Errorf("offered %v, want %v", rates(trials), want)
	}
	if want := "238 requests/s (238 passed, 260 failed; not a confidence interval)"; knee.String() != want || knee.Confidence != nil {
		t.Errorf("got %s", knee)
	}
}

func TestBracketStopsAtNeighbouringRates(t *testing.T) {
	config := spec.Search{Strategy: spec.Bracket, StartRPS: 1600, DurationS: 10, RateStep: 100, MaxTrials: 50}
	_, trials := mustDrive(t, config, upTo(350))
	if want := []int{1600, 800, 400, 200, 300}; !slices.Equal(rates(trials), want) {
		t.Errorf("offered %v, want %v", rates(trials), want)
	}
}

func TestBracketGivesBounds(t *testing.T) {
	config := spec.Search{Strategy: spec.Bracket, StartRPS: 100, DurationS: 10, MaxTrials: 3, MaxInvalid: 1}
	found, _ := mustDrive(t, config, upTo(1e6))
	wantKnee(t, found, record.AtLeast, 400, 400, "")
	found, _ = mustDrive(t, config, upTo(0))
	wantKnee(t, found, record.Below, 25, 25, "")

	found, trials := mustDrive(t, config, func(_ int, step knee.Step) record.Verdict {
		if step.Rate > 150 {
			return record.Invalid
		}
		return record.Pass
	})
	wantKnee(t, found, record.AtLeast, 141, 141, "were invalid")
	if want := []int{100, 200, 200, 141, 168, 168}; !slices.Equal(rates(trials), want) {
		t.Errorf("offered %v, want %v", rates(trials), want)
	}
}
