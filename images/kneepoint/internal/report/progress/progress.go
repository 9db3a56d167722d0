// Package progress says how far a run has got, from what is saved of it. Its functions are pure, and what they give is
// only ever shown: no result or comparison holds it.
package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

const leftLabel = "Left (estimate): "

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
}

// Of returns the progress of a run whose workflow is going.
func Of(saved record.Saved, place Place, now time.Time) Progress {
	run := saved.Common()
	if nodes, is := saved.(nodebench.Result); is {
		tests := len(slices.DeleteFunc(slices.Clone(nodes.Benchmarks.Tests), func(test nodebench.Test) bool { return test.Skip != "" }))
		return Progress{Stage: cmp.Or(place.stage(), fmt.Sprintf("Running %s on %s", page.Count(tests, "test"), page.Count(len(run.Nodes.Measured), "node")))}
	}
	next, err := knee.Next(run.Plan.Search, knee.History(run))
	switch {
	case err != nil:
		return Progress{Stage: "Ending: " + err.Error()}
	case next.Done:
		return Progress{Stage: "Computing the knee", Provisional: knee.Provisional(run)}
	}
	return Progress{Stage: stage(run, place, next), Left: left(run, next, now), Provisional: knee.Provisional(run)}
}

// Lines gives the progress as text, leaving out what is unknown.
func (p Progress) Lines() []string {
	lines := []string{p.Stage}
	if p.Left != nil {
		lines = append(lines, leftLabel+p.Left.String())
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

func stage(run record.Result, place Place, next knee.Step) string {
	trial := fmt.Sprintf("Trial %d, %s, %d requests/s", len(run.Trials)+1, next.Phase, next.Rate)
	switch {
	case len(run.SinceResumption()) > 0:
		return trial
	case len(run.Pods) == 0 && place.stage() != "":
		return place.stage()
	case len(run.Pods) == 0:
		return "Deploying"
	case run.Data != nil && run.Data.Seeded == nil:
		return "Writing the data"
	case run.Data != nil && run.Data.Verified == nil:
		return "Verifying the data"
	case run.Data != nil && len(run.Resumptions) > 0:
		// The record still has the first deployment's data, so it can't tell when this one's is written.
		return trial + ", after writing the data again"
	case awaitsIdlePower(run):
		return "Reading idle power"
	}
	return trial
}

func awaitsIdlePower(run record.Result) bool {
	return run.Power != nil && !run.Power.Estimated && run.Plan.Power.IdleS > 0 && run.Power.Idle == nil &&
		run.NoteOf(record.NoteNoIdlePower) == ""
}
