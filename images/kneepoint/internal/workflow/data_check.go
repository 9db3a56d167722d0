package workflow

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/seed"
	"kneepoint/images/load"
)

// composeShare is the share of each workload's requests that are composes.
var composeShare = map[string]float64{load.Mixed: 0.1, load.ComposePost: 1}

// Chance leaves a count this many standard deviations short in fewer than one trial in a million.
const shortfallDeviations = 5

func witnessesOf(run record.Result) []seed.Witness {
	if run.Data == nil || run.Data.Verified == nil {
		return nil
	}
	return run.Data.Verified.Witnesses
}

// checkDataAfterReset shows that the front end returns the restored data, and stores a new post.
func checkDataAfterReset(ctx context.Context, run record.Result) error {
	config := seed.Config{BaseURL: run.Plan.Load.TargetURL}
	if _, err := seed.Recheck(ctx, config, witnessesOf(run)); err != nil {
		return err
	}
	return seed.TryCompose(ctx, config)
}

// checkDataAfter sets a trial's DataLoss if seeded posts have gone, or its composes were answered and not stored.
func checkDataAfter(ctx context.Context, run record.Result, t *record.Trial, patience time.Duration) {
	witnesses := witnessesOf(run)
	if len(witnesses) == 0 {
		return
	}
	hub := seed.Hub(witnesses)
	seen, err := seed.Recheck(ctx, seed.Config{BaseURL: run.Plan.Load.TargetURL, Patience: patience}, witnesses)
	if err != nil {
		t.DataLoss = []string{"after the trial " + err.Error()}
		return
	}
	t.ComposesSeen = &seen

	// Authors are drawn evenly, so a known share of the composes reaches the hub. Every lost request may have been one of them.
	due := float64(t.Due) * composeShare[run.Plan.Load.Workload] * float64(hub.Friends) / float64(run.Data.Graph.Users)
	least := due - shortfallDeviations*math.Sqrt(due) - float64(t.Failed+t.Unanswered)
	if gained := seen - composesSeenBefore(run); float64(gained) < least {
		t.DataLoss = []string{fmt.Sprintf("composes were answered and not stored: the home timeline of user %d gained %d posts, where about %.0f were due",
			hub.User, gained, due)}
	}
}

// composesSeenBefore is the latest count since the stores last held only the seeded data.
func composesSeenBefore(run record.Result) int {
	for _, t := range slices.Backward(run.SinceResumption()) {
		if slices.ContainsFunc(run.Resets, func(reset record.Reset) bool { return reset.BeforeTrial > t.Number }) {
			break
		}
		if t.ComposesSeen != nil {
			return *t.ComposesSeen
		}
	}
	return 0
}
