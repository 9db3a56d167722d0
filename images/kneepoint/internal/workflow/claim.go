package workflow

import (
	"context"
	"errors"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	queuePoll = 2 * time.Second
	// A push this often keeps the alerts from taking a waiting run for a stuck one.
	waitingPush = time.Minute
)

// Claim waits until no earlier run uses the nodes, and outputs the trial to start with.
func (s Steps) Claim(ctx context.Context, run record.Result) error {
	if run.Status == record.Complete {
		// Reopen has sent it back for its last steps, which need no nodes.
		return s.claim(ctx, run)
	}
	return s.WhileOpen(ctx, run, func() error { return s.claim(ctx, run) })
}

func (s Steps) claim(ctx context.Context, run record.Result) error {
	if run.IsNodeBenchmarks() {
		return s.awaitTurn(ctx, run)
	}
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

func (s Steps) awaitTurn(ctx context.Context, run record.Result) error {
	claim, said, pushed := cluster.ClaimOf(run), "", time.Now()
	for {
		ahead, err := s.runsAhead(ctx, claim)
		if err == nil && len(ahead) == 0 {
			s.say("Run %s has %s to itself", run.Run, strings.Join(claim.Measured, ", "))
			s.publish(ctx, run)
			return nil
		}
		// In a wait of hours, the API server may be away for a moment.
		state := "Waiting for the nodes, behind " + strings.Join(ahead, ", ")
		if err != nil {
			state = "Warning: the queue for the nodes can't be read: " + err.Error()
		}
		if state != said {
			s.say("%s", state)
			said = state
		}
		if time.Since(pushed) > waitingPush {
			s.publish(ctx, run)
			pushed = time.Now()
		}
		select {
		case <-ctx.Done():
			return errors.Join(errors.New(state), ctx.Err())
		case <-time.After(queuePoll):
		}
	}
}

// runsAhead names the runs that are still going before a claim, and clears away those whose workflows have ended.
func (s Steps) runsAhead(ctx context.Context, claim cluster.Claim) (going []string, err error) {
	ahead, err := s.store().Enqueue(ctx, claim)
	if err != nil {
		return nil, err
	}
	for _, earlier := range ahead {
		alive, err := s.Cluster.WorkflowRuns(ctx, earlier.Workflow, earlier.WorkflowUID)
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
	left, damaged, err := s.store().List(ctx, claim.WorkflowUID)
	if err != nil {
		return err
	}
	s.say("The workflow of run %s ended without its tear-down, which this run does now", claim.Run)
	// A leftover namespace gets no load, so failing to delete it doesn't stop this run.
	if err := errors.Join(s.tearDown(ctx, left, leaveKept), s.tearDownDamaged(ctx, leaveKept, damaged...)); err != nil {
		s.say("Warning: %v", err)
	}
	return s.store().Dequeue(ctx, claim)
}
