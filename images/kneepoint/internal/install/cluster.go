package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// cluster holds the objects that show how a cluster's monitoring is set up.
type cluster struct {
	prometheuses []prometheus
	namespaces   []corev1.Namespace
	services     []corev1.Service
	deployments  []appsv1.Deployment
	policies     []networkingv1.NetworkPolicy
}

// readCluster takes JSON or YAML: documents, Lists, or both.
func readCluster(manifests []byte) (cluster, error) {
	var found cluster
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(bytes.TrimPrefix(manifests, []byte("\ufeff"))))
	for objects := 0; ; {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if err == nil && len(document) > 0 {
			objects++
			err = found.add(document)
		}
		switch {
		case errors.Is(err, io.EOF) && objects == 0:
			return found, errors.New("the list of the cluster's objects is empty")
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return found, fmt.Errorf("the cluster's objects are not as `kubectl get --output yaml` prints them: %w", err)
		}
	}
}

func (c *cluster) add(document json.RawMessage) error {
	var object struct {
		Kind  string
		Items []json.RawMessage
	}
	if err := json.Unmarshal(document, &object); err != nil {
		return err
	}
	for _, item := range object.Items {
		if err := c.add(item); err != nil {
			return err
		}
	}
	switch object.Kind {
	case "":
		return errors.New("an object has no kind")
	case "Prometheus":
		return appendDecoded(&c.prometheuses, document)
	case "Namespace":
		return appendDecoded(&c.namespaces, document)
	case "Service":
		return appendDecoded(&c.services, document)
	case "Deployment":
		return appendDecoded(&c.deployments, document)
	case "NetworkPolicy":
		return appendDecoded(&c.policies, document)
	}
	return nil
}

func appendDecoded[T any](list *[]T, document json.RawMessage) error {
	*list = append(*list, *new(T))
	return json.Unmarshal(document, &(*list)[len(*list)-1])
}

func (c cluster) namespaceLabels(name string) labels.Set {
	set := labels.Set{corev1.LabelMetadataName: name}
	for _, namespace := range c.namespaces {
		if namespace.Name == name {
			maps.Copy(set, namespace.Labels)
		}
	}
	return set
}

// hasForeign tells whether a Service or Deployment of this name is someone else's.
func (c cluster) hasForeign(namespace, name string) bool {
	foreign := func(object metav1.ObjectMeta) bool {
		return object.Namespace == namespace && object.Name == name && object.Labels[partOfLabel] != "kneepoint"
	}
	return slices.ContainsFunc(c.services, func(s corev1.Service) bool { return foreign(s.ObjectMeta) }) ||
		slices.ContainsFunc(c.deployments, func(d appsv1.Deployment) bool { return foreign(d.ObjectMeta) })
}

// isolates tells whether a policy other than ours restricts who may connect to a pod.
func (c cluster) isolates(namespace string, pod labels.Set) bool {
	return slices.ContainsFunc(c.policies, func(policy networkingv1.NetworkPolicy) bool {
		ingress := len(policy.Spec.PolicyTypes) == 0 || slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress)
		return policy.Namespace == namespace && !strings.HasPrefix(policy.Name, policyPrefix) &&
			ingress && matches(&policy.Spec.PodSelector, pod)
	})
}
