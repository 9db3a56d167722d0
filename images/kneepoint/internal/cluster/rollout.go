package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

const mostPodsNamed = 8

// AwaitReady waits until every workload in a namespace has all its pods ready.
// If the context ends first, the error names the pods that aren't, and why.
func (c *Cluster) AwaitReady(ctx context.Context, namespace string) error {
	return await(ctx, func() error { return c.Unready(ctx, namespace) })
}

// Unready names the pods that a namespace's workloads lack or that aren't ready. It is nil if there are none.
func (c *Cluster) Unready(ctx context.Context, namespace string) error {
	pods, err := c.Pods(ctx, namespace, "")
	if err != nil {
		return err
	}
	var problems, waiting []string
	ready := 0
	for _, pod := range pods {
		switch trouble := PodTrouble(pod); {
		case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
			// Its workload replaces it, or the count below falls short.
		case trouble != "":
			problems = append(problems, fmt.Sprintf("pod %s: %s", pod.Name, trouble))
		case !isReady(pod):
			waiting = append(waiting, fmt.Sprintf("pod %s: not ready", pod.Name))
		default:
			ready++
		}
	}
	wanted, err := c.podsWanted(ctx, namespace)
	if err != nil {
		return err
	}
	// Counted here, since a workload's status lags the deletion of its pods.
	if existing := ready + len(problems) + len(waiting); existing < wanted {
		problems = append(problems, explain(fmt.Sprintf("only %d of %d pods exist", existing, wanted), c.refusedPod(ctx, namespace)))
	}
	// What has a reason comes first: the other pods are usually waiting for it.
	if problems = append(problems, waiting...); len(problems) == 0 {
		return nil
	}
	if len(problems) > mostPodsNamed {
		problems = append(problems[:mostPodsNamed], fmt.Sprintf("and %d more", len(problems)-mostPodsNamed))
	}
	return errors.New(strings.Join(problems, "; "))
}

func (c *Cluster) podsWanted(ctx context.Context, namespace string) (wanted int, err error) {
	deployments, err := c.Client.AppsV1().Deployments(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	statefulSets, err := c.Client.AppsV1().StatefulSets(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	for _, deployment := range deployments.Items {
		wanted += int(ptr.Deref(deployment.Spec.Replicas, 1))
	}
	for _, statefulSet := range statefulSets.Items {
		wanted += int(ptr.Deref(statefulSet.Spec.Replicas, 1))
	}
	return wanted, nil
}

// refusedPod is why a quota, a LimitRange or a policy last refused one of a namespace's pods, if any did.
func (c *Cluster) refusedPod(ctx context.Context, namespace string) string {
	events, err := c.Client.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
	if err != nil || len(events.Items) == 0 {
		return ""
	}
	return slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) }).Message
}

// ReplaceMeasuredPods deletes the application's and the stores' pods, and waits until the old ones have gone.
func (c *Cluster) ReplaceMeasuredPods(ctx context.Context, namespace string) error {
	old, err := c.Pods(ctx, namespace, MeasuredPods)
	if err != nil {
		return err
	}
	oldIDs := map[types.UID]bool{}
	for _, pod := range old {
		oldIDs[pod.UID] = true
	}
	// Their data is being thrown away, so there is nothing to shut down cleanly.
	options := metav1.DeleteOptions{GracePeriodSeconds: ptr.To[int64](1)}
	if err := c.Client.CoreV1().Pods(namespace).DeleteCollection(ctx, options, metav1.ListOptions{LabelSelector: MeasuredPods}); err != nil {
		return err
	}
	return await(ctx, func() error {
		pods, err := c.Pods(ctx, namespace, MeasuredPods)
		if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return oldIDs[pod.UID] }); i >= 0 {
			return fmt.Errorf("pod %s on node %s has not stopped", pods[i].Name, pods[i].Spec.NodeName)
		}
		return err
	})
}
