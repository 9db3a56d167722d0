package deploy

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/deploy/placement"
	"kneepoint/images/kneepoint/internal/spec"
)

// cpuLimitAnnotation tells the policies that a measured pod's CPU limit was asked for.
const cpuLimitAnnotation = "kneepoint.io/cpu-limit"

// tune applies the run's counts, values, placement, resources and images. replicas has the measured workloads' counts.
func tune(objects []*unstructured.Unstructured, d spec.Deployment, manifests spec.Manifests, replicas map[string]int) (failure error) {
	homes := homeNodes(objects, d, replicas)
	for _, object := range objects {
		name := object.GetName()
		values := valuesFor(subject(object), d, manifests, replicas)
		if !isWorkload(object) {
			setData(object, values)
			continue
		}
		nodes := d.LoadNodeNames
		if count, measured := replicas[name]; measured {
			failure = errors.Join(failure, unstructured.SetNestedField(object.Object, int64(count), "spec", "replicas"))
			nodes = d.NodeNames
			if home, single := homes[name]; single {
				nodes = []string{home}
			}
		}
		failure = errors.Join(failure, editPod(object, func(pod *corev1.PodTemplateSpec) {
			place(&pod.Spec, nodes, d.Tolerations)
			setImages(&pod.Spec, d)
			setEnvironment(&pod.Spec.Containers[0], values)
			for i := range pod.Spec.Containers {
				setResources(pod, &pod.Spec.Containers[i], d.Resources[resourceName(name, &pod.Spec, i)])
			}
		}))
	}
	return failure
}

// valuesFor fills in the values that the application's document gives a KIND/NAME.
func valuesFor(object string, d spec.Deployment, manifests spec.Manifests, replicas map[string]int) map[string]string {
	values := map[string]string{}
	for _, pattern := range sortedKeys(manifests.Values) {
		for key, text := range manifests.Values[pattern] {
			if pattern.Matches(object) {
				values[key] = d.Fill(text, replicas)
			}
		}
	}
	return values
}

// setData sets keys of a ConfigMap or a Secret, and removes those whose value is empty.
func setData(object *unstructured.Unstructured, values map[string]string) {
	data, _ := object.Object["data"].(map[string]any)
	for key, value := range values {
		switch {
		case value == "":
			delete(data, key)
		case object.GetKind() == "Secret":
			data[key] = base64.StdEncoding.EncodeToString([]byte(value))
		default:
			data[key] = value
		}
	}
}

// homeNodes deals the workloads of one replica out over the nodes, one kind of store after another. Left to the
// scheduler they would move at each reset, and trials would differ in which stores share a node.
func homeNodes(objects []*unstructured.Unstructured, o spec.Deployment, replicas map[string]int) map[string]string {
	if len(o.NodeNames) == 0 {
		return nil
	}
	singles := slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool {
		return !isWorkload(object) || replicas[object.GetName()] != 1
	})
	slices.SortFunc(singles, func(a, b *unstructured.Unstructured) int {
		const component = "app.kubernetes.io/component"
		return cmp.Or(cmp.Compare(a.GetLabels()[component], b.GetLabels()[component]), cmp.Compare(a.GetName(), b.GetName()))
	})
	homes := map[string]string{}
	for i, object := range singles {
		homes[object.GetName()] = o.NodeNames[i%len(o.NodeNames)]
	}
	return homes
}

// place pins a pod to the named nodes. The names replace the rule about the load node, which has to give way on a
// cluster so small that the load node is measured too.
func place(pod *corev1.PodSpec, nodes []string, tolerations []corev1.Toleration) {
	pod.Tolerations = append(pod.Tolerations, tolerations...)
	if len(nodes) > 0 {
		pod.Affinity = new(placement.Affinity(nodes))
	}
}

func setImages(pod *corev1.PodSpec, o spec.Deployment) {
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].Image = o.Image(containers[i].Image)
		}
	}
	if o.PullSecret != "" {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: o.PullSecret})
	}
}

// setEnvironment changes the variables that a container has, and adds none.
func setEnvironment(container *corev1.Container, env map[string]string) {
	for i, variable := range container.Env {
		if value, ok := env[variable.Name]; ok {
			container.Env[i].Value = value
		}
	}
}

func setResources(pod *corev1.PodTemplateSpec, container *corev1.Container, wanted corev1.ResourceRequirements) {
	resources := &container.Resources
	resources.Requests = lo.Assign(resources.Requests, wanted.Requests)
	resources.Limits = lo.Assign(resources.Limits, wanted.Limits)
	for kind, limit := range wanted.Limits {
		// The API server refuses a limit below the manifests' own request.
		if request := resources.Requests[kind]; request.Cmp(limit) > 0 {
			resources.Requests[kind] = limit
		}
	}
	if _, limited := wanted.Limits[corev1.ResourceCPU]; limited {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, cpuLimitAnnotation, "intended")
	}
}
