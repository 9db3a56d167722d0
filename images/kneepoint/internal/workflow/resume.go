package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// A step that loses its pod every time, as when it fills its node's disk, must not be repeated for ever.
const mostFruitlessResumptions = 3

// resume gives a saved run to this workflow, if its trials and those to come would measure the same thing.
func (s Steps) resume(ctx context.Context, workflow cluster.Workflow, id string) (record.Result, error) {
	earlier, err := s.resumable(ctx, workflow, id)
	if err != nil {
		return earlier, params.Problems{fmt.Errorf("resume: %w", err)}
	}
	var now record.Result
	var problems params.Problems
	if now.Plan, problems = params.Resume(earlier.Plan, workflow.Arguments.Values(), workflow.Parameters); len(problems) > 0 {
		return earlier, problems
	}
	now.Plan.ShareNodes = now.Plan.ShareNodes || earlier.Nodes.LoadIsShared()
	selector := now.Plan.NodeSelector
	now.Plan.NodeSelector = fmt.Sprintf("%s in (%s)", corev1.LabelHostname, strings.Join(record.Hostnames(earlier.Nodes.Measured), ","))
	if problems = s.inspect(ctx, workflow, &now); len(problems) > 0 {
		return earlier, problems
	}
	now.Plan.NodeSelector = selector
	now.Plan.Assign(id)
	now.Plan.Load.Users, now.Plan.Load.HomePosts = earlier.Plan.Load.Users, earlier.Plan.Load.HomePosts
	if err := s.checkOverlay(ctx, &now.Plan); err != nil {
		return earlier, params.Problems{err}
	}
	if problems = changedSince(earlier, now); len(problems) > 0 {
		return earlier, problems
	}

	return s.takeOver(ctx, earlier, func(saved *record.Result) {
		saved.Workflow, saved.WorkflowUID = workflow.Name, workflow.UID
		saved.Plan, saved.Nodes.Load = now.Plan, now.Nodes.Load
		saved.AddNotes(now.CodedNotes()...)
		if saved.Version != s.Version {
			saved.Notef(record.NoteResumed, "Kneepoint %s began the run, and %s resumed it.", saved.Version, s.Version)
		}
	})
}

func (s Steps) resumable(ctx context.Context, workflow cluster.Workflow, id string) (record.Result, error) {
	if err := params.CheckRunID(id); err != nil {
		return record.Result{}, err
	}
	saved, err := s.Runs.Load(ctx, id)
	earlier, isSearch := saved.(record.Result)
	switch {
	case err != nil:
		return earlier, err
	case !isSearch:
		return earlier, fmt.Errorf("%s is a run of node benchmarks, which can't be resumed: submit the suites that it lacks", id)
	case earlier.Status == record.Complete:
		return earlier, fmt.Errorf("run %s is complete: kneepoint runs get %s", id, id)
	case earlier.WorkflowUID == workflow.UID:
		return earlier, nil
	}
	alive, err := s.Workflows.WorkflowRuns(ctx, earlier.Workflow, earlier.WorkflowUID)
	if alive {
		err = fmt.Errorf("run %s is still going, in workflow %s", id, earlier.Workflow)
	}
	return earlier, err
}

// changedSince names what would make the trials of one run incomparable.
func changedSince(earlier, now record.Result) (problems []error) {
	for _, node := range earlier.Nodes.Measured {
		i := slices.IndexFunc(now.Nodes.Measured, func(n record.Node) bool { return n.Hostname == node.Hostname })
		if i < 0 {
			problems = append(problems, fmt.Errorf("resume: node %s can no longer be measured", node.Name))
		} else if same := now.Nodes.Measured[i]; same.String() != node.String() || same.Kernel != node.Kernel {
			problems = append(problems, fmt.Errorf("resume: the run measured %s on kernel %s, which is now %s on %s: start a new run",
				node, node.Kernel, same, same.Kernel))
		}
	}
	if was, is := earlier.Plan.Deployment.OverlayCommit, now.Plan.Deployment.OverlayCommit; was != "" && was != is {
		problems = append(problems, fmt.Errorf("resume: the run began with commit %s of its overlay, whose ref is now at %s: "+
			"move the ref back, or start a new run", was, is))
	}
	return problems
}

