package workflow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// submitted creates a workflow with arguments as argo submit lists them.
func submitted(t *testing.T, s Steps, name string, assignments ...string) string {
	var parameters []any
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		parameters = append(parameters, map[string]any{"name": name, "value": value})
	}
	_, err := s.Cluster.Dynamic.Resource(workflows).Namespace("home").Create(t.Context(), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": map[string]any{"name": name},
		"spec": map[string]any{"arguments": map[string]any{"parameters": parameters}},
	}}, metav1.CreateOptions{})
	must(t, err)
	return name
}

func TestAWorkflowTakesBlanksListsAndRepeatsAsArgoSendsThem(t *testing.T) {
	s := newSteps(t)
	must(t, s.Sizes(t.Context(), submitted(t, s, "a", `nodes=[4,"2"]`, "nodes=1", "max-rate=null", "resume=null", "search=sweep", "rates=[1000,2000]")))
	if sizes, err := os.ReadFile(filepath.Join(s.OutputFolder, "sizes")); err != nil || string(sizes) != "[2,4]" {
		t.Errorf("the sizes are %s: %v", sizes, err)
	}
	requireError(t, s.Sizes(t.Context(), submitted(t, s, "b", "sla=null")), "sla: is empty")
	requireError(t, s.Check(t.Context(), submitted(t, s, "c", "rates="+strings.Repeat("1", 20_000)), ""), "rates: is longer than 16 KiB")
}
