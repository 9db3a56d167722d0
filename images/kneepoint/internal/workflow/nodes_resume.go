package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// resumeNodes gives a saved run of node benchmarks to this workflow. It keeps the tests that it was planned with.
func (s Steps) resumeNodes(ctx context.Context, workflow cluster.Workflow, id string) (nodebench.Result, error) {
	earlier, err := s.resumableNodes(ctx, workflow, id)
	if err != nil {
		return earlier, params.Problems{fmt.Errorf("resume: %w", err)}
	}
	var now record.Result
	plan, options, problems := params.ResumeNodes(earlier.Plan, workflow.Arguments.Values(), workflow.Parameters)
	if now.Plan = plan; len(problems) > 0 {
		return earlier, problems
	}
	problems = append(s.checkSameNodes(ctx, earlier.Result), s.checkPullSecret(ctx, plan)...)
	problems = append(problems, checkArtifacts(workflow, &now)...)
	if problems = append(problems, s.checkMonitoring(ctx, plan.Monitoring)...); len(problems) > 0 {
		return earlier, problems
	}
	plan.Deployment.Nodes = earlier.Plan.Deployment.Nodes
	plan.Assign(earlier.Run)
	earlier.Benchmarks.HangS, earlier.Benchmarks.StartS = options.HangS, plan.RolloutTimeoutS
	return s.takeOverNodes(ctx, earlier, func(saved *record.Result) {
		saved.Plan = plan
		s.giveTo(workflow, saved, now.CodedNotes())
	})
}

func (s Steps) resumableNodes(ctx context.Context, workflow cluster.Workflow, id string) (nodebench.Result, error) {
	saved, err := s.loadToResume(ctx, id)
	earlier, isNodes := saved.(nodebench.Result)
	switch {
	case err != nil:
		return earlier, err
	case !isNodes:
		return earlier, fmt.Errorf("%s is a search for a knee: resume it with the benchmark template", id)
	case earlier.HowToGoOn() == "":
		return earlier, fmt.Errorf("run %s is complete, and no test of it failed: kneepoint runs get %[1]s", id)
	}
	return earlier, s.checkEnded(ctx, workflow, earlier.Result)
}

// checkSameNodes wants the same client too, as it is one end of every figure across the network.
func (s Steps) checkSameNodes(ctx context.Context, run record.Result) []error {
	nodes, err := s.Nodes.Nodes(ctx)
	if err != nil {
		return []error{err}
	}
	request := placement.Request{Measured: selectorOf(run.Nodes.Measured), Load: selectorOf(run.Nodes.Load), Tolerations: run.Plan.Deployment.Tolerations}
	now, _, err := placement.ChooseEach(nodes, request, false)
	if err != nil {
		had := strings.Join(record.NodeNames(surveyedNodes(run.Nodes)), ", ")
		return []error{fmt.Errorf("resume: the run needs the nodes and the client that it began with, %s: %w", had, err)}
	}
	return append(changedNodes(run.Nodes.Measured, now.Measured), changedNodes(run.Nodes.Load, now.Load)...)
}

// takeOverNodes is takeOver, which also saves the run's method, and drops the findings that further scores will replace.
func (s Steps) takeOverNodes(ctx context.Context, run nodebench.Result, change func(*record.Result)) (_ nodebench.Result, err error) {
	if run.Result, err = s.takeOver(ctx, run.Result, change); err != nil {
		return run, err
	}
	if run.Scores, err = s.Runs.Scores(ctx, run.Run); err != nil {
		return run, err
	}
	run.Slow = nil
	return run, s.Runs.Replace(ctx, run)
}

// reopenNodes is Reopen for node benchmarks.
func (s Steps) reopenNodes(ctx context.Context, run nodebench.Result) error {
	step, lost := s.Causes.FailedStep(ctx, run.Workflow, run.WorkflowUID)
	switch goesOn := (lost && run.FruitlessResumptions() < mostFruitlessResumptions) || (step == "score" && s.repeatsLostTests(ctx, run)); {
	case run.Status == record.Complete:
		return fmt.Errorf("the step %s failed, and the run has %s: kneepoint runs get %s", step, run.Summary(), run.Run)
	case run.Status == record.Running && !goesOn:
		return errors.New(s.whyEnded(ctx, run.Result) + "\n" + run.HowToGoOn())
	}
	if run.Status == record.Incomplete {
		// Nodes may have changed in the days before an `argo retry`.
		if problems := s.checkSameNodes(ctx, run.Result); len(problems) > 0 {
			return params.Problems(problems)
		}
	}
	_, err := s.takeOverNodes(ctx, run, func(*record.Result) {})
	return err
}

// repeatsLostTests is true if a test's pod left no scores, as when it was evicted, unless repeating it has already been
// in vain or it would only wait for a node.
func (s Steps) repeatsLostTests(ctx context.Context, run nodebench.Result) bool {
	return len(turnsLeft(run)) > 0 && run.FruitlessResumptions() == 0 && len(s.checkSameNodes(ctx, run.Result)) == 0
}
