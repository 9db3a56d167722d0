package params

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/spec"
)

// mayChangeOnResume lists the parameters that don't bear on what a trial measures.
var mayChangeOnResume = []string{
	"keep", "rollout-timeout", "invalid-repeats", "load-node-selector", "min-knee", "system-name", "price-per-hour", "units-per-server",
	"precision", "time-limit", "flame-graph", "client-timeout",
	"prometheus-url", "prometheus-secret", "pushgateway-url", "grafana-url", "grafana-secret", "grafana-link", "jaeger-url", "jaeger-link",
	"argo-link", "kneepoint-image", "pull-secret",
}

// CheckRunID refuses what can't be the id of a run.
func CheckRunID(id string) error {
	if len(validation.IsDNS1123Label(id)) > 0 {
		return fmt.Errorf("%q is not the id of a run; `kneepoint runs list` shows them", id)
	}
	return nil
}

// CheckResume is the part of Resume's checks that needs no saved run.
func CheckResume(template string, submitted map[string]string) Problems {
	if template != Benchmark {
		submitted = lo.OmitByKeys(submitted, []string{variantsParameter, "nodes"})
	}
	parameters := Parameters()
	if template == NodeBenchmarks {
		parameters = NodeParameters()
	}
	given, problems := complete(parameters, submitted)
	if err := CheckRunID(given["resume"]); err != nil {
		problems = append(problems, fmt.Errorf("resume: %w", err))
	}
	return problems
}

// Resume returns the plan with which a saved run goes on. Of a workflow's parameters, submitted are those that its
// user gave, and all has the template's defaults too.
func Resume(saved spec.Plan, submitted, all map[string]string) (spec.Plan, Problems) {
	if saved.Parameters["pages"] == "" {
		return saved, Problems{errors.New("resume: the run was begun by a release that neither checked replies nor raised the limit " +
			"on open files, so its trials and new ones would measure different things: start a new run")}
	}
	values, problems := resumedValues(Parameters(), mayChangeOnResume, saved, submitted, all)
	p, found := ParseFor(saved.Deployment.Own, values)
	// The saved trials count too, so less time will do than for a new run.
	found = slices.DeleteFunc(found, func(problem error) bool { return errors.Is(problem, spec.ErrTooLittleTime) })
	return p, append(problems, found...)
}

// ResumeNodes is Resume for the node-benchmarks template.
func ResumeNodes(saved spec.Plan, submitted, all map[string]string) (spec.Plan, NodeOptions, Problems) {
	// A saved score was measured from the client node, and has been divided by the price.
	mayChange := append(lo.Without(mayChangeOnResume, "load-node-selector", "price-per-hour"), "hang-timeout")
	values, problems := resumedValues(NodeParameters(), mayChange, saved, submitted, all)
	// The saved values have an app too, which this template doesn't take.
	p, options, found := ParseNodes(lo.OmitByKeys(values, []string{"app"}))
	return p, options, append(problems, found...)
}

// resumedValues lays over a saved run's parameters those that were submitted and may change, and refuses other changes.
func resumedValues(parameters []Parameter, mayChange []string, saved spec.Plan, submitted, all map[string]string) (map[string]string, Problems) {
	given, problems := complete(parameters, submitted)
	values, defaults := lo.Assign(saved.Parameters), defaultsOf(parameters)
	// Argo's UI submits every parameter, so there a default is no wish for a change.
	wholeForm := fillsIn(lo.Reject(parameters, func(p Parameter, _ int) bool { return IsSetting(p.Name) }), submitted)
	for _, name := range slices.Sorted(maps.Keys(submitted)) {
		value, known := given[name]
		was, wasSaved := values[name]
		if !wasSaved {
			was = defaults[name]
		}
		switch {
		case !known || name == "resume" || value == was || (wholeForm && !IsSetting(name) && value == defaults[name]):
		case slices.Contains(mayChange, name):
			values[name] = value
		default:
			problems = append(problems, fmt.Errorf("%s: the run has %q, and a resumed run can't change it: leave it out, or give that value", name, was))
		}
	}
	// Argo takes the steps' pull secret from the workflow, and not from the plan.
	if secret := values["pull-secret"]; secret != "" && all["pull-secret"] == "" {
		problems = append(problems, fmt.Errorf("pull-secret: the run has %q, which a resumed run must be given again", secret))
	}
	// The steps run in the workflow's image, whatever the plan says.
	values["kneepoint-image"] = all["kneepoint-image"]
	return values, problems
}
