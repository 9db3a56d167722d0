package params

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"kneepoint/workflows"

	yamltree "go.yaml.in/yaml/v3"
)

// SettingsName is the ConfigMap that holds a cluster's settings.
const SettingsName = "kneepoint.settings"

// Of the settings, node-benchmarks takes these two lists, and benchmark takes all but the first.
var (
	nodeOnlySettings = []string{"toolbox-image", "memtier-image", "fortio-image", "cassandra-image"}
	sharedSettings   = []string{"prometheus-url", "prometheus-secret", "pushgateway-url", "grafana-link", "cluster-domain", "wrk2-image", "registry"}
)

// Settings lists the parameters that are on no template's form, as a cluster's install gives their values.
var Settings = sync.OnceValue(func() (settings []Parameter) {
	var configMap struct{ Data yamltree.Node }
	lo.Must0(yamltree.Unmarshal(lo.Must(workflows.Files.ReadFile("settings.yaml")), &configMap))
	for pair := range slices.Chunk(configMap.Data.Content, 2) {
		settings = append(settings, Parameter{Name: pair[0].Value, Default: pair[1].Value, Description: strings.TrimPrefix(pair[0].HeadComment, "# ")})
	}
	return settings
})

// IsSetting tells a setting from a parameter of a form.
func IsSetting(name string) bool {
	return slices.ContainsFunc(Settings(), func(setting Parameter) bool { return setting.Name == name })
}

func settingsWhere(keep func(name string) bool) []Parameter {
	return slices.DeleteFunc(slices.Clone(Settings()), func(setting Parameter) bool { return !keep(setting.Name) })
}

// WithSettings lays a workflow's parameters over those of the cluster's settings that its template takes.
// A bad value that the workflow overrides, or doesn't take, is no problem.
func WithSettings(parameters, settings map[string]string) (map[string]string, Problems) {
	taken := Defaults()
	if fillsIn(nodeForm(), parameters) {
		taken = defaultsOf(NodeParameters())
	}
	var problems Problems
	values := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		_, isTaken := taken[name]
		_, overridden := parameters[name]
		if !IsSetting(name) {
			problems = append(problems, fmt.Errorf("%s: there is no such setting%s", shortName(name), suggestion(Settings(), name)))
		} else if isTaken && !overridden {
			values[name] = settings[name]
		}
	}
	shared, nodesOnly := SplitDefaults(values)
	_, sharedProblems := Parse(shared)
	_, _, nodeProblems := ParseNodes(nodesOnly)
	problems = slices.Concat(problems, sharedProblems, nodeProblems)
	for i, problem := range problems {
		problems[i] = fmt.Errorf("the cluster's settings (ConfigMap %s): %w", SettingsName, problem)
	}
	maps.Copy(values, parameters)
	return values, problems
}
