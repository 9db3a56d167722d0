package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The annotations that the Argo UI's list shows. The admission policy lets a step change no others.
const (
	TitleAnnotation       = "workflows.argoproj.io/title"
	DescriptionAnnotation = "workflows.argoproj.io/description"
)

// ReportLabel holds a run's id, on the pod that saves its report as an artifact.
const ReportLabel = "kneepoint.io/report"

// ListedWorkflow is a workflow as someone who follows it sees it.
type ListedWorkflow struct {
	Name, UID          string
	Ended              bool
	Title, Description string
}

// FindWorkflow returns a workflow of the home namespace, or nil if there is none. An empty uid matches any.
func (c *Cluster) FindWorkflow(ctx context.Context, name, uid string) (*ListedWorkflow, error) {
	found, err := c.readArgoObject(ctx, workflowResource, name)
	if apierrors.IsNotFound(err) || (err == nil && uid != "" && string(found.UID) != uid) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading workflow %s: %w", name, err)
	}
	return &ListedWorkflow{
		Name: name, UID: string(found.UID), Ended: found.ended(),
		Title: found.Annotations[TitleAnnotation], Description: found.Annotations[DescriptionAnnotation],
	}, nil
}

// Retitle sets a workflow's title and description, or removes an empty one. The controller keeps them: when its own
// update conflicts with this patch, it applies only what it changed to the newer object.
func (c *Cluster) Retitle(ctx context.Context, workflow ListedWorkflow, title, description string) error {
	if title == workflow.Title && description == workflow.Description {
		return nil
	}
	annotations := map[string]*string{TitleAnnotation: lo.EmptyableToPtr(title), DescriptionAnnotation: lo.EmptyableToPtr(description)}
	// A UID can't be changed, so the patch fails on a newer workflow of the same name.
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": workflow.UID, "annotations": annotations}})
	if err == nil {
		_, err = c.Dynamic.Resource(workflowResource).Namespace(c.Home).Patch(ctx, workflow.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}

// ReportNodes returns, by run, the id of the workflow's node that has saved the report, or is saving it.
func (c *Cluster) ReportNodes(ctx context.Context, workflow string) (map[string]string, error) {
	pods, err := c.Pods(ctx, c.Home, ReportLabel+","+ArgoWorkflowLabel+"="+workflow)
	// A retried workflow may still have the pod of its partial report.
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	nodes := map[string]string{}
	for _, pod := range pods {
		if run := pod.Labels[ReportLabel]; PodTrouble(pod) == "" && pod.Status.Phase != corev1.PodFailed {
			nodes[run] = pod.Annotations["workflows.argoproj.io/node-id"]
		} else {
			delete(nodes, run)
		}
	}
	return nodes, err
}
