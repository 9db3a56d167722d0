package workflow

import (
	"context"
	"errors"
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

// Claim waits until no earlier run uses the nodes, and outputs the trial to start with.
func (s Steps) Claim(ctx context.Context, saved record.Saved) error {
	run, isSearch := saved.(record.Result)
	switch {
	case !isSearch:
		return whileOpen(method(Steps.awaitTurn))(ctx, s, saved)
	case run.Status == record.Complete:
		// Reopen has sent the run back for its last steps, which need no nodes.
		return s.claimForTrials(ctx, run)
	}
	return whileOpen(method(Steps.claimForTrials))(ctx, s, run)
}

func (s Steps) claimForTrials(ctx context.Context, run record.Result) error {
	coming, err := upcomingTrial(run)
	if err == nil && !coming.Done {
		err = s.awaitTurn(ctx, run)
	}
	if err != nil {
		return err
	}
	first := coming.handover(run.Plan)
	first.Deploy = !coming.Done && len(run.Pods) == 0
	return s.output(map[string]any{"next": first})
}

func (s Steps) awaitTurn(ctx context.Context, run record.Saved) error {
	claim, state, pushed := cluster.ClaimOf(run.Common()), "", time.Now()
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
			s.publish(ctx, run)
			pushed = time.Now()
		}
		return false, nil
	})
	if err != nil {
		return errors.Join(errors.New(state), err)
	}
	s.say("Run %s has %s to itself", claim.Run, strings.Join(claim.Measured, ", "))
	s.publish(ctx, run)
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
