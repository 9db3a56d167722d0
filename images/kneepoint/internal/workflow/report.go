package workflow

import (
	"context"

	"kneepoint/images/kneepoint/internal/record"
)

// Report writes the run's files where Argo takes its artifacts from, and links the report from the Argo UI's list.
func (s Steps) Report(ctx context.Context, run record.Saved) error {
	if err := s.Runs.Export(ctx, run, s.OutputFolder); err != nil {
		return err
	}
	s.retitle(ctx, run.Common().Workflow, run.Common().WorkflowUID)
	return nil
}
