package workflow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// upcoming is a trial that has yet to run.
type upcoming struct {
	knee.Step
	Number  int
	Reset   bool
	WarmupS int
}

// upcomingTrial follows from the saved run alone, so record can tell again what its load pods were asked for.
func upcomingTrial(run record.Result) (upcoming, error) {
	p, past := run.Plan, run.Trials
	step, err := knee.Next(p.Search, knee.History(run))
	coming := upcoming{Step: step, Number: len(past) + 1}
	if err == nil {
		err = checkEnough(run, step)
	}
	if step.Done || err != nil {
		return coming, err
	}
	var previous *record.Trial
	if onThesePods := run.SinceResumption(); len(onThesePods) > 0 {
		previous = &onThesePods[len(onThesePods)-1]
	}
	// A store that restarted has lost its data, which even a plan without resets must mend.
	damaged := wasDamaged(run) && !p.Deployment.AlreadyRuns()
	// A probe needs no equal start, only no backlog.
	backlog := previous != nil && previous.Verdict != record.Pass
	// A user's new deployment is just what new pods would be.
	isFresh := previous == nil && p.Deployment.Own != nil && p.Deployment.Own.Reset == spec.ResetPods
	coming.Reset = damaged || (p.Reset && !isFresh && (step.Phase == record.Deciding || backlog))
	// Even without a reset, the application's connection pools go cold between trials.
	if step.Phase == record.Deciding || coming.Reset || previous == nil {
		coming.WarmupS = p.WarmupS
	}
	return coming, nil
}

// wasDamaged reports whether the last trial on this deployment lost a pod or data.
func wasDamaged(run record.Result) bool {
	last := lo.LastOrEmpty(run.SinceResumption())
	return len(last.Restarts)+len(last.Disruptions)+len(last.DataLoss) > 0
}

// checkEnough keeps a run from closing with fewer trials than its knee needs. Such a run can be resumed.
func checkEnough(run record.Result, step knee.Step) error {
	planned, found := run.Plan.Search.WithDefaults().DecidingTrials, step.Knee
	switch {
	case !step.Done && len(run.SinceResumption()) >= spec.MaxTrials:
		return fmt.Errorf("the search needs more than the %d trials that one workflow can hold", spec.MaxTrials)
	// A generator that runs out above every pass gives a true lower bound, but not one that runs out around the knee.
	case step.Done && found.Method == spec.Adaptive && found.Bound == record.Exact && found.Trials < planned:
		return fmt.Errorf("only %d of the %d deciding trials gave a verdict", found.Trials, planned)
	case step.Done && found.Method != spec.Sweep && endsOnAnOfferableRate(knee.History(run)):
		return errors.New("the generator failed at a rate that it had already offered, so the search was cut short")
	}
	return nil
}

// endsOnAnOfferableRate reports whether the last trial was invalid, though another at that rate or above was valid.
func endsOnAnOfferableRate(trials []knee.Observation) bool {
	last := trials[len(trials)-1]
	return last.Verdict == record.Invalid &&
		slices.ContainsFunc(trials, func(t knee.Observation) bool { return t.Verdict != record.Invalid && t.Rate >= last.Rate })
}
