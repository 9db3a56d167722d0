package deploy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

// measuredLabel marks the pods that are measured, and replaced at each reset.
const measuredLabel = "kneepoint.io/measured"

// CheckWorkloads refuses replicas and resources for workloads that the application lacks, with no network and no helm.
// Where the application has charts or is a user's, only rendering it can tell.
func CheckWorkloads(d spec.Deployment) []error {
	manifests := d.Application().Deploy
	if len(d.Replicas)+len(d.Resources) == 0 || len(manifests.Charts) > 0 || d.Own != nil {
		return nil
	}
	objects, err := buildTree(d, manifests)
	if err != nil {
		return []error{err}
	}
	_, problems := countReplicas(objects, d, manifests.Replicas)
	return append(problems, checkResources(objects, d)...)
}

// countReplicas gives each measured workload its count: that of the parameter replicas, or of a rule, or of its manifest.
func countReplicas(objects []*unstructured.Unstructured, d spec.Deployment, rules []spec.ReplicaRule) (counts map[string]int, problems []error) {
	counts, fixed := map[string]int{}, map[string]string{}
	for _, object := range objects {
		if measured, _, _ := unstructured.NestedString(object.Object, "spec", "template", "metadata", "labels", measuredLabel); measured != "true" {
			continue
		}
		name := object.GetName()
		written, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
		counts[name] = max(int(written), 1)
		for _, rule := range rules {
			if rule.Workloads.Matches(name) {
				count, _ := strconv.Atoi(d.Fill(rule.Count, nil))
				counts[name], fixed[name] = cmp.Or(count, counts[name]), cmp.Or(rule.Fixed, fixed[name])
			}
		}
	}
	scalable := slices.DeleteFunc(sortedKeys(counts), func(name string) bool { return fixed[name] != "" })
	for _, name := range sortedKeys(d.Replicas) {
		switch {
		case fixed[name] != "":
			problems = append(problems, fmt.Errorf("replicas: %s can't be scaled: %s", name, fixed[name]))
		case len(scalable) == 0:
			problems = append(problems, fmt.Errorf("replicas: app=%s has no %s, and nothing else to scale", d.App, name))
		case counts[name] == 0:
			problems = append(problems, fmt.Errorf("replicas: %q is not one of %s", name, strings.Join(scalable, ", ")))
		default:
			counts[name] = d.Replicas[name]
		}
	}
	return counts, problems
}

// resourceName is how the parameter resources names a container: a workload's first by the workload, and any other by itself.
func resourceName(workload string, pod *corev1.PodSpec, container int) string {
	if container == 0 {
		return workload
	}
	return pod.Containers[container].Name
}

func checkResources(objects []*unstructured.Unstructured, d spec.Deployment) (problems []error) {
	names := map[string]bool{}
	for _, object := range objects {
		if isWorkload(object) {
			// tune reports a pod that can't be read.
			_ = editPod(object.DeepCopy(), func(pod *corev1.PodTemplateSpec) {
				for i := range pod.Spec.Containers {
					names[resourceName(object.GetName(), &pod.Spec, i)] = true
				}
			})
		}
	}
	for _, name := range sortedKeys(d.Resources) {
		if !names[name] {
			problems = append(problems, fmt.Errorf("resources: %q is not one of %s", name, strings.Join(sortedKeys(names), ", ")))
		}
	}
	return problems
}

func sortedKeys[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
