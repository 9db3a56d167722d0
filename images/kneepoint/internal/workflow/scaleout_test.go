package workflow

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/record"
)

// submitted creates a workflow with arguments as argo submit lists them.
func submitted(t *testing.T, s Steps, name string, assignments ...string) string {
	var parameters []any
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		parameters = append(parameters, map[string]any{"name": name, "value": value})
	}
	_, err := clusterOf(s).Dynamic.Resource(workflows).Namespace("home").Create(t.Context(), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": map[string]any{"name": name, "uid": name + "-uid-1"},
		"spec": map[string]any{"arguments": map[string]any{"parameters": parameters}},
	}}, metav1.CreateOptions{})
	must(t, err)
	return name
}

func TestAWorkflowTakesBlanksListsAndRepeatsAsArgoSendsThem(t *testing.T) {
	s := newSteps(t)
	must(t, do(t, s, "sizes", Request{Workflow: submitted(t, s, "a", `nodes=[4,"2"]`, "nodes=1", "max-rate=null", "resume=null", "search=sweep", "rates=[1000,2000]")}))
	if sizes, err := os.ReadFile(filepath.Join(s.OutputFolder, "sizes")); err != nil || string(sizes) != "[2,4]" {
		t.Errorf("the sizes are %s: %v", sizes, err)
	}
	requireError(t, do(t, s, "sizes", Request{Workflow: submitted(t, s, "b", "sla=null")}), "sla: is empty")
	requireError(t, do(t, s, "check", Request{Workflow: submitted(t, s, "c", "rates="+strings.Repeat("1", 20_000))}), "rates: is longer than 16 KiB")
}

func TestScalingReportsTheSizesThatHaveAKneeAndFailsForTheOthers(t *testing.T) {
	s := newSteps(t)
	request := Request{Workflow: submitted(t, s, "w", "nodes=1,2")}
	finish := func(nodes int, rps float64) {
		must(t, s.Runs.Create(t.Context(), record.Result{
			SchemaVersion: record.SchemaVersion, Run: fmt.Sprint("w-n", nodes), WorkflowUID: "w-uid-1", Status: record.Complete,
			Plan: planOf(t, fmt.Sprint("nodes=", nodes)), Knee: &record.Knee{RPS: rps, Bound: record.Exact},
		}))
	}
	finish(1, 1000)
	requireError(t, do(t, s, "scaling", request), "no knee on [2] nodes")
	requireOutputs(t, s, map[string]string{"scaling": `"w-n1"`})
	finish(2, 1500)
	must(t, do(t, s, "scaling", request))
	requireOutputs(t, s, map[string]string{"scaling": "0.75", "summary": "1500"})
}
