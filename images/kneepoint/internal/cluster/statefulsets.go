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
	return await(ctx, func() error {
		pods, err := c.Pods(ctx, namespace, "")
		pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
			return pod.DeletionTimestamp != nil && time.Since(pod.DeletionTimestamp.Time) > abandonedAfter
		})
		if len(pods) > 0 {
			return fmt.Errorf("pod %s on node %s has not stopped", pods[0].Name, pods[0].Spec.NodeName)
		}
		return err
	})
}
