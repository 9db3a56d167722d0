package workflow

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const beginResetTimeout = 10 * time.Second

// Reset gives the next trial the state that the first had: new pods, and the prepared data.
func (s Steps) Reset(ctx context.Context, run record.Result) error {
	started, restart := time.Now(), s.resetBuiltIn
	if run.Plan.Deployment.Own != nil {
		restart = s.resetOwn
	}
	if err := restart(ctx, run); err != nil {
		return err
	}
	s.say("Reset in %.1f s", time.Since(started).Seconds())
	reset := record.Reset{BeforeTrial: lo.FirstOrEmpty(run.Round.Turns).Trial, Lane: run.Lane, Seconds: time.Since(started).Seconds()}
	return s.notePods(ctx, run, func(saved *record.Result) { saved.Resets = append(saved.Resets, reset) })
}

func (s Steps) resetBuiltIn(ctx context.Context, run record.Result) error {
	started := time.Now()
	rollout, cancel := context.WithTimeout(ctx, spec.Seconds(run.Plan.RolloutTimeoutS))
	defer cancel()
	err := s.replacePods(rollout, run)
	if err == nil {
		err = s.awaitNewPods(rollout, run)
	}
	if err != nil {
		return s.blameNodes(ctx, run, err)
	}
	s.say("New pods took %.1f s", time.Since(started).Seconds())
	if err := s.restore(ctx, run); err != nil {
		return fmt.Errorf("restoring the data: %w", err)
	}
	return nil
}

// beginReset deletes the pods that the coming Reset would, so that new ones start while Argo starts that step.
// Reset does whatever is left undone here. A parked deployment must wait for it to stop the other variant's pods.
func (s Steps) beginReset(ctx context.Context, run record.Result) {
	if !lo.FirstOrEmpty(run.Round.Turns).Reset || !resetReplacesPods(run) || run.State == record.Parked {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, beginResetTimeout)
	defer cancel()
	if err := s.deleteUsedPods(ctx, run); err != nil {
		s.say("Warning: the pods could not be deleted ahead of the reset: %v", err)
	}
}

func resetReplacesPods(run record.Result) bool {
	own := run.Plan.Deployment.Own
	return own == nil || own.Reset != spec.ResetJob || needsNewPods(run)
}

// replacePods returns once no pod that the run has used is left, and new ones may start.
func (s Steps) replacePods(ctx context.Context, run record.Result) error {
	if err := s.deleteUsedPods(ctx, run); err != nil {
		return err
	}
	namespace := run.Plan.Deployment.Namespace
	if err := s.Workloads.AwaitDeletedPods(ctx, namespace); err != nil || run.State != record.Parked {
		return err
	}
	return s.Workloads.Unpark(ctx, namespace)
}

// awaitNewPods notes the pods before any data is written, so that a reset which is repeated replaces them again.
func (s Steps) awaitNewPods(ctx context.Context, run record.Result) error {
	if err := s.awaitApplication(ctx, run); err != nil {
		return err
	}
	return s.notePods(ctx, run, func(*record.Result) {})
}

// deleteUsedPods deletes every measured pod, unless all those that the run last noted have been deleted already.
func (s Steps) deleteUsedPods(ctx context.Context, run record.Result) error {
	pods, err := s.measuredPods(ctx, run.Plan.Deployment)
	if err != nil {
		return err
	}
	if gone := cluster.Gone(run.Pods, cluster.RestartMarks(pods)); len(gone) > 0 && len(gone) == len(run.Pods) && run.State != record.Parked {
		return nil
	}
	// A new service must not take the old stores for formed ones.
	if _, err := s.callHook(ctx, run, hook.Retire, spec.MaxTime, hook.Request{}); err != nil {
		return err
	}
	return s.Workloads.DeleteMeasuredPods(ctx, run.Plan.Deployment.Namespace)
}
