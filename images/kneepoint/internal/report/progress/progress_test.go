package progress_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/progress"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	capacity  = 1000
	stepsTime = 15 * time.Second
	resetTime = 45 * time.Second
)

var (
	epoch    = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	hasNodes = progress.Place{Queued: true}
)

// deployed returns a run of one-minute trials that is ready for its first.
func deployed(t *testing.T, assignments ...string) record.Result {
	t.Helper()
	values, err := params.ParseAssignments(append(assignments, "app=calibration", "generator=k6", "duration=60s", "warmup=0s", "reset=false"))
	p, problems := params.Parse(values)
	if err != nil || len(problems) > 0 {
		t.Fatal(err, problems)
	}
	return record.Result{Run: "a", Workflow: "a", Status: record.Running, Plan: p, Pods: map[string]string{"server": "uid/0"}}
}

func latest(run record.Result) time.Time {
	if len(run.Trials) == 0 {
		return epoch
	}
	return run.Trials[len(run.Trials)-1].Recorded
}

// after runs up to that many more trials.
func after(t *testing.T, run record.Result, trials int) record.Result {
	t.Helper()
	run.Trials, run.Resets = slices.Clone(run.Trials), slices.Clone(run.Resets)
	for range trials {
		next, err := knee.Next(run.Plan.Search, knee.History(run))
		if err != nil {
			t.Fatal(err)
		}
		if next.Done {
			break
		}
		done := record.Trial{Number: len(run.Trials) + 1, Phase: next.Phase, Rate: next.Rate, DurationS: next.DurationS}
		done.Start, done.Verdict, done.SLAPercentileMS = latest(run), record.Pass, new(1.0)
		if next.Phase == record.Deciding {
			done.WarmupS = run.Plan.WarmupS
			done.Start = done.Start.Add(spec.Seconds(done.WarmupS))
		}
		if next.Phase == record.Deciding && run.Plan.Reset {
			run.Resets = append(run.Resets, record.Reset{BeforeTrial: done.Number})
			done.Start = done.Start.Add(resetTime)
		}
		if next.Rate > capacity {
			done.Verdict, done.Lost = record.Fail, true
		}
		done.End = done.Start.Add(spec.Seconds(next.DurationS))
		done.Recorded = done.End.Add(stepsTime)
		run.Trials = append(run.Trials, done)
	}
	return run
}

func now(run record.Result) progress.Progress { return progress.Of(run, hasNodes, latest(run)) }

func TestTheStageBeforeTheFirstTrial(t *testing.T) {
	const first = "Trial 1, probe, 500 requests/s"
	undeployed := func(r *record.Result) { r.Pods = nil }
	seeded := func(r *record.Result) { r.Data = &record.Data{Seeded: &record.Seeded{}, Verified: []byte("{}")} }
	metered := func(r *record.Result) { r.Power, r.Plan.Power.IdleS = &record.Meter{}, 60 }
	for _, c := range []struct {
		want   string
		place  progress.Place
		change func(*record.Result)
	}{
		{"Starting", progress.Place{}, undeployed},
		{"Waiting for nodes, behind b, c", progress.Place{Queued: true, Behind: []string{"b", "c"}}, undeployed},
		{"Deploying", hasNodes, undeployed},
		{"Writing the data", hasNodes, func(r *record.Result) { r.Data = &record.Data{} }},
		{"Verifying the data", hasNodes, func(r *record.Result) { r.Data = &record.Data{Seeded: &record.Seeded{}} }},
		{"Reading idle power", hasNodes, metered},
		{first, hasNodes, func(r *record.Result) { metered(r); r.Note(record.NoteNoIdlePower, "No samples.") }},
		{first, hasNodes, seeded},
		{first + ", after writing the data again", hasNodes, func(r *record.Result) { seeded(r); r.Resumptions = []record.Resumption{{BeforeTrial: 1}} }},
	} {
		run := deployed(t, "start-rate=500")
		c.change(&run)
		if got := progress.Of(run, c.place, epoch); got.Stage != c.want || got.Provisional != nil || (got.Left != nil && got.Left.Time != 0) {
			t.Errorf("got %q, want the stage %q and no figure", got.Lines(), c.want)
		}
	}
}

func TestNodeBenchmarksCountTheTestsThatRun(t *testing.T) {
	run := nodebench.Result{Result: deployed(t), Benchmarks: nodebench.Plan{Tests: []nodebench.Test{{}, {Skip: "no client"}}}}
	run.Nodes.Measured = make([]record.Node, 2)
	if got := progress.Of(run, hasNodes, epoch).Lines(); !slices.Equal(got, []string{"Running 1 test on 2 nodes"}) {
		t.Errorf("got %q", got)
	}
}

