package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
)

// nodeWatch is how often a lane's step looks at its nodes. It is a variable so that tests need not wait.
var nodeWatch = 5 * time.Second

// splitIntoLanes deals a run's measured nodes out to its lanes, each of which gets the same kinds of node.
func splitIntoLanes(run *record.Result) error {
	count := run.Plan.Search.Lanes
	if count < 2 {
		return nil
	}
	run.Lanes = make([]record.Lane, count)
	byShape := slices.SortedStableFunc(slices.Values(run.Nodes.Measured), func(a, b record.Node) int { return cmp.Compare(a.Shape(), b.Shape()) })
	for alike := range slices.Chunk(byShape, count) {
		for lane, node := range alike {
			if node.Shape() != alike[0].Shape() {
				return fmt.Errorf("lanes: they need like nodes, and %s is unlike %s: choose one kind with node-selector", node, alike[0])
			}
			run.Lanes[lane].Measured = append(run.Lanes[lane].Measured, node)
		}
	}
	run.Nodes.Measured = run.Lanes[0].Measured
	return nil
}

// dropLostLanes goes on without the lanes that can run no more trials. The trouble of the last lane is the run's own.
func (s Steps) dropLostLanes(ctx context.Context, run *record.Result, round int) (trouble, err error) {
	for _, lane := range run.LiveLanes() {
		isLast := len(run.LiveLanes()) == 1
		// The only lane's reset waits for a node that is away, as there is nothing else to do.
		if trouble = s.troubleOf(ctx, lane, round); trouble == nil && !isLast {
			trouble = s.checkNodesAreUp(ctx, lane)
		}
		if trouble == nil {
			continue
		}
		if isLast {
			return trouble, nil
		}
		note := record.Notef(record.NoteLostLane, "Lane %d (%s) was lost after trial %d, and the others went on: %v.",
			lane.Lane, strings.Join(record.NodeNames(lane.Nodes.Measured), ", "), len(run.Trials), trouble)
		s.say("%s", note.Text)
		lose := func(saved *record.Result) {
			saved.Lanes[lane.Lane-1].Lost = trouble.Error()
			saved.AddNotes(note)
		}
		lose(run)
		if err := s.Runs.Update(ctx, run.Run, lose); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// troubleOf says why a deployment can run no more trials after its round, if so.
func (s Steps) troubleOf(ctx context.Context, lane record.Result, round int) error {
	switch {
	case lane.Failure != "":
		return errors.New(lane.Failure)
	case lane.State == "" && lane.Round.Number == round && lo.FirstOrEmpty(lane.Round.Turns).SetUp:
		return s.setUpAgain(ctx, lane)
	case len(lane.Pods) > 0:
		return cmp.Or(s.checkNamespace(ctx, lane), checkSetAside(lane))
	}
	return checkSetAside(lane)
}

// setUpAgain removes a deployment whose set-up lost a pod, so that a later round makes it anew.
func (s Steps) setUpAgain(ctx context.Context, lane record.Result) error {
	rounds := record.AppendNew(lane.LostSetUps, lane.Round.Number)
	if _, lost := s.Causes.FailedStep(ctx, lane.Workflow, lane.WorkflowUID); !lost || len(rounds) > mostFruitlessResumptions {
		return errors.New("a step that was setting it up passed its deadline, never started, or kept losing its pod")
	}
	s.say("The set-up of %s lost a pod, and starts again", deploymentLabel(lane))
	deleting, cancel := context.WithTimeout(ctx, teardownTimeout)
	defer cancel()
	if err := s.Namespaces.DeleteNamespaces(deleting, lane.WorkflowUID, lane.Plan.Deployment.Namespace); err != nil {
		return err
	}
	return s.Runs.InLane(lane.Lane).Update(ctx, lane.Run, func(saved *record.Result) { saved.Pods, saved.LostSetUps = nil, rounds })
}

func (s Steps) checkNodesAreUp(ctx context.Context, lane record.Result) error {
	if troubles, _ := s.Nodes.NodeTroubles(ctx, record.NodeNames(lane.Nodes.Measured), time.Time{}); len(troubles) > 0 {
		return errors.New(strings.Join(troubles, "; "))
	}
	return nil
}

// whileNodesAreUp ends a lane's step once one of its nodes is away, as the other lanes are waiting for it.
func (s Steps) whileNodesAreUp(ctx context.Context, lane record.Result, do func(context.Context) error) error {
	watched, end := context.WithCancel(ctx)
	lost := make(chan error, 1)
	go func() {
		var trouble error
		for lane.Lane != 0 && trouble == nil && poll.Sleep(watched, nodeWatch) == nil {
			if trouble = s.checkNodesAreUp(watched, lane); trouble != nil {
				end()
			}
		}
		lost <- trouble
	}()
	err := do(watched)
	end()
	return cmp.Or(<-lost, err)
}

// slowLaneNotes name the nodes of the lanes that the knee calls slow.
func slowLaneNotes(run record.Result) []string {
	return lo.Map(knee.SlowLanes(run.Plan.Search, knee.History(run)), func(lane, _ int) string {
		return fmt.Sprintf("The slow lane %d ran on %s.", lane, strings.Join(record.NodeNames(run.InLane(lane).Nodes.Measured), ", "))
	})
}
