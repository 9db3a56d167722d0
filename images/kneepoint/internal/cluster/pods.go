package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pods lists the pods of a namespace that match a label selector.
func (c *Cluster) Pods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	list, err := c.Client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// DeletePod deletes a pod, unless it has gone.
func (c *Cluster) DeletePod(ctx context.Context, pod corev1.Pod) error {
	if err := c.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// PodTrouble says why a pod can't run, or nothing if it is running or simply starting.
func PodTrouble(pod corev1.Pod) string {
	if pod.Status.Reason != "" {
		return explain(pod.Status.Reason, pod.Status.Message)
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return explain(condition.Reason, condition.Message)
		}
	}
	for i, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting, ended := container.State.Waiting, container.State.Terminated
		if waiting != nil && waiting.Reason == "CrashLoopBackOff" {
			ended = container.LastTerminationState.Terminated
		}
		// A server may give up with the status 0, as upstream's do when they run out of files.
		isServer := pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && i >= len(pod.Status.InitContainerStatuses)
		switch {
		case ended != nil && (ended.ExitCode != 0 || isServer):
			return explain(fmt.Sprintf("container %s crashed (%s, exit status %d)", container.Name, ended.Reason, ended.ExitCode), ended.Message)
		case waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing":
			return explain(waiting.Reason, cmp.Or(waiting.Message, container.Image))
		}
	}
	return ""
}

// RestartMarks returns, by pod name, a value that changes when the pod is replaced or a container of it ends.
// Unlike a timestamp, it depends on no node's clock.
func RestartMarks(pods []corev1.Pod) map[string]string {
	marks := map[string]string{}
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed {
			continue
		}
		endings := int32(0)
		for _, container := range pod.Status.ContainerStatuses {
			endings += container.RestartCount
			if container.State.Running == nil {
				endings++
			}
		}
		marks[pod.Name] = fmt.Sprintf("%s/%d", pod.UID, endings)
	}
	return marks
}

// Restarted names the pods that restarted or went between two calls of RestartMarks.
func Restarted(before, after map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(name string) bool { return before[name] == after[name] })
}

// Gone names those restarted pods that were deleted or evicted, as opposed to crashing.
func Gone(before, after map[string]string) []string {
	return slices.DeleteFunc(Restarted(before, after), func(name string) bool {
		uid, _, _ := strings.Cut(before[name], "/")
		return strings.HasPrefix(after[name], uid+"/")
	})
}

// Images maps each image that the pods name to the digest that a node resolved it to.
func Images(pods []corev1.Pod) map[string]string {
	images := map[string]string{}
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			images[container.Image] = container.ImageID
		}
	}
	return images
}

func isReady(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func explain(reason, message string) string {
	if message = strings.TrimSpace(message); message == "" {
		return reason
	}
	return reason + ": " + message
}
