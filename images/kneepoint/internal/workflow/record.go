package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// Record judges and saves the trials of a round, publishes them, and chooses the next round.
// Run again, it leaves the saved trials as they are.
func (s Steps) Record(ctx context.Context, runs []record.Result, round int) error {
	if err := checkRound(runs, round); err != nil {
		return err
	}
	var trials []record.Trial
	var err error
	searchesGoOn := !isProfileRound(runs)
	if searchesGoOn {
		trials, err = s.saveRound(ctx, runs, round)
	} else {
		trials, err = s.recordProfiles(ctx, runs, round)
	}
	if err != nil {
		return err
	}
	// Whatever comes next, the trials are shown.
	defer s.publishAll(ctx, runs)
	for i := range runs {
		if runs[i].Status != record.Running || !searchesGoOn {
			continue
		}
		trouble, err := s.dropLostLanes(ctx, &runs[i], round)
		if trouble != nil {
			err = s.giveUp(ctx, runs, i, trouble)
		}
		if err != nil {
			return err
		}
	}
	// After a pause, claim chooses the round.
	coming := next{Name: "pause", Target: toPause}
	if round%roundsBeforePause != 0 {
		if coming, err = s.advance(ctx, runs, round+1); err != nil {
			return err
		}
	}
	for _, lane := range lo.FlatMap(runs, func(run record.Result, _ int) []record.Result { return run.LiveLanes() }) {
		if lane.Round.Number > round {
			s.beginReset(ctx, lane)
		}
	}
	verdicts := lo.Map(trials, func(t record.Trial, _ int) string { return t.Summary() })
	return s.output(map[string]any{"next": coming, "verdict": strings.Join(verdicts, "\n"), "label": verdictsLabel(trials)})
}

// checkRound refuses a round that isn't the latest. A step that is repeated may have saved the one after it.
func checkRound(runs []record.Result, round int) error {
	going := lo.Filter(runs, func(run record.Result, _ int) bool { return run.Status == record.Running })
	if len(going) == 0 {
		return checkOpen(runs[0])
	}
	for _, run := range going {
		if saved := run.Round.Number; saved != round && saved != round+1 {
			return fmt.Errorf("round %d can't be recorded, as run %s is at round %d", round, run.Run, saved)
		}
	}
	return nil
}

// measured is a trial on its way to being saved.
type measured struct {
	run   int
	turn  record.Turn
	trial record.Trial
	parts []record.Part
	log   strings.Builder
	err   error
}

// saveRound judges a round's trials at once, and saves them in order. It leaves runs as they are then saved.
func (s Steps) saveRound(ctx context.Context, runs []record.Result, round int) (trials []record.Trial, err error) {
	var unsaved []*measured
	for i, run := range runs {
		for _, turn := range run.Round.Turns {
			if run.Round.Number == round && turn.Trial > len(run.Trials) {
				unsaved = append(unsaved, &measured{run: i, turn: turn})
			}
		}
	}
	var judges sync.WaitGroup
	for _, m := range unsaved {
		own := s
		own.Log = &m.log
		judges.Go(func() {
			if m.trial, m.parts, m.err = own.judge(ctx, runs[m.run], m.turn); m.err == nil {
				own.observe(ctx, runs[m.run].InLane(m.turn.Lane), &m.trial, m.parts)
			}
		})
	}
	judges.Wait()
	for _, m := range unsaved {
		run := &runs[m.run]
		if _, _ = fmt.Fprint(s.Log, m.log.String()); m.err != nil {
			return nil, cmp.Or(s.checkNamespace(ctx, run.InLane(m.turn.Lane)), m.err)
		}
		if err := s.saveTrial(ctx, run.Run, &m.trial, m.parts); err != nil {
			return nil, err
		}
		run.Trials, trials = append(run.Trials, m.trial), append(trials, m.trial)
		s.sayTrial(run.InLane(m.turn.Lane), m.trial)
		if err := errors.Join(s.fitToIterations(ctx, run, m.trial, m.parts), s.noteRestarts(ctx, *run, m.trial)); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

func (s Steps) saveTrial(ctx context.Context, run string, t *record.Trial, parts []record.Part) error {
	if err := s.Runs.SaveGeneratorOutput(ctx, run, t.Number, parts); err != nil {
		t.Warnings = append(t.Warnings, "the generator's output was not saved: "+err.Error())
	}
	return s.Runs.SaveTrial(ctx, run, *t)
}

// noteRestarts takes the pods as they are now for the next trial's start.
func (s Steps) noteRestarts(ctx context.Context, run record.Result, t record.Trial) error {
	if len(t.Restarts) == 0 {
		return nil
	}
	s.Runs = s.Runs.InLane(t.Lane)
	return s.notePods(ctx, run.InLane(t.Lane), func(saved *record.Result) { saved.AddNotes(t.RestartNote()) })
}

func (s Steps) sayTrial(lane record.Result, t record.Trial) {
	s.say("Trial %d (%s): %s", t.Number, strings.Join(lo.Compact([]string{deploymentLabel(lane), string(t.Phase)}), ", "), t.Summary())
	for _, warning := range t.Warnings {
		s.say("  Warning: %s", warning)
	}
	if len(t.Alerts) > 0 {
		s.say("  Alerts: %s", strings.Join(t.Alerts, ", "))
	}
	if len(t.Restarts) > 0 {
		s.say("  Restarted: %s", strings.Join(t.Restarts, ", "))
	}
}
