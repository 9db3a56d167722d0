package deploy

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"kneepoint/images/kneepoint/internal/spec"
)

// Expose returns the objects that open a run's target and barrier on a port of every node, and nothing else of it.
// A Service that already runs is left as it is.
func Expose(objects []*unstructured.Unstructured, d spec.Deployment) ([]*unstructured.Unstructured, error) {
	opened, err := expose(objects, spec.Barrier, spec.OutsideBarrier)
	if err != nil || d.AlreadyRuns() {
		return opened, err
	}
	target, err := expose(objects, d.Application().Target, spec.OutsideTarget)
	return append(opened, target...), err
}

func expose(objects []*unstructured.Unstructured, target spec.Service, name string) (opened []*unstructured.Unstructured, err error) {
	var inside corev1.Service
	i := slices.IndexFunc(objects, func(object *unstructured.Unstructured) bool { return subject(object) == "Service/"+target.Service })
	if i < 0 {
		return nil, fmt.Errorf("there is no Service %s to expose", target.Service)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i].Object, &inside); err != nil {
		return nil, err
	}
	podPort, err := CheckService(inside, target, 1)
	for _, typed := range []any{
		&networkingv1.NetworkPolicy{
			TypeMeta: metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"}, ObjectMeta: metav1.ObjectMeta{Name: name},
			// No source can be named, as a node that passes a connection on gives it its own address.
			Spec: networkingv1.NetworkPolicySpec{
				PodSelector: metav1.LabelSelector{MatchLabels: inside.Spec.Selector},
				Ingress:     []networkingv1.NetworkPolicyIngressRule{{Ports: []networkingv1.NetworkPolicyPort{{Port: &podPort}}}},
			},
		},
		&corev1.Service{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}, ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: corev1.ServiceSpec{
				Type: corev1.ServiceTypeNodePort, Selector: inside.Spec.Selector, PublishNotReadyAddresses: inside.Spec.PublishNotReadyAddresses,
				Ports: []corev1.ServicePort{{Port: int32(target.Port), TargetPort: podPort}},
			},
		},
	} {
		fields, convertErr := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		opened, err = append(opened, &unstructured.Unstructured{Object: fields}), errors.Join(err, convertErr)
	}
	return opened, err
}
