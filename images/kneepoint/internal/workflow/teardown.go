package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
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
			failure = errors.Join(failure, s.markIncomplete(ctx, run, s.whyEnded(ctx, run)))
		}
		if run.Plan.FlameGraph || isStandIn(run) {
			s.stopProfilers(ctx, run)
		}
		failure = errors.Join(failure, s.closeToClients(ctx, run))
		kept, err := s.isKept(ctx, run)
		if failure = errors.Join(failure, err); keptToo || !kept {
			namespaces = append(namespaces, namespacesOf(run)...)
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

// namespacesOf has one for each lane. A damaged record doesn't say how many lanes it had.
func namespacesOf(run record.Result) []string {
	if isStandIn(run) {
		run.Lanes = make([]record.Lane, spec.MaxDeployments)
	}
	return lo.Map(run.EachLane(), func(lane record.Result, _ int) string { return lane.Plan.Deployment.Namespace })
}

// anyNamespace describes the first of a run's namespaces that still exists, and names it.
func (s Steps) anyNamespace(ctx context.Context, run record.Result) (found cluster.RunNamespace, name string, err error) {
	for _, name = range namespacesOf(run) {
		if found, err = s.Namespaces.Namespace(ctx, run.WorkflowUID, name); err != nil || found.Exists {
			break
		}
	}
	return found, name, err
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
		err = s.rescueTrials(ctx, saved.Common())
	}
	if err != nil {
		s.say("Warning: the run's last figures could not be saved: %v", err)
	}
}

// markIncomplete tells Prometheus too, whose alerts would otherwise take the run for stuck.
func (s Steps) markIncomplete(ctx context.Context, run record.Result, why string) error {
	found := s.kneeToKeep(ctx, run)
	err := s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
		// Another workflow may have resumed it meanwhile.
		if saved.Status != record.Running || saved.WorkflowUID != run.WorkflowUID {
			return
		}
		saved.Status, saved.Finished, saved.Interruption = record.Incomplete, time.Now().UTC(), why
		if found != nil {
			saved.Status, saved.Knee, saved.Interruption, saved.Unconfirmed = record.Complete, found, "", "the run was cut short"
			if run.Round.Profiling {
				saved.Notef(record.NoteCutShort, "The run was cut short after its search, while flame graphs were being made: %s.", why)
			} else {
				saved.Notef(record.NoteCutShort, "The run was resumed for more trials, and cut short: %s. Its knee rests on those that it has.", why)
			}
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

// kneeToKeep is nil unless the run's search has ended, or it had a knee before it was resumed. An interruption must not cost it that.
func (s Steps) kneeToKeep(ctx context.Context, run record.Result) *record.Knee {
	if !run.Round.Profiling && !slices.ContainsFunc(run.Resumptions, func(r record.Resumption) bool { return r.HadKnee }) {
		return nil
	}
	// If the trials can't be read there is no knee, and resuming the run brings it back.
	run, _ = s.Runs.Get(ctx, run.Run)
	found, err := knee.Estimate(run.Plan.Search, knee.History(run))
	if err != nil {
		return nil
	}
	return new(run.InOwnUnit(found))
}

// whyEnded puts first what Argo would report only as a step that timed out.
func (s Steps) whyEnded(ctx context.Context, run record.Result) string {
	why := s.Causes.WhyEnded(ctx, run.Workflow, run.WorkflowUID)
	if cordoned := s.Nodes.Cordoned(ctx, record.NodeNames(run.Nodes.Load)); len(cordoned) > 0 && len(cordoned) == len(run.Nodes.Load) {
		return fmt.Sprintf("the load node %s is cordoned, so no step can start; %s", strings.Join(cordoned, " and "), why)
	}
	return why
}

// rescueTrials saves the trials whose load had ended, but not been recorded, when their workflow was cut short.
func (s Steps) rescueTrials(ctx context.Context, run record.Result) error {
	// From outside the cluster, as `kneepoint cleanup` runs, the data can't be checked.
	if len(run.Pods) == 0 || (s.Hooks == nil && run.Plan.Deployment.Application().HasData()) {
		return nil
	}
	saved := len(run.Trials)
	for _, turn := range run.Round.Turns {
		if turn.Trial <= len(run.Trials) || isProfiled(turn) {
			continue
		}
		// Most often the trial never ended, and the namespace may have gone.
		if judged, parts, err := s.judge(ctx, run, turn); err == nil && judged.Verdict != record.Invalid {
			// It takes the number of any lane's before it that didn't end.
			saved++
			judged.Number = saved
			s.observe(ctx, run.InLane(turn.Lane), &judged, parts)
			if err := s.saveTrial(ctx, run.Run, &judged, parts); err != nil {
				return err
			}
		}
	}
	return nil
}
