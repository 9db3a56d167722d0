package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const nodeNameAnnotation = "workflows.argoproj.io/node-name"

// A failure of these steps doesn't end a run, or only repeats another's.
var neverTheCause = []string{"load", "await-clients", "try", "try-outside", "profile", "survey", "pull", "reopen", "tear-down"}

// WorkflowRuns reports whether a workflow of the home namespace exists and has not ended.
func (c *Cluster) WorkflowRuns(ctx context.Context, name, uid string) (bool, error) {
	found, err := c.workflowWithUID(ctx, name, uid)
	return found != nil && !found.ended(), err
}

// workflowWithUID returns nil if the workflow has gone, or its name is now another's.
func (c *Cluster) workflowWithUID(ctx context.Context, name, uid string) (*workflowObject, error) {
	found, err := c.readArgoObject(ctx, workflowResource, name)
	if err == nil && string(found.UID) == uid {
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
	if strategy := found.Spec.Shutdown; strategy != "" {
		return "it was ended with `argo " + strings.ToLower(strategy) + "`"
	}

	if step, lost := c.FailedStep(ctx, name, uid); lost {
		return "the pod of the step " + step + " was deleted or evicted"
	}

	// From the pods, since a large workflow's own record of its steps is compressed or kept elsewhere.
	pods, _ := c.Pods(ctx, c.Home, ArgoWorkflowLabel+"="+name)
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return slices.Contains(neverTheCause, stepOf(pod)) })
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	if len(pods) > 0 {
		if message := cmp.Or(failureMessage(pods[0]), PodTrouble(pods[0])); message != "" {
			return "the step " + stepOf(pods[0]) + " failed: " + message
		}
	}
	return cmp.Or(c.Refusal(ctx, name, uid), unknown)
}

// FailedStep names the step that failed last, if any. It is lost if its pod was deleted or evicted.
func (c *Cluster) FailedStep(ctx context.Context, name, uid string) (step string, lost bool) {
	found, _ := c.workflowWithUID(ctx, name, uid)
	pods, err := c.Pods(ctx, c.Home, ArgoWorkflowLabel+"="+name)
	if found == nil || err != nil {
		return "", false
	}
	var last workflowNode
	for _, node := range found.nodes() {
		if node.isFailedPod() && !slices.Contains(neverTheCause, node.template()) && !node.StartedAt.Before(&last.StartedAt) {
			last = node
		}
	}
	step = last.template()
	// A pod that never had a node was refused.
	return step, step != "" && last.Host != "" && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return pod.Annotations[nodeNameAnnotation] == last.Name && !wasTakenAway(pod)
	})
}

func wasTakenAway(pod corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue
	})
}

// AwaitSteps waits until no container of a workflow runs, but those of the steps that end it.
func (c *Cluster) AwaitSteps(ctx context.Context, workflowUID string) error {
	return await(ctx, func() error {
		pods, err := c.Pods(ctx, c.Home, ArgoWorkflowLabel)
		for _, pod := range pods {
			owner := metav1.GetControllerOf(&pod)
			running := slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses),
				func(container corev1.ContainerStatus) bool { return container.State.Running != nil })
			if step := stepOf(pod); running && owner != nil && string(owner.UID) == workflowUID && step != "tear-down" && step != "gate" {
				return fmt.Errorf("pod %s is still running", pod.Name)
			}
		}
		return err
	})
}

// stepOf reads a name such as benchmark-x.search[0].measure.claim(1), whose brackets may hold dots.
func stepOf(pod corev1.Pod) string {
	path := pod.Annotations[nodeNameAnnotation]
	for strings.HasSuffix(path, ")") && strings.Contains(path, "(") {
		path = path[:strings.LastIndex(path, "(")]
	}
	return path[strings.LastIndex(path, ".")+1:]
}

func failureMessage(pod corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if ended := container.State.Terminated; container.Name == "main" && ended != nil && ended.ExitCode != 0 {
			return strings.TrimSpace(ended.Message)
		}
	}
	return ""
}
