package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// Gate fails if a run of the workflow doesn't reach min-knee, or a variant of its study has no knee.
func (s Steps) Gate(ctx context.Context, r Request) error {
	if r.WorkflowUID == "" {
		return errNoWorkflowUID
	}
	finished, damaged, failure := s.Runs.List(ctx, r.WorkflowUID)
	for _, unreadable := range damaged {
		failure = errors.Join(failure, unreadable)
	}
	if len(finished) > 0 && finished[0].Common().InStudy() {
		failure = errors.Join(failure, checkEveryVariant(lo.Map(finished, func(saved record.Saved, _ int) record.Result { return saved.Common() })))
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
