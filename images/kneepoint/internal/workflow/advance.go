package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// advance saves the next round with each of a workflow's runs, and returns it for the templates.
func (s Steps) advance(ctx context.Context, runs []record.Result, number int) (next, error) {
	round := nextRound(runs, time.Now())
	for i := range runs {
		if failure := round[i].failure; failure != nil {
			round[i].failure = withLastReasons(runs[i], failure)
		} else if len(round[i].turns) > 0 {
			round[i].failure = s.checkStillLoadable(ctx, runs[i])
		}
		if round[i].failure == nil {
			continue
		}
		var err error
		if slices.ContainsFunc(round[i].turns, isProfiled) {
			err = s.giveUpProfile(ctx, &runs[i], round[i].turns[0].Lane, round[i].failure)
		} else {
			err = s.giveUp(ctx, runs, i, round[i].failure)
		}
		if err != nil {
			return next{}, err
		}
		// Its turn may now be another variant's.
		return s.advance(ctx, runs, number)
	}
	profiling := slices.ContainsFunc(round, func(coming due) bool { return slices.ContainsFunc(coming.turns, isProfiled) })
	for i, run := range runs {
		change := func(saved *record.Result) {
			saved.Round = record.Round{Number: number, Profiling: profiling, Turns: round[i].turns}
			saved.DropNotes(record.NoteSearch)
			if round[i].noProfile != nil {
				saved.AddNotes(noProfileNote(round[i].noProfile))
			}
			if saved.Note(record.NoteSearch, round[i].notes...); round[i].outOfTime {
				saved.Notef(record.NoteTimeLimit, "The time limit of %s ended the search after %d deciding trials. Resuming it adds more.",
					spec.Seconds(run.Plan.TimeLimitS), validTrials(run, record.Deciding))
			}
		}
		if run.Status == record.Running {
			change(&runs[i])
			if err := s.Runs.Update(ctx, run.Run, change); err != nil {
				return next{}, err
			}
		}
	}
	if hasTurns(runs) {
		return handOverRound(runs, number)
	}
	return s.handOverResults(ctx, runs)
}

func hasTurns(runs []record.Result) bool {
	return slices.ContainsFunc(runs, func(run record.Result) bool { return len(run.Round.Turns) > 0 })
}

// giveUp closes a variant that can't go on, so that the others can. If none of those is left, the workflow fails.
func (s Steps) giveUp(ctx context.Context, runs []record.Result, failed int, failure error) error {
	run := &runs[failed]
	if !run.InStudy() {
		return failure
	}
	if !lo.SomeBy(runs, func(other record.Result) bool { return other.Run != run.Run && other.Status != record.Incomplete }) {
		problems := lo.Map(runs, func(each record.Result, i int) error {
			return fmt.Errorf("variant %s: %s", each.Study.Variant, lo.Ternary(i == failed, failure.Error(), each.Interruption))
		})
		return errors.Join(problems...)
	}
	s.say("Variant %s has failed, and the others go on: %v", run.Study.Variant, failure)
	err := s.markIncomplete(ctx, *run, failure.Error())
	if err == nil {
		*run, err = s.Runs.Get(ctx, run.Run)
	}
	return err
}
