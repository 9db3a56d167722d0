package workflow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

// takeOver opens a run again. Its deployment is made anew, as Prepare needs empty stores.
func (s Steps) takeOver(ctx context.Context, earlier record.Result, change func(*record.Result)) (record.Result, error) {
	if err := s.tearDown(ctx, removeKept, earlier); err != nil {
		return earlier, err
	}
	// The tear-down may have saved one more trial.
	loaded, err := s.Runs.Load(ctx, earlier.Run)
	if err != nil {
		return earlier, err
	}
	closed := loaded.Common()
	kept, note := whatIsKept(loaded)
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
		if note != "" {
			saved.Note(record.NoteResumed, note)
		}
	})
	if err := errors.Join(err, lost); err != nil {
		return earlier, err
	}
	s.say("Run %s goes on from its %s", earlier.Run, kept)
	return s.Runs.Get(ctx, earlier.Run)
}

// whatIsKept counts a resumed run's figures. If it has any, the note tells its readers of the gap after them.
func whatIsKept(saved record.Saved) (count, note string) {
	since := func(last time.Time) time.Duration { return time.Since(last).Round(time.Second) }
	if nodes, is := saved.(nodebench.Result); is {
		measured := lo.Filter(nodes.Scores, func(s nodebench.Score, _ int) bool { return s.Status == nodebench.Measured })
		if len(measured) > 0 {
			note = fmt.Sprintf("The run was resumed %s after the last of %d score(s). No interval covers a drift across that gap.",
				since(lo.LatestBy(measured, func(s nodebench.Score) time.Time { return s.End }).End), len(measured))
		}
		return fmt.Sprintf("%d saved score(s)", len(measured)), note
	}
	trials := saved.Common().Trials
	if len(trials) > 0 {
		note = fmt.Sprintf("The run was resumed on a new deployment, %s after trial %d.", since(trials[len(trials)-1].Recorded), len(trials))
	}
	return fmt.Sprintf("%d saved trial(s)", len(trials)), note
}

// openAgain drops what a run had of its last deployment, and any answer that further trials will replace.
func openAgain(run *record.Result) {
	run.Status, run.Finished, run.Interruption = record.Running, time.Time{}, ""
	run.Pods, run.Standing = nil, record.Standing{}
	run.Knee, run.Queries, run.Unconfirmed, run.Diagnosis = nil, nil, "", nil
	run.DropNotes(record.NoteTimeLimit, record.NoteCutShort, record.NoteUnconfirmed, record.NoteGeneratorLimit, record.NoteSlowLane, record.NoteProfile)
}
