package workflow

import (
	"context"
	"fmt"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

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
	// A new service must not take the old stores for formed ones.
	_, err := s.callHook(rollout, run, hook.Retire, spec.MaxTime, hook.Request{})
	if err == nil {
		err = s.startNewPods(rollout, run)
	}
	if err == nil {
		err = s.awaitApplication(rollout, run)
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
