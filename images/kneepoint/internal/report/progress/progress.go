// Package progress says how far a run has got, from what is saved of it. Its functions are pure, and what they give is
// only ever shown: no result or comparison holds it.
package progress

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// Place is a run's place in the queue for nodes.
type Place struct {
	Queued bool
	// Behind names the runs that must end first.
	Behind []string
}

// Progress is the state of a run that is going.
type Progress struct {
	// Stage is what the run is doing, such as a trial.
	Stage string
	// Left is nil where the trials to come are unknown.
	Left *Left
	// Provisional is the knee so far, or nil if the trials are too few.
	Provisional *record.Knee
	// trial is set if Stage is one.
	trial *trial
}

type trial struct {
	name, remark string
	rate         int
}

// Of returns the progress of a run whose workflow is going.
func Of(saved record.Saved, place Place, now time.Time) Progress {
	run := saved.Common()
	if nodes, is := saved.(nodebench.Result); is {
		tests := lo.CountBy(nodes.Benchmarks.Tests, func(test nodebench.Test) bool { return test.Skip == "" })
		return Progress{Stage: cmp.Or(place.stage(), fmt.Sprintf("Running %s on %s", page.Count(tests, "test"), page.Count(len(run.Nodes.Measured), "node")))}
	}
	next, err := knee.Next(run.Plan.Search, knee.History(run))
	// The saved round knows better, as a study or a time limit may lengthen or end a search.
	underWay := lo.Filter(run.Round.Turns, func(turn record.Turn, _ int) bool { return turn.Trial > len(run.Trials) })
	if len(underWay) > 0 {
		next, err = knee.Step{Rate: underWay[0].Rate, DurationS: underWay[0].DurationS, Phase: underWay[0].Phase}, nil
	}
	switch {
	case run.Round.Profiling:
		return Progress{Stage: "Making flame graphs", Provisional: knee.Provisional(run)}
	case err != nil:
		return Progress{Stage: "Ending: " + err.Error()}
	case run.InStudy() && run.Round.Number > 0 && len(run.Round.Turns) == 0:
		return Progress{Stage: "Waiting for the other variants", Provisional: knee.Provisional(run)}
	case next.Done || run.NoteOf(record.NoteTimeLimit) != "":
		return Progress{Stage: "Computing the knee", Provisional: knee.Provisional(run)}
	}
	p := Progress{Left: left(run, next, now), Provisional: knee.Provisional(run)}
	var remark string
	if p.Stage, remark = preparation(run, place); p.Stage == "" {
		p.trial = &trial{fmt.Sprintf("Trial %d, %s", len(run.Trials)+1, next.Phase), remark, next.Rate}
		if len(underWay) > 1 {
			p.trial.remark = fmt.Sprintf(", and %d more at once", len(underWay)-1)
		}
		p.Stage = fmt.Sprintf("%s, %d %ss/s%s", p.trial.name, next.Rate, run.Plan.Load.Unit(), p.trial.remark)
	}
	return p
}

// Lines gives the progress as text, leaving out what is unknown.
func (p Progress) Lines() []string {
	lines := []string{p.Stage}
	if p.Left != nil {
		lines = append(lines, "Left (estimate): "+p.Left.String())
	}
	if p.Provisional != nil {
		lines = append(lines, "Provisional knee: "+p.Provisional.String())
	}
	return lines
}

// stage is empty once the run has its nodes.
func (p Place) stage() string {
	switch {
	case len(p.Behind) > 0:
		return "Waiting for nodes, behind " + strings.Join(p.Behind, ", ")
	case !p.Queued:
		return "Starting"
	}
	return ""
}

// preparation is the stage that comes before the next trial, or else any remark on that trial.
func preparation(run record.Result, place Place) (stage, remark string) {
	switch {
	case len(run.SinceResumption()) > 0:
	case len(run.Pods) == 0:
		stage = cmp.Or(place.stage(), "Deploying")
	case run.Data != nil && run.Data.Seeded == nil:
		stage = "Writing the data"
	case run.Data != nil && run.Data.Verified == nil:
		stage = "Verifying the data"
	case run.Data != nil && len(run.Resumptions) > 0:
		// The record still has the first deployment's data, so it can't tell when this one's is written.
		remark = ", after writing the data again"
	case awaitsIdlePower(run):
		stage = "Reading idle power"
	}
	return stage, remark
}

func awaitsIdlePower(run record.Result) bool {
	return run.Power != nil && !run.Power.Estimated && run.Plan.Power.IdleS > 0 && run.Power.Idle == nil &&
		run.NoteOf(record.NoteNoIdlePower) == ""
}
