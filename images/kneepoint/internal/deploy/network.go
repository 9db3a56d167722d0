package deploy

import (
	"strings"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

func isNetworkPolicy(object *unstructured.Unstructured) bool {
	return object.GetKind() == "NetworkPolicy"
}

// admitWorkflows puts the workflows' real namespace in place of the one that the manifests name.
func admitWorkflows(objects []*unstructured.Unstructured, namespace string) (err error) {
	for _, object := range objects {
		if !isNetworkPolicy(object) || strings.TrimPrefix(object.GetName(), "kneepoint-") != "workflows" || namespace == "" {
			continue
		}
		var policy networkingv1.NetworkPolicy
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &policy); err != nil {
			return err
		}
		policy.Spec.Ingress[0].From[0].NamespaceSelector.MatchLabels[corev1.LabelMetadataName] = namespace
		object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&policy)
	}
	return err
}

// policiesFirst orders the objects so that no store is open while the rest are applied.
func policiesFirst(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	policies, others := lo.FilterReject(objects, func(object *unstructured.Unstructured, _ int) bool { return isNetworkPolicy(object) })
	return append(policies, others...)
}
