package workflow

import (
	"context"
	"errors"
	"time"

	"kneepoint/images/kneepoint/internal/record"
)

// takeOver opens a run again. Its deployment is made anew, as Prepare needs empty stores.
func (s Steps) takeOver(ctx context.Context, earlier record.Result, change func(*record.Result)) (record.Result, error) {
	if err := s.tearDown(ctx, removeKept, earlier); err != nil {
		return earlier, err
	}
	// The tear-down may have saved one more trial.
	closed, err := s.Runs.Get(ctx, earlier.Run)
	if err != nil {
		return earlier, err
	}
	resumption := record.Resumption{BeforeTrial: len(closed.Trials) + 1, At: time.Now().UTC(), Workflow: earlier.Workflow, After: closed.Interruption}
	resumption.HadKnee = closed.Knee != nil
	var lost error
	err = s.Runs.Update(ctx, earlier.Run, func(saved *record.Result) {
		if lost = checkOwner(*saved, earlier.WorkflowUID); lost != nil {
			return
		}
		openAgain(saved)
		// A run that only lost a pod keeps to the time limit that it had.
		if change(saved); earlier.Status != record.Running || saved.WorkflowUID != earlier.WorkflowUID {
			saved.Claimed = time.Time{}
		}
		saved.Resumptions = append(saved.Resumptions, resumption)
		if len(closed.Trials) > 0 {
			saved.Notef(record.NoteResumed, "The run was resumed on a new deployment, %s after trial %d.",
				time.Since(closed.Trials[len(closed.Trials)-1].Recorded).Round(time.Second), len(closed.Trials))
		}
	})
	if err := errors.Join(err, lost); err != nil {
		return earlier, err
	}
	s.say("Run %s goes on from its %d saved trial(s)", earlier.Run, len(closed.Trials))
	return s.Runs.Get(ctx, earlier.Run)
}

// openAgain drops what a run had of its last deployment, and any answer that further trials will replace.
func openAgain(run *record.Result) {
	run.Status, run.Finished, run.Interruption = record.Running, time.Time{}, ""
	run.Pods, run.Standing = nil, record.Standing{}
	run.Knee, run.Queries, run.Unconfirmed, run.Diagnosis = nil, nil, "", nil
	run.DropNotes(record.NoteTimeLimit, record.NoteCutShort, record.NoteUnconfirmed, record.NoteGeneratorLimit, record.NoteSlowLane)
}
