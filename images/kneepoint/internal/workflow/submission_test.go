package workflow

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// useExecutor puts a script in the place of Argo's executor.
func useExecutor(t *testing.T, script string) {
	usual := executor
	t.Cleanup(func() { executor = usual })
	executor = filepath.Join(t.TempDir(), "argoexec")
	must(t, os.WriteFile(executor, []byte("#!/bin/sh\n[ \"$*\" = 'version --short' ] && "+script), 0o755))
}

func TestOnlyAnArgoThatIsKnownToBeOlderIsRefused(t *testing.T) {
	for script, want := range map[string]string{
		"echo argoexec: v4.0.4":           "refused",
		"echo argoexec: v3.7.10+1a2b3c4":  "refused",
		"echo argoexec: v4.0.5":           "",
		"echo argoexec: v4.0.5+unknown":   "",
		"echo argoexec: v4.0.10":          "",
		"echo argoexec: v4.1.0-rc1":       "",
		"echo argoexec: v0.0.0+unknown":   "",
		"echo argoexec: untagged+1a2b3c4": "warned",
		"exit 1":                          "warned",
	} {
		useExecutor(t, script)
		var log strings.Builder
		err := Steps{Log: &log}.checkArgo(t.Context())
		if (err != nil) != (want == "refused") || (log.Len() > 0) != (want == "warned") {
			t.Errorf("%s gives %v, and logs %q", script, err, &log)
		}
	}
}

func TestEveryFirstStepRefusesAnOlderArgo(t *testing.T) {
	useExecutor(t, "echo argoexec: v3.7.2")
	s := newSteps(t)
	name := submitted(t, s, "w")
	for _, step := range []string{"check", "check-nodes"} {
		requireError(t, do(t, s, step, Request{Workflow: name}), "has Argo Workflows v3.7.2, and the templates need v4.0.5 or later: upgrade")
	}
}

func TestTheLowestArgoIsTheOneThatIsTestedAndDocumented(t *testing.T) {
	for path, want := range map[string]string{
		"scripts/versions.env": "ARGO_VERSION=" + lowestArgo + "\n", "docs/install.md": "Argo Workflows " + lowestArgo + " or later",
	} {
		if text, err := os.ReadFile("../../../../" + path); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (%v)", path, want, err)
		}
	}
}

func TestAWorkflowGetsTheClustersSettings(t *testing.T) {
	s := newSteps(t)
	configMaps := clusterOf(s).Client.CoreV1().ConfigMaps("home")
	_, err := configMaps.Update(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: params.SettingsName},
		Data:       map[string]string{"argo-link": "https://argo.example.com", "registry": "two words"},
	}, metav1.UpdateOptions{})
	must(t, err)
	workflow, err := s.submission(t.Context(), submitted(t, s, "a", "registry=example.com"))
	if want := map[string]string{"argo-link": "https://argo.example.com", "registry": "example.com"}; err != nil ||
		!maps.Equal(workflow.Parameters, want) || len(workflow.Arguments) != 1 {
		t.Error(workflow, err)
	}
	requireError(t, do(t, s, "check", Request{Workflow: submitted(t, s, "b")}), "(ConfigMap kneepoint.settings): registry: ")
	must(t, configMaps.Delete(t.Context(), params.SettingsName, metav1.DeleteOptions{}))
	requireError(t, do(t, s, "check", Request{Workflow: "b"}), "install Kneepoint again")
}

// formWith lists the fields of benchmark's form.
func formWith(changes ...map[string]string) map[string]any {
	values := params.Defaults()
	for _, change := range changes {
		maps.Copy(values, change)
	}
	var parameters []any
	for _, field := range params.Form() {
		parameters = append(parameters, map[string]any{"name": field.Name, "value": values[field.Name]})
	}
	return map[string]any{"parameters": parameters}
}

// fromForm submits the form of a template that has the cluster's own defaults, with some fields changed.
func fromForm(t *testing.T, template string, defaults, changes map[string]string) (cluster.Workflow, string) {
	s, log := newSteps(t), &strings.Builder{}
	s.Log = log
	for resource, object := range map[string]map[string]any{
		"workflowtemplates": {"metadata": map[string]any{"name": "benchmark"}, "spec": map[string]any{"arguments": formWith(defaults)}},
		"workflows": {
			"metadata": map[string]any{"name": "w"},
			"spec":     map[string]any{"workflowTemplateRef": map[string]any{"name": template}, "arguments": formWith(defaults, changes)},
			"status":   map[string]any{"storedWorkflowTemplateSpec": map[string]any{"arguments": formWith(defaults, changes)}},
		},
	} {
		_, err := clusterOf(s).Dynamic.Resource(workflows.GroupVersion().WithResource(resource)).Namespace("home").
			Create(t.Context(), &unstructured.Unstructured{Object: object}, metav1.CreateOptions{})
		must(t, err)
	}
	workflow, err := s.submission(t.Context(), "w")
	must(t, err)
	return workflow, log.String()
}

func TestTheFormsUntouchedFieldsCountAsNotGiven(t *testing.T) {
	defaults := map[string]string{"generator": "k6", "deciding-trials": "8"}
	saved := planOf(t, "generator=wrk2", "sla=500ms")
	resume := func(workflow cluster.Workflow) params.Problems {
		_, problems := params.Resume(saved, workflow.Arguments.Values(), workflow.Parameters)
		return problems
	}

	workflow, _ := fromForm(t, "benchmark", defaults, map[string]string{"search": "bracket", "repeats": "3"})
	p, problems := params.Parse(workflow.Parameters)
	if notes := workflow.Arguments.Notes(p); len(problems) > 0 || p.Load.Generator != "k6" || len(notes) != 1 || !strings.Contains(notes[0], "ignores repeats,") {
		t.Error(p.Load.Generator, notes, problems)
	}
	workflow, _ = fromForm(t, "benchmark", defaults, map[string]string{"resume": "earlier"})
	if problems := resume(workflow); len(problems) > 0 {
		t.Error(problems)
	}
	workflow, _ = fromForm(t, "benchmark", defaults, map[string]string{"resume": "earlier", "sla": "1s"})
	requireError(t, resume(workflow), `sla: the run has "500ms"`)

	workflow, log := fromForm(t, "since-deleted", defaults, map[string]string{"resume": "earlier"})
	if problems := resume(workflow); len(problems) != 2 || !strings.Contains(problems.Error(), "or give that value") || !strings.Contains(log, "can't be told") {
		t.Error(problems, log)
	}
}
