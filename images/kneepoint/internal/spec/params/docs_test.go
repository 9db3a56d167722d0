package params_test

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"kneepoint/images/kneepoint/internal/intake"
	"kneepoint/images/kneepoint/internal/intake/sheet"
	"kneepoint/images/kneepoint/internal/intake/summary"
	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/workflows"
)

var update = flag.Bool("update", false, "rewrite docs/reference/parameters.md")

func TestTheManualListsEveryParameter(t *testing.T) {
	const path = "../../../../../docs/reference/parameters.md"
	page := parametersPage(t)
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, err := os.ReadFile(path); err != nil || string(saved) != page {
		t.Errorf("docs/reference/parameters.md is out of date: run `make docs` (%v)", err)
	}
}

func parametersPage(t *testing.T) string {
	for _, parameter := range slices.Concat(params.Parameters(), params.NodeParameters()) {
		if parameter.Description == "" {
			t.Errorf("%s has no description", parameter.Name)
		}
	}
	var images []string
	for _, application := range spec.Applications() {
		images = append(images, application.Deploy.Images...)
	}
	slices.Sort(images)
	steps, scaleOut := readWorkflow(t, "benchmark-steps.yaml"), readWorkflow(t, "scale-out.yaml").Metadata.Annotations

	const name = "parameters.md.tmpl"
	layout := template.Must(template.New(name).Option("missingkey=error").Funcs(template.FuncMap{"code": code, "takenBy": takenBy}).ParseFiles("testdata/" + name))
	var page strings.Builder
	if err := layout.Execute(&page, map[string]any{
		"Benchmark":  params.Form(),
		"ScaleOut":   []params.Parameter{{Name: "nodes", Default: scaleOut["kneepoint.io/nodes-value"], Description: scaleOut["kneepoint.io/nodes-description"]}},
		"Study":      studyParameters(t),
		"Nodes":      slices.DeleteFunc(slices.Clone(params.NodeParameters()), func(p params.Parameter) bool { return params.IsSetting(p.Name) }),
		"Settings":   params.Settings(),
		"Images":     slices.Compact(images),
		"Steps":      steps.byName(),
		"NodeSteps":  readWorkflow(t, "node-benchmarks.yaml").byName(),
		"RunLimits":  runLimits(steps.byName()["prepare"].Timeout),
		"FileLimits": fileLimits(),
	}); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(page.String(), undescribed) {
		t.Error("an output has no comment above it to describe it")
	}
	return page.String()
}

func studyParameters(t *testing.T) []params.Parameter {
	var patch []struct{ Value params.Parameter }
	text, err := workflows.Files.ReadFile("study-variants.yaml")
	if err = errors.Join(err, yaml.Unmarshal(text, &patch)); err != nil {
		t.Fatal(err)
	}
	return []params.Parameter{patch[0].Value}
}

// code marks a value, or each of a list, as code in Markdown.
func code(value any) string {
	if list, ok := value.([]string); ok {
		return "`" + strings.Join(list, "`, `") + "`"
	}
	if value == "" {
		return ""
	}
	return "`" + value.(string) + "`"
}

func takenBy(setting string) string {
	named := func(p params.Parameter) bool { return p.Name == setting }
	switch {
	case !slices.ContainsFunc(params.Parameters(), named):
		return "node-benchmarks"
	case !slices.ContainsFunc(params.NodeParameters(), named):
		return "all but node-benchmarks"
	}
	return "all"
}

type workflowTemplate struct {
	Metadata struct{ Annotations map[string]string }
	Spec     struct {
		Templates []struct {
			Name, Timeout string
			Outputs       struct{ Parameters, Artifacts []output }
		}
	}
}

type step struct {
	Timeout               string
	Parameters, Artifacts []output
}

// output is described by the comment above it, as Argo has no field that describes an artifact.
type output struct{ Name, Description string }

const undescribed = "(no description)"

func (o *output) UnmarshalYAML(node *yaml.Node) error {
	var fields struct{ Name string }
	err := node.Decode(&fields)
	*o = output{fields.Name, undescribed}
	if comment, found := strings.CutPrefix(node.HeadComment, "# "); found {
		o.Description = comment
	}
	return err
}

