package params

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"kneepoint/workflows"
)

// Parameter is a parameter of a WorkflowTemplate.
type Parameter struct {
	Name        string   `json:"name"`
	Default     string   `json:"value"`
	Enum        []string `json:"enum"`
	Description string   `json:"description"`
}

// Form lists the parameters that the benchmark template declares, in its order. Argo's submit form shows them.
var Form = sync.OnceValue(func() []Parameter { return formOf("benchmark.yaml") })

// Parameters lists all that the benchmark template takes: its form, and then its settings.
var Parameters = sync.OnceValue(func() []Parameter {
	return slices.Concat(Form(), settingsWhere(func(name string) bool { return !slices.Contains(nodeOnlySettings, name) }))
})

func formOf(file string) []Parameter {
	var template struct {
		Spec struct {
			Arguments struct{ Parameters []Parameter }
		}
	}
	lo.Must0(yaml.Unmarshal(lo.Must(workflows.Files.ReadFile(file)), &template))
	return template.Spec.Arguments.Parameters
}

// fillsIn tells whether every field of a form has a value.
func fillsIn(form []Parameter, values map[string]string) bool {
	return lo.EveryBy(form, func(field Parameter) bool { return lo.HasKey(values, field.Name) })
}

// Defaults returns each parameter's default.
func Defaults() map[string]string { return defaultsOf(Parameters()) }

func defaultsOf(parameters []Parameter) map[string]string {
	return lo.Associate(parameters, func(parameter Parameter) (string, string) { return parameter.Name, parameter.Default })
}

// complete lays the given values over the defaults. A value outside its enum is reported and left at the default,
// so that it is the cause of no further problems. Argo itself accepts any name and value in a submission.
func complete(parameters []Parameter, given map[string]string) (map[string]string, []error) {
	values := defaultsOf(parameters)
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := values[name]; !known {
			problems = append(problems, fmt.Errorf("%s: there is no such parameter%s", shortName(name), suggestion(parameters, shortName(name))))
		}
	}
	for _, parameter := range parameters {
		text, isGiven := given[parameter.Name]
		if !isGiven {
			continue
		}
		text, err := flatten(parameter.Name, strings.TrimSpace(text))
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", parameter.Name, err))
			continue
		}
		if parameter.Enum != nil {
			text = strings.ToLower(text)
			if err := checkChoice(text, parameter.Enum...); err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", parameter.Name, err))
				continue
			}
		}
		if text == "" && parameter.Default != "" {
			problems = append(problems, fmt.Errorf("%s: is empty; leave it out to get %s", parameter.Name, parameter.Default))
			continue
		}
		values[parameter.Name] = text
	}
	return values, problems
}

// shortName is for a name that may be any text. Unless it is short and plain, it is cut and quoted.
func shortName(name string) string {
	if quoted := fmt.Sprintf("%.40q", name); quoted != `"`+name+`"` || name == "" || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

func suggestion(parameters []Parameter, name string) string {
	const mostEdits = 2
	if name == variantsParameter {
		return "; the study template takes it"
	}
	spelt := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	nearest := slices.MinFunc(parameters, func(a, b Parameter) int {
		return levenshtein.ComputeDistance(spelt, a.Name) - levenshtein.ComputeDistance(spelt, b.Name)
	})
	if levenshtein.ComputeDistance(spelt, nearest.Name) > mostEdits {
		return ""
	}
	return "; did you mean " + nearest.Name + "?"
}
