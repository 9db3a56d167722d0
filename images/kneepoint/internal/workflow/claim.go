package workflow

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	queuePoll = 2 * time.Second
	// A push this often keeps the alerts from taking a waiting run for a stuck one.
	waitingPush = time.Minute
)

// Claim waits until no earlier run uses the nodes, and outputs the round to start with.
func (s Steps) Claim(ctx context.Context, saved record.Saved) error {
	if run, isSearch := saved.(record.Result); isSearch {
		return withPeers(method(Steps.claimForTrials))(ctx, s, run)
	}
	if err := checkOpen(saved); err != nil {
		return err
	}
	if err := s.awaitNodes(ctx, cluster.ClaimOf(saved.Common()), func() { s.publish(ctx, saved) }); err != nil {
		return err
	}
	s.publish(ctx, saved)
	return nil
}

func (s Steps) claimForTrials(ctx context.Context, runs []record.Result) error {
	if !slices.ContainsFunc(runs, func(run record.Result) bool { return run.Status != record.Incomplete }) {
		return checkOpen(runs[0])
	}
	// A run that reopen has sent back for its last steps needs no nodes.
	if slices.ContainsFunc(nextRound(runs, time.Now()), func(coming due) bool { return len(coming.turns) > 0 }) {
		if err := s.awaitNodes(ctx, cluster.ClaimOf(runs...), func() { s.publishAll(ctx, runs) }); err != nil {
			return err
		}
	}
	round, now := 1, time.Now().UTC()
	for i, run := range runs {
		if round = max(round, run.Round.Number+1); run.Claimed.IsZero() && run.Status == record.Running {
			runs[i].Claimed = now
			if err := s.Runs.Update(ctx, run.Run, func(saved *record.Result) { saved.Claimed = now }); err != nil {
				return err
			}
		}
	}
	first, err := s.advance(ctx, runs, round)
	if err != nil {
		return err
	}
	s.publishAll(ctx, runs)
	return s.output(map[string]any{"next": first})
}

// awaitNodes calls publish now and then while it waits.
func (s Steps) awaitNodes(ctx context.Context, claim cluster.Claim, publish func()) error {
	state, pushed := "", time.Now()
	err := wait.PollUntilContextCancel(ctx, queuePoll, true, func(ctx context.Context) (bool, error) {
		ahead, err := s.runsAhead(ctx, claim)
		said := state
		switch state = "Waiting for the nodes, behind " + strings.Join(ahead, ", "); {
		case err != nil:
			// In a wait of hours, the API server may be away for a moment.
			state = "Warning: the queue for the nodes can't be read: " + err.Error()
		case len(ahead) == 0:
			return true, nil
		}
		if state != said {
			s.say("%s", state)
		}
		if time.Since(pushed) > waitingPush {
			publish()
			pushed = time.Now()
		}
		return false, nil
	})
	if err != nil {
		return errors.Join(errors.New(state), err)
	}
	s.say("Run %s has %s to itself", claim.Run, strings.Join(claim.Measured, ", "))
	return nil
}

// runsAhead names the runs that are still going before a claim, and clears away those whose workflows have ended.
func (s Steps) runsAhead(ctx context.Context, claim cluster.Claim) (going []string, err error) {
	ahead, err := s.Runs.Enqueue(ctx, claim)
	if err != nil {
		return nil, err
	}
	for _, earlier := range ahead {
		alive, err := s.Workflows.WorkflowRuns(ctx, earlier.Workflow, earlier.WorkflowUID)
		if err == nil && !alive {
			err = s.clearAbandoned(ctx, earlier)
		}
		if err != nil {
			return nil, err
		}
		if alive {
			going = append(going, earlier.Run)
		}
	}
	return going, nil
}

func (s Steps) clearAbandoned(ctx context.Context, claim cluster.Claim) error {
	left, err := s.runsOf(ctx, claim.WorkflowUID)
	if err != nil {
		return err
	}
	s.say("The workflow of run %s ended without its tear-down, which this run does now", claim.Run)
	// A leftover namespace gets no load, so failing to delete it doesn't stop this run.
	if err := s.tearDown(ctx, leaveKept, left...); err != nil {
		s.say("Warning: %v", err)
	}
	return s.Runs.Dequeue(ctx, claim)
}
