package deploy

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/plumbing/embedded"
)

//go:embed own_kinds.yaml
var kindsYAML []byte

var kinds = embedded.YAML[struct {
	Deployed []string            `json:"deployed"`
	LeftOut  map[string][]string `json:"leftOut"`
	Refused  map[string][]string `json:"refused"`
}](kindsYAML)

// builtInGroups are those of the kinds that are deployed. Another group may have a kind of the same name, as Knative has Service.
var builtInGroups = []string{"", "apps", "batch", "networking.k8s.io"}

func isDeployed(object *unstructured.Unstructured) bool {
	return slices.Contains(kinds.Deployed, object.GetKind()) && slices.Contains(builtInGroups, object.GroupVersionKind().Group)
}

// admit keeps the objects that a run may deploy, and returns the most replicas that an autoscaler allows each workload.
func (a *fitting) admit() (autoscaled map[string]int) {
	autoscaled = map[string]int{}
	a.Objects = slices.DeleteFunc(a.Objects, func(object *unstructured.Unstructured) bool {
		reasonIn := func(reasons map[string][]string) (string, bool) {
			return lo.FindKeyBy(reasons, func(_ string, listed []string) bool { return slices.Contains(listed, object.GetKind()) })
		}
		if isDeployed(object) {
			a.clean(object)
			return false
		}
		if workload, most, isAutoscaler := autoscalerOf(object); isAutoscaler && most == 0 && a.run.Replicas[workload] == 0 {
			a.refuse(object, "has no highest count, and every trial must have the same pods: give replicas=%s=COUNT", workload)
		} else if isAutoscaler && a.run.Replicas[workload] > 0 {
			a.note(object, "left out, as every trial must have the same pods")
		} else if isAutoscaler {
			autoscaled[workload] = most
			a.note(object, "left out, as every trial must have the same pods; %s has its highest count, %d, unless replicas gives another", workload, most)
		} else if reason, found := reasonIn(kinds.LeftOut); found {
			a.note(object, "left out, as %s", reason)
		} else if reason, found := reasonIn(kinds.Refused); found {
			a.refuse(object, "%s", reason)
		} else {
			a.refuse(object, "(%s) is of a kind that a run can't deploy, as it deploys only %s: leave it out, or deploy the application "+
				"yourself and measure the Service as it runs", object.GetAPIVersion(), strings.Join(kinds.Deployed, ", "))
		}
		return true
	})
	return autoscaled
}

// autoscalerOf reads a HorizontalPodAutoscaler, or KEDA's ScaledObject.
func autoscalerOf(object *unstructured.Unstructured) (workload string, most int, isAutoscaler bool) {
	field, isAutoscaler := map[string]string{"HorizontalPodAutoscaler": "maxReplicas", "ScaledObject": "maxReplicaCount"}[object.GetKind()]
	workload, _, _ = unstructured.NestedString(object.Object, "spec", "scaleTargetRef", "name")
	count, _, _ := unstructured.NestedInt64(object.Object, "spec", field)
	return workload, int(count), isAutoscaler
}

// clean removes what ties an object to the cluster that it was exported from, or would expose it.
func (a *fitting) clean(object *unstructured.Unstructured) {
	for _, field := range []string{"uid", "resourceVersion", "generation", "generateName", "creationTimestamp", "managedFields", "ownerReferences", "finalizers"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	delete(object.Object, "status")
	fields, _ := object.Object["spec"].(map[string]any)
	claims := []any{object.Object}
	switch object.GetKind() {
	case "Service":
		a.cleanService(object, fields)
		return
	case "StatefulSet":
		claims, _ = fields["volumeClaimTemplates"].([]any)
	case "PersistentVolumeClaim":
	default:
		return
	}
	for _, item := range claims {
		a.KeepsData = true
		a.note(object, "its volumes outlive a reset of the pods, so what one trial writes is there for the next; a reset Job can undo that")
		claim, _ := item.(map[string]any)
		if asked, _ := claim["spec"].(map[string]any); asked["volumeName"] != nil || asked["selector"] != nil {
			a.refuse(object, "claims an existing volume, whose data the load would change: leave out volumeName and selector")
		}
	}
}

func (a *fitting) cleanService(service *unstructured.Unstructured, fields map[string]any) {
	if fields["clusterIP"] != "None" {
		delete(fields, "clusterIP")
	}
	delete(fields, "clusterIPs")
	if fields["sessionAffinity"] == "ClientIP" || fields["internalTrafficPolicy"] == "Local" || fields["trafficDistribution"] != nil ||
		len(lo.PickByKeys(service.GetAnnotations(), zoneAnnotations)) > 0 {
		a.note(service, "it balances over all its pods, as affinity to a session, node or zone would send the load to only some")
		for _, field := range []string{"sessionAffinity", "sessionAffinityConfig", "internalTrafficPolicy", "trafficDistribution"} {
			delete(fields, field)
		}
		service.SetAnnotations(lo.OmitByKeys(service.GetAnnotations(), zoneAnnotations))
	}
	if fields["type"] != "LoadBalancer" && fields["type"] != "NodePort" {
		return
	}
	a.note(service, "is not exposed outside the cluster, so no load balancer is measured")
	for field := range fields {
		if strings.Contains(strings.ToLower(field), "loadbalancer") || slices.Contains([]string{"type", "externalTrafficPolicy", "healthCheckNodePort"}, field) {
			delete(fields, field)
		}
	}
	ports, _ := fields["ports"].([]any)
	for _, item := range ports {
		port, _ := item.(map[string]any)
		delete(port, "nodePort")
	}
}
