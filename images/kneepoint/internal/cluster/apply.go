package cluster

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Apply applies objects server-side, in order, to one namespace.
func (c *Cluster) Apply(ctx context.Context, namespace string, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		kind := object.GroupVersionKind()
		mapping, err := c.Mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if err == nil {
			options := metav1.ApplyOptions{FieldManager: "kneepoint", Force: true}
			_, err = c.Dynamic.Resource(mapping.Resource).Namespace(namespace).Apply(ctx, object.GetName(), object, options)
		}
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", kind.Kind, object.GetName(), err)
		}
	}
	return nil
}
