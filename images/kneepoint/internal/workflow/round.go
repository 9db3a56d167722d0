package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// These keep the probes' streams of requests, and the profiled trial's, apart from those of the deciding trials.
const (
	probeStreams  = 1000
	profileStream = 2000
)

// due is what one run is to do in the next round. With no turns it has ended, or waits for other variants.
type due struct {
	turns []record.Turn
	// failure is why the run can't go on.
	failure error
	// outOfTime means that the time limit ends the run before its search would.
	outOfTime bool
	// notes say how a study's search ended.
	notes []string
	// noProfile is why the run can't have the flame graph that it wants.
	noProfile error
}

// nextRound follows from a workflow's saved runs and the time alone. It has an entry for each run.
func nextRound(runs []record.Result, now time.Time) []due {
	round, unfinished := make([]due, len(runs)), make([]bool, len(runs))
	going := lo.Filter(lo.Range(len(runs)), func(i, _ int) bool { return runs[i].Status == record.Running })
	variants := lo.Map(going, func(i, _ int) knee.Variant {
		search := runs[i].Plan.Search
		search.Lanes = min(search.Lanes, len(runs[i].LiveLanes()))
		shares := lo.Filter(lo.Range(len(going)), func(j, _ int) bool { return going[j] != i && runs[i].Plan.Shares(runs[going[j]].Plan) })
		return knee.Variant{Search: search, Trials: knee.History(runs[i]), Shares: shares}
	})
	for place, turn := range knee.NextInStudy(variants) {
		i := going[place]
		if round[i].failure = turn.Err; turn.Err == nil {
			round[i].failure = checkEnough(runs, runs[i], turn.Step)
		}
		if turn.Done {
			round[i].notes = turn.Notes
		}
		if unfinished[i] = round[i].failure == nil && !turn.Done; unfinished[i] && !turn.Waits {
			round[i].turns = trialTurns(runs[i], turn.Step)
		}
	}
	switch setUps := setUpTurns(runs, unfinished); {
	case !fitsTimeLimit(runs, round, now):
		for i := range round {
			if unfinished[i] {
				round[i] = due{outOfTime: true, failure: checkEnoughInTime(runs[i])}
			}
		}
	case setUps != nil:
		for i := range round {
			round[i].turns = setUps[i]
		}
	}
	if !lo.SomeBy(round, func(coming due) bool { return len(coming.turns) > 0 }) {
		addProfileTurns(runs, round, now)
	}
	return round
}

// trialTurns deals a step's rates out to the lanes.
func trialTurns(run record.Result, step knee.Step) []record.Turn {
	p, lanes := run.Plan, run.LiveLanes()
	return lo.Map(lo.CoalesceSliceOrEmpty(step.Rates, []int{step.Rate}), func(rate, place int) record.Turn {
		lane := lanes[place]
		turn := record.Turn{Lane: lane.Lane, Trial: len(run.Trials) + place + 1, Phase: step.Phase, Rate: rate, DurationS: step.DurationS}
		previous, hasRun := lo.Last(lane.SinceResumption())
		// A store that restarted has lost its data, which even a plan without resets must mend.
		damaged := needsNewPods(lane) && !p.Deployment.AlreadyRuns()
		// A probe needs no equal start, only no backlog.
		backlog := hasRun && previous.Verdict != record.Pass
		// A user's new deployment is just what new pods would be.
		isFresh := !hasRun && p.Deployment.Own != nil && p.Deployment.Own.Reset == spec.ResetPods
		turn.Reset = damaged || (p.Reset && !isFresh && (step.Phase == record.Deciding || backlog))
		// Even without a reset, the application's connection pools go cold between trials.
		if step.Phase == record.Deciding || turn.Reset || !hasRun {
			turn.WarmupS = p.WarmupS
		}
		// The variants need different numbers of probes, so their trials are paired within each phase.
		if run.InStudy() {
			turn.Stream = validTrials(run, step.Phase) + place + lo.Ternary(step.Phase == record.Probe, probeStreams, 1)
		}
		return turn
	})
}

func validTrials(run record.Result, phase record.Phase) int {
	return lo.CountBy(run.Trials, func(t record.Trial) bool { return t.Phase == phase && t.Verdict != record.Invalid })
}

// needsNewPods reports whether a deployment is parked, or its last trial lost a pod or data.
func needsNewPods(lane record.Result) bool {
	last := lo.LastOrEmpty(lane.SinceResumption())
	return lane.State == record.Parked || len(last.Restarts)+len(last.Disruptions)+len(last.DataLoss) > 0
}

