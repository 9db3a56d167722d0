package workflow

import (
	"context"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// Sizes checks a scale-out's parameters for each of its node counts, and outputs the counts.
// Whether the cluster has the nodes is for each size's own check, so that one failing doesn't lose the others.
func (s Steps) Sizes(ctx context.Context, r Request) error {
	workflow, err := s.submission(ctx, r.Workflow)
	if err != nil {
		return err
	}
	own, _, err := s.readOwn(ctx, workflow)
	if err != nil {
		return err
	}
	plans, problems := params.ParseScaleOut(own, workflow.Parameters)
	if len(problems) > 0 {
		return problems
	}
	if problems = deploy.CheckWorkloads(plans[0].Deployment); len(problems) > 0 {
		return problems
	}
	sizes := plans.Sizes()
	s.say("Measuring on %v nodes, in turn", sizes)
	return s.output(map[string]any{"sizes": sizes})
}

// Scaling reports speed-up and efficiency over a scale-out's sizes. It fails, after reporting, if one has no knee.
func (s Steps) Scaling(ctx context.Context, r Request) error {
	workflow, err := s.Workflows.Workflow(ctx, r.Workflow)
	if err != nil {
		return err
	}
	sizes, err := params.ParseSizes(workflow.Parameters["nodes"])
	if err != nil {
		return err
	}
	saved, _, err := s.Runs.List(ctx, workflow.UID)
	if err != nil {
		return err
	}
	if apps := lo.UniqMap(saved, func(run record.Saved, _ int) string { return run.Common().Plan.Deployment.AppName() }); len(apps) > 1 {
		return fmt.Errorf("the application changed between the sizes, which measured %s: each is saved, but they can't be compared", strings.Join(apps, " and "))
	}
	report := knee.CompareSizes(sizes, lo.Map(saved, func(run record.Saved, _ int) record.Result { return run.Common() }))
	s.say("%s", report.Table())
	if err := s.output(map[string]any{"scaling": report, "summary": report.Summary()}); err != nil {
		return err
	}
	if missing := report.Missing(); len(missing) > 0 {
		return fmt.Errorf("no knee on %v nodes: see that size's failed step. The other sizes are saved", missing)
	}
	return nil
}
