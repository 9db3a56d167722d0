package workflow

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/report/publish"
)

// Argo kills a stopped pod after 30 s. One on a node that is away never ends.
const stoppedPodsTimeout = 90 * time.Second

var errNoWorkflowUID = errors.New("the workflow's UID is empty")

// Finish tears down a workflow's runs. Where one has no knee, it outputs what the report step needs for a partial report.
func (s Steps) Finish(ctx context.Context, r Request) error {
	if r.WorkflowUID == "" {
		return errNoWorkflowUID
	}
	s.awaitStoppedPods(ctx, r.WorkflowUID)
	started, err := s.runsOf(ctx, r.WorkflowUID)
	if err != nil {
		return err
	}
	if len(started) == 0 {
		s.say("Nothing was deployed")
		return nil
	}
	failure := s.tearDown(ctx, leaveKept, started...)
	// A damaged record has no result to show, and doesn't say which Pushgateway its run used.
	if started = slices.DeleteFunc(started, isStandIn); len(started) == 0 {
		return failure
	}
	first := started[0].Common()
	s.retitle(ctx, first.Workflow, r.WorkflowUID)
	if err := publish.Condense(ctx, first.Plan.Monitoring.PushgatewayURL); err != nil {
		s.say("Warning: the series of earlier runs were not condensed: %v", err)
	}
	for _, saved := range started {
		run := saved.Common()
		s.say("Run %s is saved: kneepoint runs get %s", run.Run, run.Run)
		if run.Plan.Keep {
			s.say("Its namespace is kept: kubectl delete namespace %s", strings.Join(namespacesOf(run), " "))
		}
		if nodes, is := saved.(nodebench.Result); is && run.Status != record.Complete {
			s.say("%s", nodes.HowToGoOn())
		} else if run.Status == record.Running {
			failure = errors.Join(failure, s.handOverPartial(ctx, run.Run))
		}
	}
	return failure
}

// awaitStoppedPods is for `argo stop`, which starts the tear-down while a pod may still be saving a trial, or deploying.
func (s Steps) awaitStoppedPods(ctx context.Context, workflowUID string) {
	ctx, cancel := context.WithTimeout(ctx, stoppedPodsTimeout)
	defer cancel()
	if err := s.Workflows.AwaitSteps(ctx, workflowUID); err != nil {
		s.say("Warning: tearing down all the same: %v", err)
	}
}

func (s Steps) handOverPartial(ctx context.Context, id string) error {
	run, err := s.Runs.Get(ctx, id)
	if err != nil {
		return err
	}
	s.say("%s%s", report.Table(run), howToGoOn(run))
	workflow, err := s.Workflows.Workflow(ctx, run.Workflow)
	if err != nil || !workflow.Artifacts.Usable || len(run.Trials) == 0 {
		return err
	}
	handover, err := setupOf(run, true)
	if err != nil {
		return err
	}
	return s.output(map[string]any{"partial": handover})
}
