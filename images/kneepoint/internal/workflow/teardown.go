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
)

const teardownTimeout = 5 * time.Minute

// What tearDown does with the namespace of a run that has keep=true.
const (
	leaveKept  = false
	removeKept = true
)

// tearDown closes the records of one workflow's runs, removes their namespaces, and gives up their nodes.
func (s Steps) tearDown(ctx context.Context, keptToo bool, started ...record.Saved) (failure error) {
	var namespaces []string
	for _, saved := range started {
		run := saved.Common()
		if run.Status == record.Running {
			s.rescue(ctx, run.Run)
			failure = errors.Join(failure, s.markIncomplete(ctx, run))
		}
		kept, err := s.isKept(ctx, run)
		if failure = errors.Join(failure, err); keptToo || !kept {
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

// isKept reports whether a run has keep=true. Where the record is damaged, the run's namespace says.
func (s Steps) isKept(ctx context.Context, run record.Result) (bool, error) {
	if !isStandIn(run) {
		return run.Plan.Keep, nil
	}
	found, err := s.Namespaces.Namespace(ctx, run.WorkflowUID, run.Plan.Deployment.Namespace)
	// A namespace that can't be read may be one to keep.
	return found.Keep || err != nil, err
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

// whyEnded puts first what Argo would report only as a step that timed out.
func (s Steps) whyEnded(ctx context.Context, run record.Result) string {
	why := s.Causes.WhyEnded(ctx, run.Workflow, run.WorkflowUID)
	if cordoned := s.Nodes.Cordoned(ctx, record.NodeNames(run.Nodes.Load)); len(cordoned) > 0 && len(cordoned) == len(run.Nodes.Load) {
		return fmt.Sprintf("the load node %s is cordoned, so no step can start; %s", strings.Join(cordoned, " and "), why)
	}
	return why
}

// rescueTrial saves a trial whose load had ended, but not been recorded, when its workflow was cut short.
func (s Steps) rescueTrial(ctx context.Context, run record.Result) error {
	// From outside the cluster, as `kneepoint cleanup` runs, the data can't be checked.
	if len(run.Pods) == 0 || (s.Hooks == nil && run.Plan.Deployment.Application().HasData()) {
		return nil
	}
	// Most often there is no such trial, and the namespace may have gone.
	if judged, parts, err := s.judge(ctx, run); err == nil && judged.Verdict != record.Invalid {
		return s.observeAndSave(ctx, run, &judged, parts)
	}
	return nil
}
