package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	teardownTimeout = 5 * time.Minute
	// Argo kills a stopped pod after 30 s. One on a node that is away never ends.
	stoppedPodsTimeout = 90 * time.Second
)

// What tearDown does with the namespace of a run that has keep=true.
const (
	leaveKept  = false
	removeKept = true
)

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
	failure, first := s.tearDown(ctx, leaveKept, started...), started[0].Common()
	s.retitle(ctx, first.Workflow, r.WorkflowUID)
	if err := publish.Condense(ctx, first.Plan.Monitoring.PushgatewayURL); err != nil {
		s.say("Warning: the series of earlier runs were not condensed: %v", err)
	}
	for _, saved := range started {
		run := saved.Common()
		s.say("Run %s is saved: kneepoint runs get %s", run.Run, run.Run)
		if run.Plan.Keep {
			s.say("Its namespace is kept: kubectl delete namespace %s", run.Plan.Deployment.Namespace)
		}
		if _, isSearch := saved.(record.Result); isSearch && run.Status == record.Running {
			failure = errors.Join(failure, s.handOverPartial(ctx, run.Run))
		}
	}
	return failure
}

// runsOf returns the runs of a workflow, or of all if its UID is empty, with a stand-in for each whose record is damaged.
func (s Steps) runsOf(ctx context.Context, workflowUID string) ([]record.Saved, error) {
	runs, damaged, err := s.Runs.List(ctx, workflowUID)
	for _, unreadable := range damaged {
		s.say("Warning: %v; `kneepoint runs delete %s` removes it", unreadable, unreadable.Run)
		runs = append(runs, s.standIn(ctx, unreadable))
	}
	return runs, err
}

// standIn has what tearing down a run needs, from the labels of its record and of its namespace.
func (s Steps) standIn(ctx context.Context, damaged cluster.Damaged) record.Result {
	run := record.Result{Run: damaged.Run, WorkflowUID: damaged.WorkflowUID}
	run.Plan.Assign(run.Run)
	run.Plan.Monitoring.PushgatewayURL = params.Defaults()["pushgateway-url"]
	found, err := s.Namespaces.Namespace(ctx, run.WorkflowUID, run.Plan.Deployment.Namespace)
	// A namespace that can't be read may be one to keep.
	run.Workflow, run.Plan.Keep = found.Workflow, found.Keep || err != nil
	return run
}

// tearDown closes the records of one workflow's runs, removes their namespaces, and gives up their nodes.
func (s Steps) tearDown(ctx context.Context, keptToo bool, started ...record.Saved) (failure error) {
	var namespaces []string
	for _, saved := range started {
		run := saved.Common()
		if run.Status == record.Running {
			s.rescue(ctx, run.Run)
			failure = errors.Join(failure, s.markIncomplete(ctx, run))
		}
		if keptToo || !run.Plan.Keep {
			namespaces = append(namespaces, run.Plan.Deployment.Namespace)
		}
	}
	if len(namespaces) > 0 {
		deleting, cancel := context.WithTimeout(ctx, teardownTimeout)
		defer cancel()
		failure = errors.Join(failure, s.Namespaces.DeleteNamespaces(deleting, started[0].Common().WorkflowUID, namespaces...))
	}
	for _, run := range started {
		failure = errors.Join(failure, s.Runs.Dequeue(ctx, cluster.ClaimOf(run.Common())))
	}
	return failure
}

// rescue saves what a run that was cut short had measured, and not yet copied out of its namespace.
func (s Steps) rescue(ctx context.Context, id string) {
	saved, err := s.Runs.Load(ctx, id)
	if nodes, is := saved.(nodebench.Result); is && err == nil {
		err = s.collectScores(ctx, nodes)
	} else if err == nil {
		err = s.rescueTrial(ctx, saved.Common())
	}
	if err != nil {
		s.say("Warning: the run's last figures could not be saved: %v", err)
	}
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
	handover, err := setupOf(run, workflow)
	if err != nil {
		return err
	}
	return s.output(map[string]any{"partial": handover})
}

// whyEnded puts first what Argo would report only as a step that timed out.
func (s Steps) whyEnded(ctx context.Context, run record.Result) string {
	why := s.Causes.WhyEnded(ctx, run.Workflow, run.WorkflowUID)
	if cordoned := s.Nodes.Cordoned(ctx, record.NodeNames(run.Nodes.Load)); len(cordoned) > 0 && len(cordoned) == len(run.Nodes.Load) {
		return fmt.Sprintf("the load node %s is cordoned, so no step can start; %s", strings.Join(cordoned, " and "), why)
	}
	return why
}

// markIncomplete tells Prometheus too, whose alerts would otherwise take the run for stuck.
func (s Steps) markIncomplete(ctx context.Context, run record.Result) error {
	why := s.whyEnded(ctx, run)
	err := s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
		// Another workflow may have resumed it meanwhile.
		if saved.Status == record.Running && saved.WorkflowUID == run.WorkflowUID {
			saved.Status, saved.Finished, saved.Interruption = record.Incomplete, time.Now().UTC(), why
		}
	})
	if err != nil {
		return err
	}
	closed, err := s.Runs.Load(ctx, run.Run)
	if err != nil {
		s.say("Warning: run %s is closed, and its trials can't be read: %v", run.Run, err)
		return nil
	}
	s.publish(ctx, closed)
	return nil
}
