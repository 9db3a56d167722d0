package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// inTurn is for a step of one deployment's turn. In a branch, and after any trial's load, the workflow goes on
// past such a step's failure, so the step saves how it went, for record to act on.
func inTurn(name string, do runStep[record.Result]) runStep[record.Result] {
	return func(ctx context.Context, s Steps, lane record.Result) error {
		if err := checkOpen(lane); err != nil {
			return err
		}
		failure := s.whileNodesAreUp(ctx, lane, func(ctx context.Context) error { return whileOpen(do)(ctx, s, lane) })
		var standing record.Standing
		switch {
		case ctx.Err() != nil:
			return failure
		case failure != nil:
			standing = record.Standing{State: lane.State, Failure: fmt.Sprintf("the step %s failed: %v", name, failure)}
		case name == "reset" || name == lastSetUpStep(lane):
			standing.State = record.Ready
		default:
			return nil
		}
		return errors.Join(failure, s.Runs.Update(ctx, lane.Run, func(saved *record.Result) { saved.Standing = standing }))
	}
}

func lastSetUpStep(lane record.Result) string {
	switch {
	case readsIdlePower(lane):
		return "idle"
	case isPrepared(lane.Plan):
		return "verify"
	}
	return "deploy"
}

func isPrepared(p spec.Plan) bool {
	return p.Deployment.Application().HasData() || p.Deployment.Own != nil
}

// readsIdlePower is true of one lane only, as a run's figures are those of one group of nodes.
func readsIdlePower(lane record.Result) bool {
	return lane.Lane <= 1 && lane.Power != nil && !lane.Power.Estimated && lane.Plan.Power.IdleS > 0
}

// withNodesToItself is for a step that starts measured pods. It first parks the other variants on its nodes, since even
// idle pods take memory, CPU and watts, and their requests could leave no room.
func withNodesToItself(do runStep[record.Result]) runStep[record.Result] {
	return func(ctx context.Context, s Steps, lane record.Result) error {
		peers, err := s.Runs.WithPeers(ctx, lane)
		if err != nil {
			return err
		}
		mine := record.NodeNames(lane.Nodes.Measured)
		for _, other := range lo.FlatMap(peers, func(peer record.Result, _ int) []record.Result { return peer.EachLane() }) {
			if other.Run == lane.Run || other.Plan.Deployment.AlreadyRuns() || !lo.Some(record.NodeNames(other.Nodes.Measured), mine) {
				continue
			}
			if err := s.park(ctx, other, mine); err != nil {
				return fmt.Errorf("stopping the pods of variant %s: %w", other.Study.Variant, err)
			}
		}
		return do(ctx, s, lane)
	}
}

func (s Steps) park(ctx context.Context, lane record.Result, nodes []string) error {
	ctx, cancel := context.WithTimeout(ctx, spec.Seconds(lane.Plan.RolloutTimeoutS))
	defer cancel()
	namespace := lane.Plan.Deployment.Namespace
	if found, err := s.Namespaces.Namespace(ctx, lane.WorkflowUID, namespace); err != nil || !found.Exists || found.Deleting {
		return err
	}
	// Saved first, so that pods that are only partly stopped are started again too.
	if lane.State == record.Ready {
		if err := s.Runs.InLane(lane.Lane).Update(ctx, lane.Run, func(saved *record.Result) { saved.State = record.Parked }); err != nil {
			return err
		}
	}
	return s.Workloads.Park(ctx, namespace, nodes)
}
