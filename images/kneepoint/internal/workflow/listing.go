package workflow

import (
	"context"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/progress"
)

const retitleTimeout = 5 * time.Second

// retitle shows a workflow's saved runs in the Argo UI's list. Nothing depends on that, so a failure is only a warning.
// A workflow with no run loses its title, which `argo resubmit` copies from the earlier workflow.
func (s Steps) retitle(ctx context.Context, workflowName, workflowUID string) {
	if stopped := ctx.Err() != nil; stopped {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, retitleTimeout)
	defer cancel()
	workflow, err := s.Titles.FindWorkflow(ctx, workflowName, workflowUID)
	if workflow != nil {
		listing := progress.Listing{Namespace: s.Home}
		if listing.Runs, err = s.listedRuns(ctx, workflowName, workflowUID); err == nil {
			err = s.Titles.Retitle(ctx, *workflow, listing.Title(), listing.Description())
		}
	}
	if err != nil {
		s.say("Warning: the workflow's title and description were not updated: %v", err)
	}
}

func (s Steps) listedRuns(ctx context.Context, workflowName, workflowUID string) ([]progress.Listed, error) {
	started, _, err := s.Runs.List(ctx, workflowUID)
	if err != nil {
		return nil, err
	}
	reports, err := s.Titles.ReportNodes(ctx, workflowName)
	if err != nil {
		return nil, err
	}
	var listed []progress.Listed
	for _, saved := range started {
		run := saved.Common()
		entry := progress.Listed{Saved: saved, ReportNode: reports[run.Run]}
		if run.Knee == nil {
			entry.Saved, err = s.Runs.Load(ctx, run.Run)
		}
		if err == nil && entry.Common().Status == record.Running {
			entry.ReportNode = ""
			entry.Progress, err = s.Runs.Progress(ctx, entry.Saved)
		}
		if err != nil {
			return nil, err
		}
		listed = append(listed, entry)
	}
	return listed, nil
}
