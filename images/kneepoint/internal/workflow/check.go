package workflow

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// Check validates the parameters and the cluster, naming every problem, and saves the run's plan.
// A request with Nodes that isn't empty is one size of a scale-out.
func (s Steps) Check(ctx context.Context, r Request) error {
	workflow, err := s.submission(ctx, r.Workflow)
	if err != nil {
		return err
	}
	var run record.Result
	if id := strings.TrimSpace(workflow.Parameters["resume"]); id != "" {
		run, err = s.resume(ctx, workflow, id)
	} else {
		run, err = s.begin(ctx, workflow, r.Nodes)
	}
	if err != nil {
		return err
	}
	s.say("Run          %s\n%s", run.Run, run.Plan.Describe())
	s.say("Measured     %s\nLoad from    %s", listNodes(run.Nodes.Measured), listNodes(run.Nodes.Load))
	handover, err := setupOf(run, workflow)
	if err != nil {
		return err
	}
	if r.Nodes != "" {
		handover.Suffix = sizeMark + r.Nodes
	}
	return s.announce(ctx, workflow, run, map[string]any{"setup": handover})
}

// announce ends a check: it gives the run's notes, shows that its series reach Prometheus, and hands it to the templates.
func (s Steps) announce(ctx context.Context, workflow cluster.Workflow, saved record.Saved, outputs map[string]any) error {
	run := saved.Common()
	for _, note := range slices.Concat(workflow.Arguments.Notes(run.Plan), run.Notes) {
		s.say("Note: %s", note)
	}
	// A result that can't be queried must come to light before hours of load.
	if err := s.publishAndAwait(ctx, saved); err != nil {
		return err
	}
	s.say("Dashboard    %s", publish.RunLink(saved))
	outputs["surveys"] = record.Hostnames(surveyedNodes(run.Nodes))
	return s.output(outputs)
}

func (s Steps) begin(ctx context.Context, workflow cluster.Workflow, nodes string) (record.Result, error) {
	id := workflow.Name
	if nodes != "" {
		workflow.Parameters["nodes"] = nodes
		id += sizeMark + nodes
	}
	run := s.newRun(workflow)
	own, packed, err := s.readOwn(ctx, workflow)
	if err != nil {
		return run, err
	}
	var problems params.Problems
	run.Plan, problems = params.ParseFor(own, workflow.Parameters)
	if problems = slices.Concat(problems, params.Problems(workflow.Arguments.CheckOwn(own)), s.inspect(ctx, workflow, &run)); len(problems) > 0 {
		return run, problems
	}
	if err := s.checkOverlay(ctx, &run.Plan); err != nil {
		return run, params.Problems{err}
	}
	if own != nil {
		if problems = s.checkOwn(ctx, &run, packed); len(problems) > 0 {
			return run, problems
		}
	}
	run.AddNotes(knee.Caveats(run.Plan)...)
	if run, err = create(ctx, s.Runs, run, runIDs(id, nodes, workflow)); err != nil || own == nil {
		return run, err
	}
	return run, s.Runs.SaveFolder(ctx, run.Plan.Deployment, packed)
}

func listNodes(nodes []record.Node) string {
	return strings.Join(lo.Map(nodes, func(node record.Node, _ int) string { return node.String() }), ", ")
}
