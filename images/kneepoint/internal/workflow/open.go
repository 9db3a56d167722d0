package workflow

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
)

// retryPause is a variable so that tests need not wait.
var retryPause = 2 * time.Second

// whileOpen guards a step that uses the run's nodes, which only an open run holds. If the run's namespace has been deleted,
// it says so in place of the step's own failure, which would be a refusal by the API server or a timeout.
func whileOpen[Run record.Saved](do runStep[Run]) runStep[Run] {
	return func(ctx context.Context, s Steps, saved Run) error {
		run := saved.Common()
		if err := checkOpen(saved); err != nil {
			return err
		}
		// Each step before the first trial begins a new stage. From then on, record publishes the progress.
		if len(run.SinceResumption()) == 0 && run.Lane <= 1 {
			defer s.retitle(ctx, run.Workflow, run.WorkflowUID)
		}
		if deployed := len(run.Pods) > 0; !deployed {
			return do(ctx, s, saved)
		}
		if err := s.checkNamespace(ctx, run); err != nil {
			return err
		}
		if err := do(ctx, s, saved); err != nil {
			return cmp.Or(s.checkNamespace(context.WithoutCancel(ctx), run), err)
		}
		return nil
	}
}

// checkOpen fails in a step that `argo retry` repeats after the run has given up its deployment and its nodes.
func checkOpen(saved record.Saved) error {
	if run := saved.Common(); run.Status != record.Running {
		return fmt.Errorf("run %s has been torn down, so the step reopen deploys it again", run.Run)
	}
	return nil
}

func (s Steps) checkNamespace(ctx context.Context, run record.Result) error {
	name := run.Plan.Deployment.Namespace
	if found, err := s.Namespaces.Namespace(ctx, run.WorkflowUID, name); err == nil && (!found.Exists || found.Deleting) {
		return fmt.Errorf("the run's namespace, %s, was deleted while the run was going", name)
	}
	return nil
}

// tryTwice repeats a step that fails, as the cluster may only have been away for a moment. Argo's own retries
// would add a node to the graph for every trial, and can hang `argo retry`.
func tryTwice[Run record.Saved](do runStep[Run]) runStep[Run] {
	return func(ctx context.Context, s Steps, run Run) error {
		failure := do(ctx, s, run)
		if failure == nil || poll.Sleep(ctx, retryPause) != nil {
			return failure
		}
		saved, err := s.Runs.Load(ctx, run.Common().Run)
		again, isOfKind := saved.(Run)
		if err != nil || !isOfKind || checkOwner(again.Common(), run.Common().WorkflowUID) != nil || (checkOpen(again) != nil && !again.Common().InStudy()) {
			return failure
		}
		s.say("Trying once more, after: %v", failure)
		return do(ctx, s, again)
	}
}

// checkOwner fails in a workflow that is retried after another has resumed its run.
func checkOwner(run record.Result, workflowUID string) error {
	if run.WorkflowUID != workflowUID {
		return fmt.Errorf("run %s has been resumed by workflow %s", run.Run, run.Workflow)
	}
	return nil
}
