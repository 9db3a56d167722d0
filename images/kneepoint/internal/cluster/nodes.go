package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Nodes lists the cluster's nodes.
func (c *Cluster) Nodes(ctx context.Context) ([]corev1.Node, error) {
	list, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// Cordoned returns those of the named nodes that take no new pods.
func (c *Cluster) Cordoned(ctx context.Context, names []string) (cordoned []string) {
	nodes, _ := c.Nodes(ctx)
	for _, node := range nodes {
		if node.Spec.Unschedulable && slices.Contains(names, node.Name) {
			cordoned = append(cordoned, node.Name)
		}
	}
	return cordoned
}

// NodeTroubles describes those of the named nodes that have gone, aren't ready, or came back after since, unless that is zero.
func (c *Cluster) NodeTroubles(ctx context.Context, names []string, since time.Time) (troubles []string, err error) {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		i := slices.IndexFunc(nodes, func(node corev1.Node) bool { return node.Name == name })
		if i < 0 {
			troubles = append(troubles, fmt.Sprintf("node %s has left the cluster", name))
			continue
		}
		for _, condition := range nodes[i].Status.Conditions {
			switch {
			case condition.Type != corev1.NodeReady:
			case condition.Status != corev1.ConditionTrue:
				troubles = append(troubles, explain(fmt.Sprintf("node %s is not ready", name), condition.Message))
			case !since.IsZero() && condition.LastTransitionTime.After(since):
				troubles = append(troubles, fmt.Sprintf("node %s was not ready until %s", name, condition.LastTransitionTime.UTC().Format(time.RFC3339)))
			}
		}
	}
	return troubles, nil
}
