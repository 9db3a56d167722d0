package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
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

// Finish tears down a workflow's runs. Where one has no knee, it outputs what the report step needs for a partial report.
func (s Steps) Finish(ctx context.Context, workflowUID string) error {
	if workflowUID == "" {
		return errors.New("the workflow's UID is empty")
	}
	s.awaitStoppedPods(ctx, workflowUID)
	started, damaged, err := s.store().List(ctx, workflowUID)
	if err != nil {
		return err
	}
	if len(started)+len(damaged) == 0 {
		s.say("Nothing was deployed")
	}
	failure := errors.Join(s.tearDown(ctx, started, leaveKept), s.tearDownDamaged(ctx, leaveKept, damaged...))
	if len(started) > 0 {
		s.retitle(ctx, started[0].Workflow, workflowUID)
		if err := publish.Condense(ctx, started[0].Plan.Monitoring.PushgatewayURL); err != nil {
			s.say("Warning: the series of earlier runs were not condensed: %v", err)
		}
	}
	for _, run := range started {
		s.say("Run %s is saved: kneepoint runs get %s", run.Run, run.Run)
		if run.Plan.Keep {
			s.say("Its namespace is kept: kubectl delete namespace %s", run.Plan.Deployment.Namespace)
		}
		if run.Status == record.Running && !run.IsNodeBenchmarks() {
			failure = errors.Join(failure, s.handOverPartial(ctx, run.Run))
		}
	}
	return failure
}

// awaitStoppedPods is for `argo stop`, which starts the tear-down while a pod may still be saving a trial, or deploying.
func (s Steps) awaitStoppedPods(ctx context.Context, workflowUID string) {
	ctx, cancel := context.WithTimeout(ctx, stoppedPodsTimeout)
	defer cancel()
	if err := s.Cluster.AwaitSteps(ctx, workflowUID); err != nil {
		s.say("Warning: tearing down all the same: %v", err)
	}
}

func (s Steps) handOverPartial(ctx context.Context, id string) error {
	run, err := s.store().Get(ctx, id)
	if err != nil {
		return err
	}
	s.say("%s%s", report.Table(run), howToGoOn(run))
	workflow, err := s.Cluster.Workflow(ctx, run.Workflow)
	if err != nil || !workflow.Artifacts.Usable || len(run.Trials) == 0 {
		return err
	}
	handover, err := setupOf(run, workflow)
	if err != nil {
		return err
	}
	return s.output(map[string]any{"partial": handover})
}

// tearDown closes the records of one workflow's runs, removes their namespaces, and gives up their nodes.
func (s Steps) tearDown(ctx context.Context, started []record.Result, keptToo bool) (failure error) {
	var namespaces []string
	for _, run := range started {
		if run.Status == record.Running {
			s.rescueScores(ctx, run)
			s.rescueTrial(ctx, run)
			failure = errors.Join(failure, s.markIncomplete(ctx, run))
		}
		if keptToo || !run.Plan.Keep {
			namespaces = append(namespaces, run.Plan.Deployment.Namespace)
		}
	}
	if len(namespaces) > 0 {
		deleting, cancel := context.WithTimeout(ctx, teardownTimeout)
		defer cancel()
		failure = errors.Join(failure, s.Cluster.DeleteNamespaces(deleting, started[0].WorkflowUID, namespaces...))
	}
	for _, run := range started {
		failure = errors.Join(failure, s.store().Dequeue(ctx, cluster.ClaimOf(run)))
	}
	return failure
}

// tearDownDamaged removes the namespaces of runs whose records can't be read. The records stay, for `runs delete`.
func (s Steps) tearDownDamaged(ctx context.Context, keptToo bool, damaged ...cluster.Damaged) (failure error) {
	ctx, cancel := context.WithTimeout(ctx, teardownTimeout)
	defer cancel()
	for _, record := range damaged {
		namespace := spec.NamespaceOf(record.Run)
		// A namespace that can't be read may be one to keep.
		kept, err := s.Cluster.NamespaceIsKept(ctx, record.WorkflowUID, namespace)
		if keptToo || (err == nil && !kept) {
			err = s.Cluster.DeleteNamespaces(ctx, record.WorkflowUID, namespace)
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

// whyEnded puts first what Argo would report only as a step that timed out.
func (s Steps) whyEnded(ctx context.Context, run record.Result) string {
	why := s.Cluster.WhyEnded(ctx, run.Workflow, run.WorkflowUID)
	if cordoned := s.Cluster.Cordoned(ctx, record.NodeNames(run.Nodes.Load)); len(cordoned) > 0 && len(cordoned) == len(run.Nodes.Load) {
		return fmt.Sprintf("the load node %s is cordoned, so no step can start; %s", strings.Join(cordoned, " and "), why)
	}
	return why
}

// markIncomplete tells Prometheus too, whose alerts would otherwise take the run for stuck.
func (s Steps) markIncomplete(ctx context.Context, run record.Result) error {
	why := s.whyEnded(ctx, run)
	err := s.store().Update(ctx, run.Run, func(saved *record.Result) {
		// Another workflow may have resumed it meanwhile.
		if saved.Status == record.Running && saved.WorkflowUID == run.WorkflowUID {
			saved.Status, saved.Finished, saved.Interruption = record.Incomplete, time.Now().UTC(), why
		}
	})
	if err != nil {
		return err
	}
	closed, err := s.store().Get(ctx, run.Run)
	if err != nil {
		s.say("Warning: run %s is closed, and its trials can't be read: %v", run.Run, err)
		return nil
	}
	s.publish(ctx, closed)
	return nil
}
