package intake_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/intake"
	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/spec"
)

var runSLA = spec.SLA{LatencyMS: 200, Percentile: 99}

// measure judges a trial in which one request in 20 takes as many milliseconds as the rate, give or take 2%.
func measure(t *testing.T, step knee.Step, rng *rand.Rand, abort bool) record.Outcome {
	t.Helper()
	slow := time.Duration(float64(step.Rate) * math.Exp(0.02*rng.NormFloat64()) * float64(time.Millisecond))
	aborted, seconds := abort && slow > runSLA.Latency(), step.DurationS
	if aborted {
		seconds /= 2
	}
	due := int64(step.Rate * seconds)
	latencies := knee.NewHistogram()
	latencies.Record(time.Millisecond, due-due/20)
	latencies.Record(slow, due/20)
	encoded, err := latencies.Encode()
	if err != nil {
		t.Fatal(err)
	}
	start := time.Unix(1e9, 0)
	return knee.Judge(record.TrialSpec{Rate: step.Rate, DurationS: float64(step.DurationS), SLA: runSLA, Probe: step.Phase == record.Probe}, []record.Part{{
		Rate: step.Rate, Start: start, End: start.Add(time.Duration(seconds) * time.Second), Replies: due, Histogram: encoded, Aborted: aborted,
		Counts: record.Counts{Due: due, Late: latencies.CountAbove(runSLA.Latency())},
	}})
}

// finishedRun returns a run's knee, result.json and trials.csv. Its third trial is invalid.
func finishedRun(t *testing.T, strategy spec.Strategy, abort bool) (found record.Knee, asJSON, asCSV string) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 1))
	run := record.Result{SchemaVersion: record.SchemaVersion, Status: record.Complete}
	run.Plan.Search = spec.Search{
		Strategy: strategy, StartRPS: 70, RateStep: 2, DurationS: 20, DecidingTrials: 6, MaxInvalid: 1, SLA: runSLA,
		Rates: []int{100, 150, 250, 350}, Repeats: 2,
	}
	for run.Knee == nil {
		step, err := knee.Next(run.Plan.Search, knee.Observations(run.Trials))
		if err != nil {
			t.Fatal(err)
		}
		if run.Knee = step.Knee; !step.Done {
			outcome := measure(t, step, rng, abort)
			if len(run.Trials) == 2 {
				outcome = knee.Judge(outcome.Spec, nil)
			}
			run.Trials = append(run.Trials, record.Trial{Number: len(run.Trials) + 1, Phase: step.Phase, Rate: step.Rate, DurationS: step.DurationS, Outcome: outcome})
		}
	}
	jsonData, jsonErr := record.JSON(run)
	csvData, csvErr := report.CSV(run)
	if err := errors.Join(jsonErr, csvErr); err != nil || run.Knee.Bound != record.Exact {
		t.Fatal(run.Knee, err)
	}
	return *run.Knee, string(jsonData), string(csvData)
}

func withSLA(latencyMS float64) intake.Options {
	return intake.Options{SLA: spec.SLA{LatencyMS: latencyMS}}
}

func TestARunsFilesGiveItsKneeAgain(t *testing.T) {
	for _, strategy := range []spec.Strategy{spec.Adaptive, spec.Bracket, spec.Sweep} {
		want, asJSON, asCSV := finishedRun(t, strategy, strategy != spec.Sweep)
		for _, options := range []intake.Options{{}, withSLA(200)} {
			if report, err := analyzeOne(asJSON, options); err != nil || !reflect.DeepEqual(report.Knee, want) {
				t.Errorf("%s result: got %+v, %v; want %+v", strategy, report.Knee, err, want)
			}
			if report, err := analyzeOne(asCSV, options); err != nil || report.Knee.String() != want.String() {
				t.Errorf("%s CSV: got %s, %v; want %s", strategy, report.Knee, err, want)
			}
		}
	}
}

