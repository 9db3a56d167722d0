package install

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// policyPrefix and a key of Site.Isolated name a policy of network-policies/.
const policyPrefix = "kneepoint-to-"

// addOn renders the monitoring add-on, fitted to the site.
func addOn(tree filesys.FileSystem, options Options) (resmap.ResMap, error) {
	if taken := options.Site.Taken; len(taken) > 0 {
		return nil, fmt.Errorf("the add-on would overwrite the cluster's own %s: rename or remove that, "+
			"or adapt kustomize/monitoring/addon and install the rest with `kneepoint manifests --monitoring=false`", strings.Join(taken, " and "))
	}
	objects, err := build(tree, "/kustomize/monitoring/addon")
	if err != nil {
		return nil, err
	}
	policies, err := build(tree, "/kustomize/monitoring/network-policies")
	if err != nil {
		return nil, err
	}
	for _, policy := range policies.Resources() {
		// A first policy would shut out every other client of those pods.
		if pods, isolated := options.Site.Isolated[strings.TrimPrefix(policy.GetName(), policyPrefix)]; isolated {
			selector := map[string]string(pods)
			err := errors.Join(policy.SetMapField(yaml.NewMapRNode(&selector), "spec", "podSelector", "matchLabels"), objects.Append(policy))
			if err != nil {
				return nil, err
			}
		}
	}
	for _, object := range objects.Resources() {
		if err := fit(object, options); err != nil {
			return nil, fmt.Errorf("%s: %w", object.CurId(), err)
		}
	}
	return objects, nil
}

func fit(object *resource.Resource, options Options) error {
	site := options.Site
	if object.GetNamespace() != "" {
		if err := object.SetNamespace(cmp.Or(site.Namespace, usualNamespace)); err != nil {
			return err
		}
	}
	switch kind := object.GetKind(); {
	case len(site.Labels[kind]) > 0:
		return object.SetLabels(labels.Merge(object.GetLabels(), site.Labels[kind]))
	case kind == "ClusterRoleBinding" && site.ServiceAccount != "":
		return object.PipeE(yaml.Lookup("subjects", "[name=prometheus-k8s]"),
			yaml.Tee(yaml.SetField("namespace", quoted(site.Namespace))), yaml.SetField("name", quoted(site.ServiceAccount)))
	case kind == "DaemonSet" && object.GetName() == "cpu-exporter":
		return useOurImage(object, options.Defaults)
	case kind == "DaemonSet" && options.PowerSysfs != "":
		return object.PipeE(yaml.Lookup("spec", "template", "spec", "volumes", "[name=sys]", "hostPath"),
			yaml.SetField("path", quoted(options.PowerSysfs)))
	}
	return nil
}

// useOurImage gives a pod the image and the pull secret that the workflows' steps have.
func useOurImage(object *resource.Resource, defaults map[string]string) error {
	pod, err := object.Pipe(yaml.Lookup("spec", "template", "spec"))
	if image := defaults["kneepoint-image"]; err == nil && image != "" {
		err = pod.PipeE(yaml.Lookup("containers", "0"), yaml.SetField("image", quoted(image)))
	}
	return cmp.Or(err, usePullSecret(pod, defaults))
}

func usePullSecret(pod *yaml.RNode, defaults map[string]string) error {
	secret := defaults["pull-secret"]
	if secret == "" {
		return nil
	}
	return pod.PipeE(yaml.LookupCreate(yaml.SequenceNode, "imagePullSecrets"), yaml.Append(yaml.NewMapRNode(&map[string]string{"name": secret}).YNode()))
}

// defaults returns the workflow parameters that lead to the site's Prometheus and to the add-on.
func (s Site) defaults() map[string]string {
	if s.Namespace == "" {
		return map[string]string{}
	}
	address := func(service string, port int) string {
		return fmt.Sprintf("http://%s.%s.svc:%d", service, s.Namespace, port)
	}
	return map[string]string{
		"prometheus-url":  s.PrometheusURL,
		"pushgateway-url": address("pushgateway", 9091),
		"otlp-endpoint":   address("jaeger", 4318),
		"jaeger-url":      address("jaeger", 16686),
	}
}
