package deploy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

// cpuLimitAnnotation tells the policies that a measured pod's CPU limit was asked for.
const cpuLimitAnnotation = "kneepoint.io/cpu-limit"

// tune applies the run's counts, placement, resources and images to every workload.
func tune(objects []*unstructured.Unstructured, o spec.Deployment) error {
	workloads := workloads(o)
	homes := homeNodes(objects, o)
	for _, object := range objects {
		if !isWorkload(object) {
			continue
		}
		name := object.GetName()
		nodes := o.LoadNodeNames
		if known, measured := workloads[name]; measured {
			if err := unstructured.SetNestedField(object.Object, int64(known.replicas), "spec", "replicas"); err != nil {
				return err
			}
			nodes = o.NodeNames
			if home, single := homes[name]; single {
				nodes = []string{home}
			}
		}
		env, err := environment(o, name)
		if err != nil {
			return err
		}
		err = editPod(object, func(pod *corev1.PodTemplateSpec) {
			place(&pod.Spec, nodes, o.Tolerations)
			setImages(&pod.Spec, o)
			setEnvironment(&pod.Spec.Containers[0], env)
			setResources(pod, &pod.Spec.Containers[0], o.Resources[name])
			if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == gateway }); i > 0 {
				setResources(pod, &pod.Spec.Containers[i], o.Resources[gateway])
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// homeNodes deals the workloads of one replica out over the nodes, one kind of store after another. Left to the
// scheduler they would move at each reset, and trials would differ in which stores share a node.
func homeNodes(objects []*unstructured.Unstructured, o spec.Deployment) map[string]string {
	if len(o.NodeNames) == 0 {
		return nil
	}
	workloads := workloads(o)
	singles := slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool {
		return !isWorkload(object) || workloads[object.GetName()].replicas != 1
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
	if len(nodes) == 0 {
		return
	}
	pod.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchExpressions: []corev1.NodeSelectorRequirement{
					{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: nodes},
				},
			}},
		},
	}}
}

func setImages(pod *corev1.PodSpec, o spec.Deployment) {
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].Image = Image(o, containers[i].Image)
		}
	}
	if o.PullSecret != "" {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: o.PullSecret})
	}
}

// environment returns the run's values for the variables that the manifests declare as settings.
func environment(o spec.Deployment, workload string) (map[string]string, error) {
	env := map[string]string{"CAPACITY": strconv.Itoa(o.CalibrationCapacity), "CLUSTER_DOMAIN": o.ClusterDomain}
	if o.NginxWorkers > 0 {
		env["NGINX_WORKERS"] = strconv.Itoa(o.NginxWorkers)
	}
	if cache, isRouter := strings.CutSuffix(workload, "-mcrouter"); isRouter {
		servers, err := json.Marshal(memcachedServers(o, cache))
		if err != nil {
			return nil, err
		}
		env["SERVERS"] = string(servers)
	}
	return env, nil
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
	resources.Requests = merged(resources.Requests, wanted.Requests)
	resources.Limits = merged(resources.Limits, wanted.Limits)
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

func merged(base, changes corev1.ResourceList) corev1.ResourceList {
	all := corev1.ResourceList{}
	maps.Copy(all, base)
	maps.Copy(all, changes)
	return all
}