func TestWhatASearchShowsAsItGoes(t *testing.T) {
	const sweep, bracket = "search=sweep rates=500,1000,1500,2000 repeats=2", "search=bracket start-rate=1600 bracket-trials=5"
	for _, c := range []struct {
		parameters string
		trials     int
		want       string
	}{
		{sweep, 1, "Trial 2, deciding, 500 requests/s|Left (estimate): 7 trials"},
		{sweep, 3, "Trial 4, deciding, 1000 requests/s|Left (estimate): 5 trials, 6 min|Provisional knee: at least 500 requests/s"},
		{sweep, 5, "Trial 6, deciding, 1500 requests/s|Left (estimate): 3 trials, 4 min|Provisional knee: at least 1000 requests/s"},
		{sweep, 8, "Computing the knee|Provisional knee: 1000 requests/s (1000 passed, 1500 failed; not a confidence interval)"},
		{sweep + " stop-after-failures=1 max-rate=1500", 0, "Trial 1, deciding, 500 requests/s|Left (estimate): at most 6 trials"},
		{"search=sweep rates=500 repeats=100", 2, "Trial 3, deciding, 500 requests/s|Left (estimate): 98 trials, 2 h 3 min"},
		{bracket, 1, "Trial 2, deciding, 800 requests/s|Left (estimate): at most 4 trials|Provisional knee: below 1600 requests/s"},
		{"start-rate=500 deciding-trials=8", 2, "Trial 3, probe, 2000 requests/s|Left (estimate): about 12 trials, 12 min"},
	} {
		if got := strings.Join(now(after(t, deployed(t, strings.Fields(c.parameters)...), c.trials)).Lines(), "|"); got != c.want {
			t.Errorf("%s, after %d trials:\n got %s\nwant %s", c.parameters, c.trials, got, c.want)
		}
	}
}

func TestTheTimeLeftIsWhatASteadyRunThenTakes(t *testing.T) {
	run := after(t, deployed(t, "search=sweep", "rates=100..1000/100", "reset=true", "warmup=30s"), 3)
	takes := latest(after(t, run, 7)).Sub(latest(run))
	turn := takes / 7
	// Neither a slow turn nor a clock that is behind moves the estimate by more than that turn.
	for elapsed, want := range map[time.Duration]time.Duration{0: takes, time.Minute: takes - time.Minute, time.Hour: takes - turn, -time.Hour: takes} {
		if got := progress.Of(run, hasNodes, latest(run).Add(elapsed)).Left.Time; got != want {
			t.Errorf("%s into a turn, %s are left, not %s", elapsed, got, want)
		}
	}
}

func TestNoTimeIsGivenFromTurnsUnlikeThoseToCome(t *testing.T) {
	unreset := after(t, deployed(t, "start-rate=100", "reset=true"), 3)
	resumed := after(t, deployed(t, "search=sweep", "rates=100..1000/100"), 3)
	resumed.Resumptions = []record.Resumption{{BeforeTrial: 3}}
	for _, run := range []record.Result{unreset, resumed} {
		if left := now(run).Left; left.Time != 0 {
			t.Errorf("%s are left", left)
		}
	}
}

func TestAnInvalidTrialLeavesAsManyToRun(t *testing.T) {
	run := after(t, deployed(t, "search=sweep", "rates=100,200,300"), 2)
	run.Trials[1].Verdict = record.Invalid
	if got := strings.Join(now(run).Lines(), "|"); got != "Trial 3, deciding, 200 requests/s|Left (estimate): 2 trials|Provisional knee: at least 100 requests/s" {
		t.Error(got)
	}
}

func TestAnAdaptiveSearchHasAKneeFromItsThirdDecidingTrial(t *testing.T) {
	run, deciding := deployed(t, "start-rate=300", "deciding-trials=6"), 0
	for now(run).Left != nil {
		if run = after(t, run, 1); run.Trials[len(run.Trials)-1].Phase == record.Deciding {
			deciding++
		}
		if got := now(run); (got.Provisional != nil) != (deciding >= 3) || (got.Left != nil && got.Left.Trials < 1) {
			t.Errorf("after %d deciding trials: %q", deciding, got.Lines())
		}
	}
	if knee := now(run).Provisional; deciding < 6 || *knee.Low > capacity || *knee.High < capacity {
		t.Errorf("%d deciding trials gave %s", deciding, knee)
	}
}