// Reopen follows a failed measurement. The run goes on if it has been torn down since, which means `argo retry`, or if all
// that failed was a pod that the cluster took away. Otherwise Reopen fails too.
func (s Steps) Reopen(ctx context.Context, run record.Result) error {
	step, lost := s.Causes.FailedStep(ctx, run.Workflow, run.WorkflowUID)
	switch {
	case run.Status == record.Complete && !lost && (step == "knee" || step == "annotate"):
		return fmt.Errorf("the step %s failed, but the knee is saved: kneepoint runs get %s", step, run.Run)
	case run.Status == record.Complete:
		s.say("Run %s has its knee, and needs only its last steps again", run.Run)
		return nil
	case run.Status != record.Running:
	case !lost || resumptionsSinceLastTrial(run) >= mostFruitlessResumptions:
		return errors.New(s.whyEnded(ctx, run) + "\n" + howToGoOn(run))
	}
	_, err := s.takeOver(ctx, run, func(*record.Result) {})
	return err
}

func resumptionsSinceLastTrial(run record.Result) (count int) {
	for _, resumption := range run.Resumptions {
		if resumption.BeforeTrial > len(run.Trials) {
			count++
		}
	}
	return count
}

// howToGoOn advises whoever reads of a run's failure.
func howToGoOn(run record.Result) string {
	advice := fmt.Sprintf("go on with `argo retry %s`, or submit with -p resume=%s", run.Workflow, run.Run)
	if strings.HasPrefix(run.Run, run.Workflow+sizeMark) {
		// A scale-out goes on past a failed size, which leaves Argo nothing to retry.
		advice = "submit benchmark with -p resume=" + run.Run
	}
	return fmt.Sprintf("%d trial(s) are saved. Once any fault is mended, %s", len(run.Trials), advice)
}

// takeOver opens a run again. Its deployment is made anew, as seeding needs empty stores.
func (s Steps) takeOver(ctx context.Context, earlier record.Result, change func(*record.Result)) (record.Result, error) {
	if err := s.tearDown(ctx, removeKept, earlier); err != nil {
		return earlier, err
	}
	// The tear-down may have saved one more trial.
	closed, err := s.Runs.Get(ctx, earlier.Run)
	if err != nil {
		return earlier, err
	}
	resumption := record.Resumption{BeforeTrial: len(closed.Trials) + 1, At: time.Now().UTC(), Workflow: earlier.Workflow, After: closed.Interruption}
	var lost error
	err = s.Runs.Update(ctx, earlier.Run, func(saved *record.Result) {
		if lost = checkOwner(*saved, earlier.WorkflowUID); lost != nil {
			return
		}
		saved.Status, saved.Finished, saved.Interruption, saved.Pods = record.Running, time.Time{}, "", nil
		saved.Resumptions = append(saved.Resumptions, resumption)
		if len(closed.Trials) > 0 {
			saved.Notef(record.NoteResumed, "The run was resumed on a new deployment, %s after trial %d.",
				time.Since(closed.Trials[len(closed.Trials)-1].Recorded).Round(time.Second), len(closed.Trials))
		}
		change(saved)
	})
	if err := errors.Join(err, lost); err != nil {
		return earlier, err
	}
	s.say("Run %s goes on from its %d saved trial(s)", earlier.Run, len(closed.Trials))
	return s.Runs.Get(ctx, earlier.Run)
}

// checkOwner fails in a workflow that is retried after another has resumed its run.
func checkOwner(run record.Result, workflowUID string) error {
	if run.WorkflowUID != workflowUID {
		return fmt.Errorf("run %s has been resumed by workflow %s", run.Run, run.Workflow)
	}
	return nil
}
