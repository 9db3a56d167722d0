package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kneepoint/images/kneepoint/internal/plan"
)

var workflowResource = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "workflows"}

// Workflow is what the steps need to know of the Argo Workflow that runs them.
type Workflow struct {
	Name, UID string
	// Parameters holds the submitted values over the template's defaults.
	Parameters map[string]string
	// Arguments holds only the submitted ones.
	Arguments plan.Arguments
	Artifacts ArtifactRepository
}

type workflowSpec struct {
	WorkflowTemplateRef *struct{} `json:"workflowTemplateRef"`
	Arguments           struct {
		Parameters []parameter `json:"parameters"`
	} `json:"arguments"`
}

type parameter struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

type workflowObject struct {
	Spec   workflowSpec `json:"spec"`
	Status struct {
		StoredSpec *workflowSpec `json:"storedWorkflowTemplateSpec"`
		Artifacts  struct {
			Repository map[string]any `json:"artifactRepository"`
		} `json:"artifactRepositoryRef"`
	} `json:"status"`
}

// Workflow reads a workflow of the home namespace. Parameters come from the object itself because Argo's own
// substitution would expand a {{...}} inside a value, and would let a --parameter-file override a -p.
func (c *Cluster) Workflow(ctx context.Context, name string) (Workflow, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	workflow := Workflow{Name: name}
	var object workflowObject
	err := await(ctx, func() error {
		found, err := c.Dynamic.Resource(workflowResource).Namespace(c.Home).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		workflow.UID = string(found.GetUID())
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &object); err != nil {
			return err
		}
		if object.Spec.WorkflowTemplateRef != nil && object.Status.StoredSpec == nil {
			return errors.New("the controller has not stored its template")
		}
		return nil
	})
	if err != nil {
		return workflow, fmt.Errorf("reading workflow %s: %w", name, err)
	}

	workflow.Artifacts = c.artifactRepository(ctx, object.Status.Artifacts.Repository)

	parameters := object.Spec.Arguments.Parameters
	if stored := object.Status.StoredSpec; stored != nil {
		parameters = append(parameters, stored.Arguments.Parameters...)
	}
	var all plan.Arguments
	for i, p := range parameters {
		if p.Value != nil {
			all = append(all, plan.Argument{Name: p.Name, Value: fmt.Sprint(p.Value)})
		} else if !slices.ContainsFunc(all, func(earlier plan.Argument) bool { return earlier.Name == p.Name }) {
			return workflow, fmt.Errorf("%s: give the parameter a value; valueFrom is not supported", p.Name)
		}
		if i < len(object.Spec.Arguments.Parameters) {
			workflow.Arguments = slices.Clip(all)
		}
	}
	workflow.Parameters = all.Values()
	return workflow, nil
}
