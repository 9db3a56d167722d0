package knee_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// laneServer gives the verdict of a trial on a lane, in the round with that index. With no verdict, the trial is lost.
type laneServer func(round, lane, rate int) record.Verdict

func capacities(byLane ...int) laneServer {
	return func(_, lane, rate int) record.Verdict { return verdict(rate <= byLane[(lane-1)%len(byLane)]) }
}

func runRound(step knee.Step, round int, answer laneServer) (trials []knee.Observation) {
	for i, rate := range offered(step) {
		if got := answer(round, i+1, rate); got != "" {
			latency := map[record.Verdict]float64{record.Pass: 10, record.Fail: 9000}[got]
			trials = append(trials, knee.Observation{Rate: rate, DurationS: step.DurationS, Phase: step.Phase, Lane: i + 1, Verdict: got, LatencyMS: &latency})
		}
	}
	return trials
}

// driveLanes runs a search as a workflow does, with a phase and a lane on each trial. The answer may change config.
func driveLanes(t *testing.T, config *spec.Search, answer laneServer) (found record.Knee, trials []knee.Observation, steps []knee.Step) {
	t.Helper()
	for range 200 {
		step, err := knee.Next(*config, trials)
		if err != nil {
			t.Fatal(err)
		}
		if step.Done {
			return *step.Knee, trials, steps
		}
		checkStep(t, *config, step)
		trials, steps = append(trials, runRound(step, len(steps), answer)...), append(steps, step)
	}
	t.Fatal("the search did not end")
	return
}

func onLanes(lanes int) *spec.Search {
	return &spec.Search{StartRPS: 1000, DurationS: 300, MaxInvalid: 2, Lanes: lanes}
}

func TestThreeLanesCalibrateInUnderHalfTheTime(t *testing.T) {
	const roundOverheadS = 15
	for capacity := 196; capacity <= 208; capacity++ {
		var seconds []int
		for _, lanes := range []int{1, 3} {
			config := spec.Search{StartRPS: 120, DurationS: 20, ProbeDurationS: 10, DecidingTrials: 6, Lanes: lanes}
			found, _, steps := driveLanes(t, &config, capacities(capacity))
			wantKnee(t, found, record.Exact, 0.95*float64(capacity), 1.05*float64(capacity), "")
			seconds = append(seconds, lo.SumBy(steps, func(s knee.Step) int { return s.DurationS + roundOverheadS }))
		}
		if 2*seconds[1] >= seconds[0] {
			t.Errorf("at %d/s, one and three lanes took %v s", capacity, seconds)
		}
	}
}

func TestDecidingTrialsAreRoundedToWholeRounds(t *testing.T) {
	for lanes, want := range map[int]int{2: 16, 3: 15, 6: 18} {
		found, _, _ := driveLanes(t, onLanes(lanes), capacities(4321))
		if found.Trials != want || strings.Contains(strings.Join(found.Notes, " "), "Only") {
			t.Errorf("%d lanes ran %d deciding trials, with the notes %v", lanes, found.Trials, found.Notes)
		}
	}
}

func TestEveryLaneGetsTheLowestAndTheHighestRate(t *testing.T) {
	_, _, steps := driveLanes(t, onLanes(4), capacities(4321))
	lowest, highest := map[int]bool{}, map[int]bool{}
	for _, step := range steps[len(steps)-4:] {
		lowest[slices.Index(step.Rates, slices.Min(step.Rates))], highest[slices.Index(step.Rates, slices.Max(step.Rates))] = true, true
	}
	if len(lowest) != 4 || len(highest) != 4 {
		t.Errorf("the rounds were %v", steps)
	}
}

func TestProbesStayWithinThreeTimesTheHighestPass(t *testing.T) {
	_, _, steps := driveLanes(t, onLanes(16), capacities(900_000))
	passed := 1000
	for _, step := range steps {
		if top := slices.Max(step.Rates); top > 3*passed {
			t.Fatalf("offered %d when %d had passed", top, passed)
		}
		passed = max(passed, lo.Max(lo.Filter(step.Rates, func(rate, _ int) bool { return rate <= 900_000 })))
	}
}

