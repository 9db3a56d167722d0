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
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// Check validates the parameters and the cluster, naming every problem, and saves the plan of the run, or of each variant.
func (s Steps) Check(ctx context.Context, r Request) error {
	workflow, err := s.submission(ctx, r.Workflow)
	if err != nil {
		return err
	}
	var variants []submittedRun
	switch id, isStudy := strings.TrimSpace(workflow.Parameters["resume"]), r.Template == params.Study || r.Template == params.ScaleOut; {
	case isStudy && id != "":
		variants, err = s.resumeStudy(ctx, workflow, r.Template, id)
	case isStudy:
		variants, err = s.beginStudy(ctx, workflow, r.Template)
	case id != "":
		variants, err = s.resume(ctx, workflow, id)
	default:
		variants, err = s.begin(ctx, workflow)
	}
	if err != nil {
		return err
	}
	first := variants[0].run
	if first.InStudy() {
		s.say("Study        %s", first.Study.ID)
	}
	s.say("%s", studyOf(variants).Describe())
	for _, variant := range variants {
		run := variant.run
		from := lo.Ternary(run.Plan.Outside, "outside the cluster, where each client runs: "+clientCommand(run), listNodes(run.Nodes.Load))
		s.say("Run          %s\nMeasured     %s\nLoad from    %s", run.Run, listNodes(run.MeasuredInAllLanes()), from)
		if err := s.announce(ctx, variant.workflow, run); err != nil {
			return err
		}
	}
	handover, err := setupOf(first, workflow.Artifacts.Usable)
	if err != nil {
		return err
	}
	return s.output(map[string]any{"setup": handover, "surveys": record.Hostnames(surveyedNodes(first.Nodes))})
}

// submittedRun is a run with the workflow that asks for it. A variant's has that variant's own parameters.
type submittedRun struct {
	run      record.Result
	workflow cluster.Workflow
	// packed is the folder of a user's application, until it is saved.
	packed []byte
}

// announce ends a run's check: it gives its notes, and shows that its series reach Prometheus.
func (s Steps) announce(ctx context.Context, workflow cluster.Workflow, saved record.Saved) error {
	run := saved.Common()
	for _, note := range slices.Concat(workflow.Arguments.Notes(run.Plan), run.Notes) {
		s.say("Note: %s", note)
	}
	// A result that can't be queried must come to light before hours of load.
	if err := s.publishAndAwait(ctx, saved); err != nil {
		return err
	}
	s.say("Dashboard    %s", publish.RunLink(saved))
	return nil
}

func (s Steps) begin(ctx context.Context, workflow cluster.Workflow) ([]submittedRun, error) {
	own, packed, problems := s.readOwn(ctx, workflow)
	if len(problems) > 0 {
		return nil, problems
	}
	asked, problems := s.draft(workflow, own, packed)
	if problems = append(problems, s.inspect(ctx, workflow, &asked.run)...); len(problems) == 0 {
		problems = s.checkApplication(ctx, &asked)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	err := s.save(ctx, &asked, runIDs(workflow, longestRunID))
	return []submittedRun{asked}, err
}

// draft reads the parameters into a new run.
func (s Steps) draft(workflow cluster.Workflow, own *spec.Own, packed []byte) (submittedRun, params.Problems) {
	asked := submittedRun{run: s.newRun(workflow), workflow: workflow, packed: packed}
	var problems params.Problems
	asked.run.Plan, problems = params.ParseFor(own, workflow.Parameters)
	return asked, append(problems, workflow.Arguments.CheckOwn(own)...)
}

// checkApplication renders a sound plan, and notes what a reader of its knee should know.
func (s Steps) checkApplication(ctx context.Context, asked *submittedRun) (problems params.Problems) {
	run := &asked.run
	if err := s.checkOverlay(ctx, &run.Plan); err != nil {
		return params.Problems{err}
	}
	if run.Plan.Deployment.Own != nil {
		problems = s.checkOwn(ctx, run, asked.packed)
	}
	run.AddNotes(knee.Caveats(run.Plan)...)
	return problems
}

func (s Steps) save(ctx context.Context, asked *submittedRun, ids []string) (err error) {
	if asked.run, err = create(ctx, s.Runs, asked.run, ids); err != nil || asked.run.Plan.Deployment.Own == nil {
		return err
	}
	return s.Runs.SaveFolder(ctx, asked.run.Plan.Deployment, asked.packed)
}

func listNodes(nodes []record.Node) string {
	return strings.Join(lo.Map(nodes, func(node record.Node, _ int) string { return node.String() }), ", ")
}
