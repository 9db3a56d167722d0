package kube

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A failure of these steps doesn't end a run, or only repeats another's.
var neverTheCause = []string{"pod", "node", "reopen", "tear-down"}

// WorkflowRuns reports whether a workflow of the home namespace exists and has not ended.
func (c *Cluster) WorkflowRuns(ctx context.Context, name, uid string) (bool, error) {
	found, err := c.workflowWithUID(ctx, name, uid)
	return found != nil && found.GetLabels()["workflows.argoproj.io/completed"] != "true", err
}

// workflowWithUID returns nil if the workflow has gone, or its name is now another's.
func (c *Cluster) workflowWithUID(ctx context.Context, name, uid string) (*unstructured.Unstructured, error) {
	found, err := c.Dynamic.Resource(workflowResource).Namespace(c.Home).Get(ctx, name, metav1.GetOptions{})
	if err == nil && string(found.GetUID()) == uid {
		return found, nil
	}
	if apierrors.IsNotFound(err) {
		err = nil
	}
	return nil, err
}

// WhyEnded says what cut a workflow's work short, as far as the cluster still knows.
func (c *Cluster) WhyEnded(ctx context.Context, name, uid string) string {
	const unknown = "the workflow ended early: `argo get` shows where"
	found, err := c.workflowWithUID(ctx, name, uid)
	if err != nil {
		return unknown
	}
	if found == nil {
		return "its workflow was deleted"
	}
	if strategy, _, _ := unstructured.NestedString(found.Object, "spec", "shutdown"); strategy != "" {
		return "it was ended with `argo " + strings.ToLower(strategy) + "`"
	}

	// From the pods, since a large workflow's own record of its steps is compressed or kept elsewhere.
	pods, _ := c.Pods(ctx, c.Home, ArgoWorkflowLabel+"="+name)
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return slices.Contains(neverTheCause, stepOf(pod)) })
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	if len(pods) > 0 {
		if message := cmp.Or(lastWords(pods[0]), PodTrouble(pods[0])); message != "" {
			return "the step " + stepOf(pods[0]) + " failed: " + message
		}
	}
	return cmp.Or(c.Refusal(ctx, name, uid), unknown)
}

// stepOf reads a name such as benchmark-x[0].run.measure[0].attempt.deploy(1), whose brackets may hold dots.
func stepOf(pod corev1.Pod) string {
	path := pod.Annotations["workflows.argoproj.io/node-name"]
	for strings.HasSuffix(path, ")") && strings.Contains(path, "(") {
		path = path[:strings.LastIndex(path, "(")]
	}
	return path[strings.LastIndex(path, ".")+1:]
}

func lastWords(pod corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if ended := container.State.Terminated; container.Name == "main" && ended != nil && ended.ExitCode != 0 {
			return strings.TrimSpace(ended.Message)
		}
	}
	return ""
}