// setUpTurns is nil once every deployment is set up. That comes before any trial, which it would disturb.
// A run that is alone is set up on the way to its first trial.
func setUpTurns(runs []record.Result, unfinished []bool) (turns map[int][]record.Turn) {
	for i, run := range runs {
		isBusy := lo.SomeBy(lo.Keys(turns), func(other int) bool { return cluster.ClaimOf(run).Excludes(cluster.ClaimOf(runs[other])) })
		for _, lane := range run.LiveLanes() {
			if unfinished[i] && !isBusy && !run.RunsAlone() && lane.State == "" {
				turns = lo.Assign(turns, map[int][]record.Turn{i: append(turns[i], record.Turn{Lane: lane.Lane, SetUp: true})})
			}
		}
	}
	return turns
}

// fitsTimeLimit reports whether the round's trials would all end in time for the closing steps.
func fitsTimeLimit(runs []record.Result, round []due, now time.Time) bool {
	for i, run := range runs {
		for _, turn := range round[i].turns {
			var reset time.Duration
			if last, timed := lo.Last(run.Resets); turn.Reset {
				reset = lo.Ternary(timed, spec.Seconds(int(last.Seconds)+1), spec.UsualResetTime)
			}
			end := now.Add(run.Plan.TurnTime(spec.Seconds(turn.DurationS), spec.Seconds(turn.WarmupS), reset) + spec.ClosingTime)
			if limit := spec.Seconds(run.Plan.TimeLimitS); limit > 0 && !run.Claimed.IsZero() && end.After(run.Claimed.Add(limit)) {
				return false
			}
		}
	}
	return true
}

// checkEnoughInTime keeps a run that is out of time from closing on too few trials for a knee.
func checkEnoughInTime(run record.Result) error {
	least, deciding := 1, validTrials(run, record.Deciding)
	if run.Plan.Search.Strategy == spec.Adaptive {
		least = spec.LeastDecidingTrials
	}
	if deciding < least {
		return fmt.Errorf("the time limit of %s came after %d deciding trial(s), and a knee needs %d", spec.Seconds(run.Plan.TimeLimitS), deciding, least)
	}
	return nil
}

// checkEnough keeps a run from closing with fewer trials than its knee needs. Such a run can be resumed.
func checkEnough(runs []record.Result, run record.Result, step knee.Step) error {
	// Lanes round the number of trials to whole rounds, however many of them are left.
	planned, found := run.Plan.Search.WithDefaults().DecidingTrials-len(run.Lanes)/2, step.Knee
	if run.Plan.Search.Precision > 0 {
		planned = spec.LeastDecidingTrials
	}
	switch {
	case !step.Done && lo.SumBy(runs, func(run record.Result) int { return len(run.SinceResumption()) }) >= spec.MaxTrials:
		return fmt.Errorf("the search needs more than the %d trials that one workflow can hold", spec.MaxTrials)
	// A generator that runs out above every pass gives a true lower bound, but not one that runs out around the knee.
	case step.Done && found.Method == spec.Adaptive && found.Bound == record.Exact && validTrials(run, record.Deciding) < planned:
		return fmt.Errorf("only %d of the %d deciding trials gave a verdict", validTrials(run, record.Deciding), planned)
	case step.Done && found.Method != spec.Sweep && endsOnAnOfferableRate(knee.History(run)):
		return errors.New("the generator failed at a rate that it had already offered, so the search was cut short")
	}
	return nil
}

// endsOnAnOfferableRate reports whether the last trial was invalid, though another at that rate or above was valid.
// With lanes, where one of a round may be invalid by itself, each lane's last trial must be so.
func endsOnAnOfferableRate(trials []knee.Observation) bool {
	for _, lane := range lo.GroupBy(trials, func(t knee.Observation) int { return t.Lane }) {
		last := lane[len(lane)-1]
		if last.Verdict != record.Invalid ||
			!slices.ContainsFunc(trials, func(t knee.Observation) bool { return t.Verdict != record.Invalid && t.Rate >= last.Rate }) {
			return false
		}
	}
	return true
}

// withLastReasons adds to a search's failure why its last trial was invalid, if it was.
func withLastReasons(run record.Result, failure error) error {
	if last := lo.LastOrEmpty(run.Trials); last.Verdict == record.Invalid {
		return fmt.Errorf("%w; the last trial was invalid because: %s", failure, strings.Join(last.Reasons, "; "))
	}
	return failure
}
