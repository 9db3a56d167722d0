package knee_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// driveStudy returns the last turns, and a word for each round with a letter for each variant that ran: capital if it was deciding.
func driveStudy(t *testing.T, variants []knee.Variant, answers ...laneServer) ([]knee.Turn, string) {
	t.Helper()
	var rounds []string
	for round := range 400 {
		turns, ran := knee.NextInStudy(variants), ""
		if lo.EveryBy(turns, func(turn knee.Turn) bool { return turn.Done || turn.Err != nil }) {
			return turns, strings.Join(rounds, " ")
		}
		for i, turn := range turns {
			if !turn.Done && turn.Err == nil && !turn.Waits {
				variants[i].Trials = append(variants[i].Trials, runRound(turn.Step, round, answers[i])...)
				ran += string(map[record.Phase]string{record.Probe: "abcd", record.Deciding: "ABCD"}[turn.Phase][i])
			}
		}
		rounds = append(rounds, ran)
	}
	t.Fatalf("the study did not end: %q", rounds)
	return nil, ""
}

func TestAStudyOfOneVariantIsItsSearch(t *testing.T) {
	config := onLanes(2)
	config.Precision = 0.05
	want, trials, _ := driveLanes(t, config, capacities(4321))
	variants := []knee.Variant{{Search: *config}}
	if turns, _ := driveStudy(t, variants, capacities(4321)); !reflect.DeepEqual(*turns[0].Knee, want) || !reflect.DeepEqual(variants[0].Trials, trials) {
		t.Errorf("got %s; want %s", turns[0].Knee, want)
	}
}

func TestVariantsThatShareNodesAlternateAfterTheirProbes(t *testing.T) {
	config := spec.Search{StartRPS: 1000, DurationS: 300, DecidingTrials: 6}
	_, rounds := driveStudy(t, []knee.Variant{{Search: config}, {Search: config, Shares: []int{0}}, {Search: config}},
		capacities(1500), capacities(90_000), capacities(1500))
	sharing := strings.NewReplacer("c", "", "C", "").Replace(rounds)
	if !strings.HasPrefix(rounds, "ac bc ac bc") || !strings.HasSuffix(sharing, "b b A B A B A B A B A B A B") {
		t.Errorf("the rounds were %s", rounds)
	}
}

func TestAStudyEndsOnceEveryRatioIsPrecise(t *testing.T) {
	config := spec.Search{StartRPS: 1000, MaxRPS: 8000, DurationS: 300, Precision: 0.05}
	variants := []knee.Variant{{Search: config}, {Search: config}, {Search: config}, {Search: config}}
	broken := func(_, _, _ int) record.Verdict { return record.Invalid }
	turns, rounds := driveStudy(t, variants, broken, capacities(4321), capacities(5000), capacities(9000))
	if !errors.Is(turns[0].Err, knee.ErrNoValidTrial) || turns[3].Knee.Bound != record.AtLeast {
		t.Fatalf("got %+v", turns)
	}
	if got := knee.RatioOf(turns[2].Knee, turns[1].Knee).HalfWidth(); got > 0.05 || got < 0.03 {
		t.Errorf("the ratio's half-width is %g after %s", got, rounds)
	}
	for i := 1; i < len(variants); i++ {
		again, err := knee.Estimate(config, variants[i].Trials)
		if err != nil || !reflect.DeepEqual(again, *turns[i].Knee) || strings.Contains(turns[i].String(), "not reached") {
			t.Errorf("variant %d: the study gave %s, and Estimate %s, %v", i, turns[i], again, err)
		}
	}
}

func TestAStudyNotesARatioThatCannotBeAsPreciseAsAsked(t *testing.T) {
	config := spec.Search{StartRPS: 1000, RateStep: 1000, DurationS: 300, Precision: 0.02}
	turns, _ := driveStudy(t, []knee.Variant{{Search: config}, {Search: config}}, capacities(4321), capacities(5500))
	if !strings.Contains(strings.Join(turns[1].Notes, " "), "ratio to the baseline") {
		t.Errorf("got %s", turns[1])
	}
}