func TestTheTableOfARunWithLanesGivesItsKneeAgain(t *testing.T) {
	rng, run := rand.New(rand.NewPCG(1, 1)), record.Result{Lanes: make([]record.Lane, 3)}
	search := spec.Search{StartRPS: 70, DurationS: 20, DecidingTrials: 6, Lanes: len(run.Lanes), SLA: runSLA}
	step, err := knee.Next(search, nil)
	for ; err == nil && !step.Done; step, err = knee.Next(search, knee.Observations(run.Trials)) {
		for i, rate := range step.Rates {
			step.Rate = rate
			run.Trials = append(run.Trials, record.Trial{Lane: i + 1, Phase: step.Phase, Rate: rate, DurationS: step.DurationS, Outcome: measure(t, step, rng, true)})
		}
	}
	table, csvErr := report.CSV(run)
	got, analyzeErr := analyzeOne(string(table), intake.Options{})
	if err = errors.Join(err, csvErr, analyzeErr); err != nil || got.Knee.String() != step.Knee.String() {
		t.Errorf("got %s, %v; want %s", got.Knee, err, step.Knee)
	}
}

func TestAResultIsJudgedAgainUnderAnotherSLA(t *testing.T) {
	_, sweep, _ := finishedRun(t, spec.Sweep, false)
	_, adaptive, _ := finishedRun(t, spec.Adaptive, false)
	for _, c := range []struct {
		text    string
		options intake.Options
		want    string
	}{
		{sweep, withSLA(300), "250 "},
		{sweep, withSLA(120), "100 "},
		{sweep, withSLA(50), "below 100"},
		{sweep, intake.Options{SLA: spec.SLA{Percentile: 90}}, "at least 350"},
		{adaptive, withSLA(2000), "at least 2"},
		{adaptive, withSLA(20), "below 1"},
	} {
		if report, err := analyzeOne(c.text, c.options); err != nil || !strings.HasPrefix(report.Knee.String(), c.want) {
			t.Errorf("%+v: got %s, %v; want %q", c.options.SLA, report.Knee, err, c.want)
		}
	}
}

func TestAbortedTrialsGiveOnlyABoundUnderALooserSLA(t *testing.T) {
	_, asJSON, asCSV := finishedRun(t, spec.Adaptive, true)
	for _, text := range []string{asJSON, asCSV} {
		if report, err := analyzeOne(text, withSLA(2000)); err != nil || report.Knee.Bound != record.AtLeast || report.Knee.RPS > 200 ||
			!strings.Contains(report.String(), "aborted") {
			t.Errorf("a looser SLA gave %s, %v", report.Knee, err)
		}
		if report, err := analyzeOne(text, withSLA(50)); err != nil || report.Knee.Bound != record.Below {
			t.Errorf("a stricter SLA gave %s, %v", report.Knee, err)
		}
	}
}

func TestASweepRuleLeavesOutProbes(t *testing.T) {
	_, asJSON, _ := finishedRun(t, spec.Adaptive, false)
	report, err := analyzeOne(asJSON, intake.Options{Rule: spec.HighestPass})
	if err != nil || report.Knee.Method != spec.Sweep || report.Rates[0].Rate < 150 {
		t.Errorf("got %v, %v", report, err)
	}
}

func TestDisruptedTrialsAreLeftOut(t *testing.T) {
	for _, strategy := range []spec.Strategy{spec.Adaptive, spec.Bracket, spec.Sweep} {
		knee, asJSON, _ := finishedRun(t, strategy, strategy != spec.Sweep)
		run, err := results.Parse([]byte(asJSON))
		if err != nil {
			t.Fatal(err)
		}
		disrupted := run.Trials[2]
		disrupted.Disruptions = []string{"a pod was deleted"}
		run.Trials = slices.Insert(run.Trials, 1, disrupted, disrupted, disrupted)
		text, _ := record.JSON(run)
		if got, err := analyzeOne(string(text), intake.Options{}); err != nil || !reflect.DeepEqual(got.Knee, knee) {
			t.Errorf("%s: got %v and %v, want %v", strategy, got.Knee, err, knee)
		}
	}
}
