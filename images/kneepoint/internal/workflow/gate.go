package workflow

import (
	"context"
	"errors"
	"fmt"

	"kneepoint/images/kneepoint/internal/knee"
)

// Gate fails if a run of the workflow doesn't reach min-knee.
func (s Steps) Gate(ctx context.Context, r Request) error {
	if r.WorkflowUID == "" {
		return errNoWorkflowUID
	}
	finished, damaged, failure := s.Runs.List(ctx, r.WorkflowUID)
	for _, unreadable := range damaged {
		failure = errors.Join(failure, unreadable)
	}
	for _, saved := range finished {
		if run := saved.Common(); run.Plan.MinKneeRPS == 0 {
			s.say("Run %s has no min-knee to reach", run.Run)
		} else if err := knee.CheckMinimum(run); err != nil {
			failure = errors.Join(failure, fmt.Errorf("run %s: %w", run.Run, err))
		} else {
			s.say("Run %s reaches min-knee, %d/s", run.Run, run.Plan.MinKneeRPS)
		}
	}
	return failure
}
