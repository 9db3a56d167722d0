package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A pod on a node that has died never goes, and must not hold up the tests of the others.
const abandonedAfter = time.Minute

// RemoveStatefulSets deletes those of a namespace that has no other pods, and waits until their pods have gone.
func (c *Cluster) RemoveStatefulSets(ctx context.Context, namespace string) error {
	if err := c.Client.AppsV1().StatefulSets(namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
		return err
	}
	return c.awaitStopped(ctx, namespace, "", func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp == nil || time.Since(pod.DeletionTimestamp.Time) <= abandonedAfter
	})
}

// DeleteMeasuredPods deletes the application's and the stores' pods, which their workloads then replace.
func (c *Cluster) DeleteMeasuredPods(ctx context.Context, namespace string) error {
	// Their data is being thrown away, so there is nothing to shut down cleanly.
	return c.Client.CoreV1().Pods(namespace).DeleteCollection(ctx, *metav1.NewDeleteOptions(1), metav1.ListOptions{LabelSelector: MeasuredPods})
}

// AwaitDeletedPods waits until the measured pods that were deleted have gone.
func (c *Cluster) AwaitDeletedPods(ctx context.Context, namespace string) error {
	return c.awaitStopped(ctx, namespace, MeasuredPods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// awaitStopped waits until none of the selected pods is one that must stop.
func (c *Cluster) awaitStopped(ctx context.Context, namespace, selector string, mustStop func(corev1.Pod) bool) error {
	return await(ctx, func() error {
		pods, err := c.Pods(ctx, namespace, selector)
		if i := slices.IndexFunc(pods, mustStop); i >= 0 {
			return fmt.Errorf("pod %s on node %s has not stopped", pods[i].Name, pods[i].Spec.NodeName)
		}
		return err
	})
}
