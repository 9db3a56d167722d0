package workflow

import (
	"context"
	"fmt"
	"time"

	"kneepoint/images/kneepoint/internal/record"
)

const retryPause = 2 * time.Second

// WhileOpen does a step that uses the run's nodes. If the run's namespace has been deleted, it says so in place of
// the step's own failure, which would be a refusal by the API server or a timeout.
func (s Steps) WhileOpen(ctx context.Context, run record.Result, do func() error) error {
	if err := checkOpen(run); err != nil {
		return err
	}
	// Each step before the first trial begins a new stage. From then on, record publishes the progress.
	if len(run.SinceResumption()) == 0 {
		defer s.retitle(ctx, run.Workflow, run.WorkflowUID)
	}
	if deployed := len(run.Pods) > 0; !deployed {
		return do()
	}
	if err := s.checkNamespace(ctx, run); err != nil {
		return err
	}
	err := do()
	if err == nil {
		return nil
	}
	if deleted := s.checkNamespace(context.WithoutCancel(ctx), run); deleted != nil {
		return deleted
	}
	return err
}

// checkOpen fails in a step that `argo retry` repeats after the run has given up its deployment and its nodes.
func checkOpen(run record.Result) error {
	switch {
	case run.Status == record.Running:
		return nil
	case run.IsNodeBenchmarks():
		return fmt.Errorf("run %s has been torn down, and node benchmarks can't be resumed: submit the suites that it lacks", run.Run)
	}
	return fmt.Errorf("run %s has been torn down, so the step reopen deploys it again", run.Run)
}

func (s Steps) checkNamespace(ctx context.Context, run record.Result) error {
	if name := run.Plan.Deployment.Namespace; s.Cluster.NamespaceIsDeleted(ctx, run.WorkflowUID, name) {
		return fmt.Errorf("the run's namespace, %s, was deleted while the run was going", name)
	}
	return nil
}

// TryTwice repeats a step that fails, as the cluster may only have been away for a moment. Argo's own retries
// would add a node to the graph for every trial, and can hang `argo retry`.
func TryTwice(do func(Steps, context.Context, record.Result) error) func(Steps, context.Context, record.Result) error {
	return func(s Steps, ctx context.Context, run record.Result) error { //nolint:revive // the shape of a method expression
		failure := do(s, ctx, run)
		if failure == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return failure
		case <-time.After(retryPause):
		}
		again, err := s.store().Get(ctx, run.Run)
		if err != nil || CheckOwner(again, run.WorkflowUID) != nil || checkOpen(again) != nil {
			return failure
		}
		s.say("Trying once more, after: %v", failure)
		return do(s, ctx, again)
	}
}
