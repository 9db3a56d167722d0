package params

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

// The templates that find knees.
const (
	Benchmark = "benchmark"
	Study     = "study"
	ScaleOut  = "scale-out"
)

// VariantsOf returns the variants that a study's or a scale-out's parameters ask for.
// Each of a study's is its system's name too, after any that the whole study has.
func VariantsOf(template string, values map[string]string) ([]Variant, error) {
	if template == ScaleOut {
		nodes, given := values["nodes"]
		if !given {
			nodes = DefaultSizes
		}
		return SizeVariants(nodes)
	}
	variants, err := ParseVariants(values[variantsParameter])
	if err != nil {
		return nil, errors.New(variantsParameter + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+variantsParameter+": "))
	}
	for i, variant := range variants {
		if _, named := variant.Overrides.Values()["system-name"]; !named {
			variants[i].Overrides = append(variants[i].Overrides, Argument{"system-name", strings.TrimSpace(values["system-name"] + " " + variant.Name)})
		}
	}
	return variants, nil
}

// Over returns the arguments with which the variant would be submitted as a benchmark.
func (v Variant) Over(common Arguments) Arguments {
	own := v.Overrides.Values()
	return slices.Concat(v.Overrides, slices.DeleteFunc(slices.Clone(common), func(argument Argument) bool {
		_, overridden := own[argument.Name]
		return overridden || argument.Name == variantsParameter
	}))
}

// OverValues is Over for all of a workflow's parameters.
func (v Variant) OverValues(common map[string]string) map[string]string {
	values := maps.Clone(common)
	maps.Copy(values, v.Overrides.Values())
	delete(values, variantsParameter)
	return values
}

// OfVariants names the variant that each problem is of. One that they all have is given once, with no name.
func OfVariants(variants []Variant, each []Problems) (problems Problems) {
	for i, found := range each {
		for _, problem := range found {
			lacksIt := func(others Problems) bool {
				return !slices.ContainsFunc(others, func(other error) bool { return other.Error() == problem.Error() })
			}
			if slices.ContainsFunc(each, lacksIt) {
				problems = append(problems, fmt.Errorf("variant %s: %w", shortName(variants[i].Name), problem))
			} else if i == 0 {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

// CheckStudy refuses variants that are each sound, and together can't be run.
func CheckStudy(template string, study spec.Study) Problems {
	var problems spec.Checks
	deployments := 0
	for _, variant := range study {
		deployments += cmp.Or(variant.Plan.Search.Lanes, 1)
	}
	problems.Require(deployments <= spec.MaxDeployments, "lanes", "the variants have %d in all, and the limit is %d", deployments, spec.MaxDeployments)
	trials := study.Forecast().Trials
	problems.Require(trials <= spec.MaxTrials, "search", "%d trials are planned in all, and the limit is %d", trials, spec.MaxTrials)
	problems.Require(template != ScaleOut || !study[0].Plan.Deployment.AlreadyRuns(), "app", "a Service that already runs has one size: use the benchmark template")
	problems.Blame("time-limit", study.CheckTimeLimit())
	return Problems(problems)
}
