// Package deploy turns an application's document and a run's choices into Kubernetes objects, and checks them.
//
// It builds the application's kustomization with the components that the choices name, then applies the run's own values
// (counts, node names, images) to the parsed objects, so no text from a user is ever pasted into YAML.
package deploy

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

// Render returns the objects of a run's application, in an order fit to apply. The caller creates the namespace.
// Render uses the network only for an archive, charts and an overlay's URL.
func Render(ctx context.Context, d spec.Deployment) ([]*unstructured.Unstructured, error) {
	return render(ctx, d, d.Application().Deploy)
}

func render(ctx context.Context, d spec.Deployment, manifests spec.Manifests) ([]*unstructured.Unstructured, error) {
	objects, err := buildTree(d, manifests)
	if err != nil {
		return nil, err
	}
	replicas, problems := countReplicas(objects, d, manifests.Replicas)
	if err := errors.Join(append(problems, checkResources(objects, d)...)...); err != nil {
		return nil, err
	}
	if manifests.Archive.URL != "" {
		if objects, err = addArchive(ctx, objects, d, manifests.Archive); err != nil {
			return nil, fmt.Errorf("upstream-source: %w", err)
		}
	}
	if err := errors.Join(tune(objects, d, manifests, replicas), admitWorkflows(objects, d.WorkflowNamespace)); err != nil {
		return nil, err
	}
	if d.Overlay != "" {
		if objects, err = applyOverlay(ctx, objects, d); err != nil {
			return nil, fmt.Errorf("overlay: %w", err)
		}
		if err := checkOwnStores(objects, d, manifests.StoreVariables); err != nil {
			return nil, fmt.Errorf("overlay: a run writes to its stores and each reset empties them, so they must be its own pods:\n%w", err)
		}
	}
	return policiesFirst(objects), nil
}
