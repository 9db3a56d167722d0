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
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	benchmark      = "benchmark"
	scaleOut       = "scale-out"
	nodeBenchmarks = "node-benchmarks"
)

// templateFor returns the template that knows more of the names, and scale-out for a list of nodes.
func templateFor(values map[string]string) string {
	known := func(parameters []params.Parameter) int {
		return lo.CountBy(parameters, func(parameter params.Parameter) bool { return lo.HasKey(values, parameter.Name) })
	}
	switch {
	case known(params.NodeParameters()) > known(params.Parameters()):
		return nodeBenchmarks
	case strings.ContainsAny(strings.TrimSpace(values["nodes"]), ",; ["):
		return scaleOut
	}
	return benchmark
}

// checkPlan does as much of a template's first step as needs no cluster.
func checkPlan(ctx context.Context, template string, arguments params.Arguments) (description string, notes []string, problems params.Problems) {
	values := arguments.Values()
	own, err := readOwn(ctx, values["app"])
	if err != nil {
		return "", nil, params.Problems{err}
	}
	var p spec.Plan
	switch id := strings.TrimSpace(values["resume"]); {
	case template == nodeBenchmarks:
		p, benchmarks, problems := suite.ParsePlan(values, nil)
		if len(problems) > 0 {
			return "", nil, problems
		}
		return benchmarks.Describe(), arguments.Notes(p), nil
	case template == scaleOut:
		var plans spec.ScaleOut
		if plans, problems = params.ParseScaleOut(summaryOf(own), values); len(problems) > 0 {
			return "", nil, problems
		}
		p, description = plans[0], plans.Describe()
	case id != "":
		return fmt.Sprintf("Resumes      %s, with its saved parameters, which only the cluster has", id), nil, params.CheckResume(values)
	default:
		p, problems = params.ParseFor(summaryOf(own), values)
		if problems = append(problems, arguments.CheckOwn(summaryOf(own))...); len(problems) > 0 {
			return "", nil, problems
		}
		description = p.Describe()
	}
	if problems = deploy.CheckWorkloads(p.Deployment); len(problems) > 0 {
		return "", nil, problems
	}
	notes = slices.Concat(arguments.Notes(p), localPaths(p))
	if own != nil {
		rendered, err := renderForPlan(ctx, p.Deployment, own)
		if err != nil {
			return "", nil, params.Problems{err}
		}
		notes = append(notes, rendered.Notes...)
	}
	for _, caveat := range knee.Caveats(p) {
		notes = append(notes, caveat.Text)
	}
	return description, notes, nil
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
