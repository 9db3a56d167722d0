package cluster

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// parkedMark is the annotation that holds a parked workload's replicas. It is also a label that no node has.
const parkedMark = "kneepoint.io/parked"

// Park stops a namespace's measured pods until Unpark, and waits until the given nodes are free of them.
// A pod on a node that has died never goes, and is in the way only there. Volume claims stay.
func (c *Cluster) Park(ctx context.Context, namespace string, nodes []string) error {
	err := c.patchMeasured(ctx, namespace, func(workload unstructured.Unstructured) string {
		if workload.GetAnnotations()[parkedMark] != "" {
			return ""
		}
		stop := map[string]string{
			"Deployment":  `"replicas": 0`,
			"StatefulSet": `"replicas": 0, "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Retain"}`,
			"DaemonSet":   `"template": {"spec": {"nodeSelector": {"` + parkedMark + `": "true"}}}`,
		}[workload.GetKind()]
		replicas := status.GetIntField(workload.Object, ".spec.replicas", 1)
		return fmt.Sprintf(`{"metadata": {"annotations": {%q: "%d"}}, "spec": {%s}}`, parkedMark, replicas, stop)
	})
	if err != nil {
		return err
	}
	// A controller that has yet to see the patch replaces a deleted pod, so this goes on until there are none.
	return await(ctx, func() error {
		pods, err := c.Pods(ctx, namespace, MeasuredPods)
		pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
			return pod.DeletionTimestamp != nil && !slices.Contains(nodes, pod.Spec.NodeName)
		})
		if err != nil || len(pods) == 0 {
			return err
		}
		if err := c.DeleteMeasuredPods(ctx, namespace); err != nil {
			return err
		}
		return fmt.Errorf("pod %s has not stopped", pods[0].Name)
	})
}

// Unpark lets a namespace's parked workloads have their pods again.
func (c *Cluster) Unpark(ctx context.Context, namespace string) error {
	return c.patchMeasured(ctx, namespace, func(workload unstructured.Unstructured) string {
		replicas := workload.GetAnnotations()[parkedMark]
		if replicas == "" {
			return ""
		}
		start := `"replicas": ` + replicas
		if workload.GetKind() == "DaemonSet" {
			start = `"template": {"spec": {"nodeSelector": {"` + parkedMark + `": null}}}`
		}
		return fmt.Sprintf(`{"metadata": {"annotations": {%q: null}}, "spec": {%s}}`, parkedMark, start)
	})
}

// patchMeasured gives each workload of measured pods its merge patch, unless that is empty.
func (c *Cluster) patchMeasured(ctx context.Context, namespace string, patchOf func(unstructured.Unstructured) string) error {
	measured, err := labels.Parse(MeasuredPods)
	if err != nil {
		return err
	}
	for _, resource := range workloadResources {
		client := c.Dynamic.Resource(resource).Namespace(namespace)
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, workload := range list.Items {
			podLabels, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
			if patch := patchOf(workload); patch != "" && measured.Matches(labels.Set(podLabels)) {
				if _, err := client.Patch(ctx, workload.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
