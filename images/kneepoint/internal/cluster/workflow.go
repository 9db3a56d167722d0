package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kneepoint/images/kneepoint/internal/spec/params"
)

var (
	workflowResource = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "workflows"}
	templateResource = workflowResource.GroupVersion().WithResource("workflowtemplates")
)

// Workflow is what the steps need to know of the Argo Workflow that runs them.
type Workflow struct {
	Name, UID string
	// Template names the WorkflowTemplate that it was submitted from, if any.
	Template string
	// Parameters holds the submitted values over the template's defaults.
	Parameters map[string]string
	// Arguments holds only the submitted ones.
	Arguments params.Arguments
	Artifacts ArtifactRepository
}

type workflowSpec struct {
	Shutdown            string `json:"shutdown"`
	WorkflowTemplateRef *struct {
		Name string `json:"name"`
	} `json:"workflowTemplateRef"`
	Arguments struct {
		Parameters []parameter `json:"parameters"`
	} `json:"arguments"`
}

type parameter struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

// workflowObject is the part of a Workflow or a WorkflowTemplate that Kneepoint reads.
type workflowObject struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   workflowSpec `json:"spec"`
	Status struct {
		StoredSpec *workflowSpec `json:"storedWorkflowTemplateSpec"`
		Artifacts  struct {
			Repository map[string]any `json:"artifactRepository"`
		} `json:"artifactRepositoryRef"`
		Nodes           map[string]workflowNode `json:"nodes"`
		CompressedNodes []byte                  `json:"compressedNodes"`
	} `json:"status"`
}

func (w *workflowObject) ended() bool { return w.Labels["workflows.argoproj.io/completed"] == "true" }

// parameters returns the submitted parameters, and then the template's.
func (w *workflowObject) parameters() []parameter {
	if w.Status.StoredSpec == nil {
		return w.Spec.Arguments.Parameters
	}
	return slices.Concat(w.Spec.Arguments.Parameters, w.Status.StoredSpec.Arguments.Parameters)
}

func (c *Cluster) readArgoObject(ctx context.Context, resource schema.GroupVersionResource, name string) (*workflowObject, error) {
	found, err := c.Dynamic.Resource(resource).Namespace(c.Home).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	var object workflowObject
	return &object, runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &object)
}

// Workflow reads a workflow of the home namespace. Parameters come from the object itself because Argo's own
// substitution would expand a {{...}} inside a value, and would let a --parameter-file override a -p.
func (c *Cluster) Workflow(ctx context.Context, name string) (Workflow, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	workflow := Workflow{Name: name}
	var object *workflowObject
	err := await(ctx, func() (err error) {
		object, err = c.readArgoObject(ctx, workflowResource, name)
		if err == nil && object.Spec.WorkflowTemplateRef != nil && object.Status.StoredSpec == nil {
			return errors.New("the controller has not stored its template")
		}
		return err
	})
	if err != nil {
		return workflow, fmt.Errorf("reading workflow %s: %w", name, err)
	}

	workflow.UID = string(object.UID)
	if from := object.Spec.WorkflowTemplateRef; from != nil {
		workflow.Template = from.Name
	}
	workflow.Artifacts = c.artifactRepository(ctx, object.Status.Artifacts.Repository)

	var all params.Arguments
	for i, p := range object.parameters() {
		if p.Value != nil {
			all = append(all, params.Argument{Name: p.Name, Value: fmt.Sprint(p.Value)})
		} else if !slices.ContainsFunc(all, func(earlier params.Argument) bool { return earlier.Name == p.Name }) {
			return workflow, fmt.Errorf("%s: give the parameter a value; valueFrom is not supported", p.Name)
		}
		if i < len(object.Spec.Arguments.Parameters) {
			workflow.Arguments = slices.Clip(all)
		}
	}
	workflow.Parameters = all.Values()
	return workflow, nil
}

// TemplateDefaults returns the values with which Argo fills a WorkflowTemplate's submit form. A workflow's stored copy
// of its template doesn't have them, as Argo merges the submitted values into that.
func (c *Cluster) TemplateDefaults(ctx context.Context, name string) (map[string]string, error) {
	template, err := c.readArgoObject(ctx, templateResource, name)
	if err != nil {
		return nil, err
	}
	return lo.Associate(template.Spec.Arguments.Parameters, func(p parameter) (string, string) { return p.Name, fmt.Sprint(p.Value) }), nil
}

// Settings returns the cluster's settings.
func (c *Cluster) Settings(ctx context.Context) (map[string]string, error) {
	found, err := c.Client.CoreV1().ConfigMaps(c.Home).Get(ctx, params.SettingsName, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the cluster's settings (ConfigMap %s) are not in the namespace %s: install Kneepoint again", params.SettingsName, c.Home)
	case err != nil:
		return nil, fmt.Errorf("reading the cluster's settings: %w", err)
	}
	return found.Data, nil
}
