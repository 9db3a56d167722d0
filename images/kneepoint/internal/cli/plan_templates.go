package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const nodeBenchmarks = params.NodeBenchmarks

// templateFor returns the template that knows more of the names, study for variants, and scale-out for a list of nodes.
func templateFor(values map[string]string) string {
	known := func(parameters []params.Parameter) int {
		return lo.CountBy(parameters, func(parameter params.Parameter) bool { return lo.HasKey(values, parameter.Name) })
	}
	switch {
	case known(params.NodeParameters()) > known(params.Parameters()):
		return nodeBenchmarks
	case lo.HasKey(values, "variants"):
		return params.Study
	case strings.ContainsAny(strings.TrimSpace(values["nodes"]), ",; ["):
		return params.ScaleOut
	}
	return params.Benchmark
}

// checkPlan does as much of a template's first step as needs no cluster.
func checkPlan(ctx context.Context, template string, arguments params.Arguments) (description string, notes []string, problems params.Problems) {
	values := arguments.Values()
	switch id := strings.TrimSpace(values["resume"]); {
	case template == nodeBenchmarks && id == "":
		p, benchmarks, problems := suite.ParsePlan(values, nil)
		if len(problems) > 0 {
			return "", nil, problems
		}
		return benchmarks.Describe(), arguments.Notes(p), nil
	case id != "":
		return fmt.Sprintf("Resumes      %s, with its saved parameters, which only the cluster has", id), nil, params.CheckResume(template, values)
	case template == params.Benchmark:
		p, notes, problems := checkRun(ctx, arguments)
		if len(problems) > 0 {
			return "", nil, problems
		}
		return p.Describe(), notes, nil
	}
	return checkStudy(ctx, template, arguments)
}

func checkStudy(ctx context.Context, template string, arguments params.Arguments) (description string, notes []string, problems params.Problems) {
	variants, err := params.VariantsOf(template, arguments.Values())
	if err != nil {
		return "", nil, params.Problems{err}
	}
	study, runs, each := make(spec.Study, len(variants)), make([]record.Result, len(variants)), make([]params.Problems, len(variants))
	for i, variant := range variants {
		var own []string
		runs[i].Plan, own, each[i] = checkRun(ctx, variant.Over(arguments))
		study[i], notes = spec.Variant{Name: variant.Name, Plan: runs[i].Plan}, record.AppendNew(notes, own...)
	}
	if problems = params.OfVariants(variants, each); len(problems) == 0 {
		problems = params.CheckStudy(template, study)
	}
	if len(problems) > 0 {
		return "", nil, problems
	}
	return study.Describe(), append(notes, compare.WarnOfUnlike(runs)...), nil
}

func checkRun(ctx context.Context, arguments params.Arguments) (p spec.Plan, notes []string, problems params.Problems) {
	own, err := readOwn(ctx, arguments.Values()["app"])
	if err != nil {
		return p, nil, params.Problems{err}
	}
	p, problems = params.ParseFor(summaryOf(own), arguments.Values())
	if problems = append(problems, arguments.CheckOwn(summaryOf(own))...); len(problems) == 0 {
		problems = deploy.CheckWorkloads(p.Deployment)
	}
	if len(problems) > 0 {
		return p, nil, problems
	}
	notes = slices.Concat(arguments.Notes(p), localPaths(p))
	if own != nil {
		rendered, err := renderForPlan(ctx, p.Deployment, own)
		if err != nil {
			return p, nil, params.Problems{err}
		}
		notes = append(notes, rendered.Notes...)
	}
	for _, caveat := range knee.Caveats(p) {
		notes = append(notes, caveat.Text)
	}
	return p, notes, nil
}

// localPaths names the paths that were found on this computer, which the run is not on.
func localPaths(p spec.Plan) (notes []string) {
	if d := p.Deployment; d.Own != nil && d.Own.Digest != "" && !spec.IsURL(d.App) {
		notes = append(notes, fmt.Sprintf("To run this, first `kneepoint app push %s`, and then give app=%s%s.", d.App, spec.ConfigMapPrefix, spec.ObjectName(d.Own.Name)))
	}
	for _, name := range []string{"overlay", "upstream-source", "charts"} {
		if value := p.Parameters[name]; value != "" && !strings.Contains(value, "://") {
			notes = append(notes, name+" is a local path, which the run will refuse unless the steps' image has it too: give a URL.")
		}
	}
	return notes
}
