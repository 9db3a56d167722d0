package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// addProfileTurns gives the runs that want a flame graph their one more trial, once every search has ended.
func addProfileTurns(runs []record.Result, round []due, now time.Time) {
	for i, run := range runs {
		waits := lo.SomeBy(lo.Range(i), func(j int) bool { return len(round[j].turns) > 0 && run.Plan.Shares(runs[j].Plan) })
		if waits || round[i].failure != nil || !awaitsProfile(run) {
			continue
		}
		turn, err := profileTurn(run)
		if alone := []due{{turns: []record.Turn{turn}}}; err == nil && !fitsTimeLimit(runs[i:i+1], alone, now) {
			err = errors.New("the time limit left no time for its trial")
		}
		if round[i].noProfile = err; err == nil {
			round[i].turns = []record.Turn{turn}
		}
	}
}

func awaitsProfile(run record.Result) bool {
	return run.Plan.FlameGraph && run.Status == record.Running && !run.HasCurrentProfile() && run.NoteOf(record.NoteProfile) == ""
}

// profileTurn is a full-length trial on one lane, at the safe rate or, where a search has none, the highest that passed.
// A resumed run has no deployment, so its first turn sets that lane up.
func profileTurn(run record.Result) (record.Turn, error) {
	found, err := knee.Estimate(run.Plan.Search, knee.History(run))
	if err != nil {
		return record.Turn{}, err
	}
	if found.Bound == record.Below {
		return record.Turn{}, errors.New("no rate met the SLA")
	}
	rate, step := int(*cmp.Or(found.SafeRPS, found.Low, &found.RPS)), run.Plan.Load.RateStep()
	turn := trialTurns(run, knee.Step{Rate: max(rate/step*step, run.Plan.Load.MinRate()), DurationS: run.Plan.Search.DurationS, Phase: record.Deciding})[0]
	if run.InLane(turn.Lane).State == "" {
		return record.Turn{Lane: turn.Lane, Phase: record.Profiled, SetUp: true}, nil
	}
	// Every variant of a study is profiled on the same requests.
	turn.Phase, turn.Stream = record.Profiled, profileStream
	return turn, nil
}

func isProfiled(turn record.Turn) bool { return turn.Phase == record.Profiled }

func isProfileRound(runs []record.Result) bool {
	return slices.ContainsFunc(runs, func(run record.Result) bool { return run.Round.Profiling })
}

func noProfileNote(cause error) record.Note {
	return record.Note{Code: record.NoteProfile, Text: fmt.Sprintf("No flame graph was made after the search: %v.", cause)}
}
