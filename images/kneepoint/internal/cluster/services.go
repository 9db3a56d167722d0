package cluster

import (
	"context"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/spec"
)

// Service returns a Service of any namespace.
func (c *Cluster) Service(ctx context.Context, target spec.Service) (*corev1.Service, error) {
	return c.Client.CoreV1().Services(target.Namespace).Get(ctx, target.Service, metav1.GetOptions{})
}

// PodsBehind returns the pods of a Service, with only their names, UIDs and nodes. They come from its endpoints, since
// a right to list other people's pods would show their environments. A pod that isn't ready is pending.
func (c *Cluster) PodsBehind(ctx context.Context, target spec.Service) (pods []corev1.Pod, err error) {
	list, err := c.Client.DiscoveryV1().EndpointSlices(target.Namespace).List(ctx, metav1.ListOptions{
		LabelSelector: discoveryv1.LabelServiceName + "=" + target.Service,
	})
	if err != nil {
		return nil, err
	}
	for _, slice := range list.Items {
		for _, endpoint := range slice.Endpoints {
			pod := lo.FromPtr(endpoint.TargetRef)
			// A pod with two addresses is in two slices.
			isKnown := slices.ContainsFunc(pods, func(known corev1.Pod) bool { return known.UID == pod.UID })
			if pod.Kind == "Pod" && !isKnown && !lo.FromPtr(endpoint.Conditions.Terminating) {
				pods = append(pods, corev1.Pod{
					ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID}, Spec: corev1.PodSpec{NodeName: lo.FromPtr(endpoint.NodeName)},
					Status: corev1.PodStatus{Phase: lo.Ternary(lo.FromPtrOr(endpoint.Conditions.Ready, true), corev1.PodRunning, corev1.PodPending)},
				})
			}
		}
	}
	return pods, nil
}