func TestASearchSurvivesLostLanesAndSpoiltRounds(t *testing.T) {
	config := onLanes(4)
	found, _, _ := driveLanes(t, config, func(round, lane, rate int) record.Verdict {
		switch {
		case round == 1:
			return record.Invalid
		case lane == config.Lanes && lane > 1 && round > 1:
			config.Lanes--
			return ""
		}
		return verdict(rate <= 4321)
	})
	wantKnee(t, found, record.Exact, 4250, 4400, "")
	if found.Trials < spec.DefaultDecidingTrials || config.Lanes != 1 {
		t.Errorf("got %d trials, ending on %d lanes", found.Trials, config.Lanes)
	}
}

func TestLanesStayBelowTheGeneratorsLimit(t *testing.T) {
	for _, strategy := range []spec.Strategy{spec.Adaptive, spec.Bracket} {
		for capacity, want := range map[int]record.Bound{4000: record.Exact, 9000: record.AtLeast} {
			config := onLanes(3)
			config.Strategy, config.MaxTrials = strategy, 15
			found, _, _ := driveLanes(t, config, func(_, _, rate int) record.Verdict {
				if rate > 5000 {
					return record.Invalid
				}
				return verdict(rate <= capacity)
			})
			wantKnee(t, found, want, 3700, 5000, "")
		}
	}
}

func TestASweepRunsTheSameTrialsOnAnyNumberOfLanes(t *testing.T) {
	for stopAfter := range 3 {
		var offers [][]int
		for _, lanes := range []int{1, 4} {
			config := onLanes(lanes)
			config.Strategy, config.Rates, config.Repeats, config.StopAfterFailures, config.SLA = spec.Sweep, []int{1, 2, 3, 4, 5, 6, 7, 8}, 3, stopAfter, twoSeconds
			found, trials, steps := driveLanes(t, config, capacities(3))
			wantKnee(t, found, record.Exact, 3, 3, "")
			if lanes > 1 && len(steps) > len(trials)/3 {
				t.Errorf("%d trials took %d rounds", len(trials), len(steps))
			}
			offers = append(offers, slices.Sorted(slices.Values(rates(trials))))
		}
		if !slices.Equal(offers[0], offers[1]) {
			t.Errorf("stopping after %d failures, one and four lanes offered %v", stopAfter, offers)
		}
	}
}

func TestAScriptsAbortedTrialsAreNotTakenForProbes(t *testing.T) {
	config := onLanes(4)
	want, trials, _ := driveLanes(t, config, capacities(4321))
	for i, trial := range trials {
		if trials[i].Phase, trials[i].Lane = "", 0; trial.Verdict == record.Fail {
			trials[i].DurationS = 15
		}
	}
	if got, err := knee.Estimate(*config, trials); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestASlowLaneIsNamedAndLeftOut(t *testing.T) {
	for slow := range 3 {
		config, byLane := onLanes(3), []int{4321, 4321, 4321}
		byLane[slow] = 3000
		found, trials, _ := driveLanes(t, config, capacities(byLane...))
		wantKnee(t, found, record.Exact, 4100, 4550, "")
		name := []string{"lane 1", "lane 2", "lane 3"}[slow]
		if got := knee.SlowLanes(*config, trials); !slices.Equal(got, []int{slow + 1}) || !strings.Contains(found.NoteOf(record.NoteSlowLane), name) {
			t.Errorf("got lanes %v and notes %q; want %s", got, found.Notes, name)
		}
	}
	if found, _, _ := driveLanes(t, onLanes(3), capacities(4321, 4300, 4340)); found.NoteOf(record.NoteSlowLane) != "" {
		t.Errorf("like lanes got %q", found.Notes)
	}
}
