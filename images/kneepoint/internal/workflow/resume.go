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
	// Prepare fitted the load to the data, and refuses data that has changed since.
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

// takeOver opens a run again. Its deployment is made anew, as Prepare needs empty stores.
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
