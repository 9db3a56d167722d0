package kube

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var workflowResource = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "workflows"}

// Workflow is what the steps need to know of the Argo Workflow that runs them.
type Workflow struct {
	Name, UID string
	// Parameters holds the submitted values over the template's defaults.
	Parameters map[string]string
	// Submitted holds only the submitted ones.
	Submitted map[string]string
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
	workflow := Workflow{Name: name, Parameters: map[string]string{}, Submitted: map[string]string{}}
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

	// The first value of a name wins: argo submit lists each -p ahead of the file's values.
	parameters := object.Spec.Arguments.Parameters
	if stored := object.Status.StoredSpec; stored != nil {
		parameters = append(parameters, stored.Arguments.Parameters...)
	}
	for i, p := range parameters {
		if _, seen := workflow.Parameters[p.Name]; seen {
			continue
		}
		if p.Value == nil {
			return workflow, fmt.Errorf("%s: give the parameter a value; valueFrom is not supported", p.Name)
		}
		workflow.Parameters[p.Name] = fmt.Sprint(p.Value)
		if i < len(object.Spec.Arguments.Parameters) {
			workflow.Submitted[p.Name] = workflow.Parameters[p.Name]
		}
	}
	return workflow, nil
}
