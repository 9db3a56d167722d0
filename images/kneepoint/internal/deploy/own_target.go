package deploy

import (
	"fmt"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"kneepoint/images/kneepoint/internal/spec"
)

// targetService returns the Service that gets the load. If there is none, that is a problem.
func (a *fitting) targetService() *unstructured.Unstructured {
	var names []string
	for _, object := range a.Objects {
		if object.GetKind() == "Service" && object.GetName() == a.document.Target.Service {
			return object
		} else if object.GetKind() == "Service" {
			names = append(names, object.GetName())
		}
	}
	others := lo.Ternary(len(names) == 0, "they have no Service at all", "they have "+listed(names))
	a.problems = append(a.problems, fmt.Errorf("target.service: the manifests have no Service %s; %s", a.document.Target.Service, others))
	return nil
}

// CheckService returns the pods' port behind a target, or says why the load would not reach them all.
func CheckService(service corev1.Service, target spec.Service, pods int) (intstr.IntOrString, error) {
	port, found := lo.Find(service.Spec.Ports, func(port corev1.ServicePort) bool {
		return int(port.Port) == target.Port && (port.Protocol == "" || port.Protocol == corev1.ProtocolTCP)
	})
	if port.TargetPort == (intstr.IntOrString{}) {
		port.TargetPort = intstr.FromInt32(port.Port)
	}
	var err error
	switch isHeadless := service.Spec.ClusterIP == corev1.ClusterIPNone; {
	case !found:
		ports := lo.Map(service.Spec.Ports, func(port corev1.ServicePort, _ int) string { return fmt.Sprint(port.Port) })
		err = fmt.Errorf("target.port: the Service %s has no TCP port %d; it has %s", service.Name, target.Port, lo.CoalesceOrEmpty(listed(ports), "none"))
	case pods == 0:
		err = fmt.Errorf("target.service: the Service %s leads to no pod", service.Name)
	case lo.FromPtr(service.Spec.InternalTrafficPolicy) == corev1.ServiceInternalTrafficPolicyLocal:
		err = fmt.Errorf("target.service: %s has the internalTrafficPolicy Local, so a load node can't reach it", service.Name)
	case pods > 1 && (isHeadless || service.Spec.SessionAffinity == corev1.ServiceAffinityClientIP):
		err = fmt.Errorf("target.service: %s is headless or has session affinity, so one of its %d pods would get all the load: "+
			"give a Service that balances", service.Name, pods)
	}
	return port.TargetPort, err
}

// zoneAnnotations keep a Service's requests in their client's zone.
var zoneAnnotations = []string{corev1.AnnotationTopologyMode, corev1.DeprecatedAnnotationTopologyAwareHints}

// PrefersNearPods reports whether a Service sends requests to the pods that are near their client.
func PrefersNearPods(service corev1.Service) bool {
	return service.Spec.TrafficDistribution != nil || len(lo.PickByKeys(service.Annotations, zoneAnnotations)) > 0
}

// findTarget returns the workloads behind the target, and their port.
func (a *fitting) findTarget(replicas map[string]int) (workloads []*unstructured.Unstructured, port intstr.IntOrString) {
	var service corev1.Service
	object := a.targetService()
	if object == nil {
		return nil, port
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &service); err != nil {
		a.refuse(object, "can't be read: %v", err)
		return nil, port
	}
	workloads = slices.DeleteFunc(slices.Clone(a.Objects), func(workload *unstructured.Unstructured) bool {
		podLabels, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
		return !isWorkload(workload) || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(podLabels))
	})
	port, err := CheckService(service, a.document.Target, lo.SumBy(workloads, func(workload *unstructured.Unstructured) int { return replicas[workload.GetName()] }))
	if err != nil {
		a.problems = append(a.problems, err)
	}
	return workloads, port
}

// awaitPort gives the container behind the target a probe, if it has none, so that no load comes before it listens.
// A startup probe has no effect under load.
func (a *fitting) awaitPort(workload *unstructured.Unstructured, pod *corev1.PodSpec, port intstr.IntOrString) {
	serving := slices.IndexFunc(pod.Containers, func(container corev1.Container) bool {
		return slices.ContainsFunc(container.Ports, func(declared corev1.ContainerPort) bool {
			return lo.Ternary(port.Type == intstr.String, declared.Name == port.StrVal, declared.ContainerPort == port.IntVal)
		})
	})
	if serving < 0 && port.Type == intstr.String {
		a.refuse(workload, "has no port named %s, to which the target sends the load", port.StrVal)
	}
	// A container need not declare its port, and any of the pod's containers can probe it.
	if container := &pod.Containers[max(serving, 0)]; container.ReadinessProbe == nil && container.StartupProbe == nil {
		const hourOfSeconds = 3600
		container.StartupProbe = &corev1.Probe{
			ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: port}}, PeriodSeconds: 1, FailureThreshold: hourOfSeconds,
		}
	}
}