func readWorkflow(t *testing.T, file string) (workflow workflowTemplate) {
	text, err := workflows.Files.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(text, &workflow)
	}
	if err != nil {
		t.Fatal(err)
	}
	return workflow
}

func (w workflowTemplate) byName() map[string]step {
	steps := map[string]step{}
	for _, s := range w.Spec.Templates {
		steps[s.Name] = step{s.Timeout, s.Outputs.Parameters, s.Outputs.Artifacts}
	}
	return steps
}

// grouped is Sprintf with commas between thousands.
var grouped = message.NewPrinter(language.English).Sprintf

func runLimits(prepareTimeout string) [][2]string {
	// graph.MaxEdgeLines is internal to images/socialnetwork, and can't be imported.
	const maxEdgeLines = 20_000_000
	return [][2]string{
		{"A rate", grouped("%d requests/s, and %d for `calibration-capacity`", spec.MaxRate, spec.MaxCalibrationCapacity)},
		{"A run", grouped("%d trials, %d lanes and %d load pods", spec.MaxTrials, spec.MaxDeployments, spec.MaxLoadPods)},
		{"A trial", grouped("From twice the SLA's limit to %v hours", spec.MaxTime.Hours())},
		{"Nodes, replicas or nginx workers", grouped("%d", spec.MaxReplicas)},
		{"A study or a scale-out", grouped("%d variants, with %d lanes and %d trials in all", spec.MaxVariants, spec.MaxDeployments, spec.MaxTrials)},
		{"A precision", grouped("From %v%% to %v%%, and %d deciding trials", 100*spec.FinestPrecision, 100*spec.CoarsestPrecision, spec.MostDecidingTrials)},
		{"Node benchmarks", grouped("%d tests over all nodes, and %d iterations", params.MaxNodeTests, params.MaxIterations)},
		{"A submission", grouped("%d parameters of %d KiB each", params.MaxArguments, params.MaxValueBytes>>10)},
		{"The data", grouped("%d users, %d lines of edges and %d posts a user", spec.MaxUsers, maxEdgeLines, spec.MaxPostsPerUser)},
		{"Writing the data", grouped("%s, with %d requests in flight", prepareTimeout, spec.MaxConcurrency)},
		{"Traces", grouped("%d for each trial, and %d MiB in a reply from Jaeger. A larger reply costs its traces, not the trial",
			params.MaxTracesPerTrial, traces.MaxReplyBytes>>20)},
	}
}

func fileLimits() [][2]string {
	return [][2]string{
		{"Any file", grouped("%d MiB, before and after gunzip, and %d trials", textfile.MaxBytes>>20, spec.HistoryLimit)},
		{"An edge list", grouped("%d MiB instead", textfile.MaxEdgeListBytes>>20)},
		{"A parameter file", grouped("%d KiB for `plan`, also with its YAML aliases expanded", params.MaxFileBytes>>10)},
		{"A result", grouped("%d values, of which %d may be objects or lists, in %d levels; %d entries in a list; %d MiB in a string",
			record.MaxValues, record.MaxObjects, record.MaxDepth, record.MaxEntries, record.MaxTextBytes>>20)},
		{"A table", grouped("%d MiB, lines of %d KiB, %d columns and %d groups, with the header in the first %d rows",
			sheet.MaxBytes>>20, sheet.MaxLineBytes>>10, sheet.MaxColumns, intake.MaxGroups, sheet.MaxHeaderRow)},
		{"A search's history", grouped("%d MiB", intake.MaxHistoryBytes>>20)},
		{"A generator's report", grouped("%d MiB and %d lines, or %d MiB as JSON", summary.MaxBytes>>20, summary.MaxLines, summary.MaxJSONBytes>>20)},
		{"A folder of load pods' parts", grouped("%d parts", summary.MaxParts)},
		{"A comparison", grouped("%d systems", compare.MaxSystems)},
	}
}
