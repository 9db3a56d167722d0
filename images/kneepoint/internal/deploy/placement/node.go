package placement

import (
	"cmp"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/record"
)

func describe(nodes []corev1.Node) []record.Node {
	var described []record.Node
	for _, node := range nodes {
		info := node.Status.NodeInfo
		described = append(described, record.Node{
			Name:         node.Name,
			Hostname:     hostnameOf(node),
			Architecture: info.Architecture,
			CPUs:         node.Status.Capacity.Cpu().Value(),
			MemoryBytes:  node.Status.Capacity.Memory().Value(),
			InstanceType: node.Labels[corev1.LabelInstanceTypeStable],
			Zone:         node.Labels[corev1.LabelTopologyZone],
			OS:           info.OSImage,
			Kernel:       info.KernelVersion,
			Runtime:      info.ContainerRuntimeVersion,
			Kubelet:      info.KubeletVersion,
		})
	}
	return described
}

func hostnameOf(node corev1.Node) string { return cmp.Or(node.Labels[corev1.LabelHostname], node.Name) }

// Affinity keeps a pod on the given nodes.
func Affinity(hostnames []string) corev1.Affinity {
	onNodes := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: hostnames},
	}}
	return corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{onNodes}},
	}}
}

// PodSpecPatch returns the patch with which Argo keeps a step's pod on the given nodes, or on any if there are none.
func PodSpecPatch(nodes []record.Node, tolerations []corev1.Toleration) (string, error) {
	spec := struct {
		Affinity    *corev1.Affinity    `json:"affinity,omitempty"`
		Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	}{Tolerations: tolerations}
	if len(nodes) > 0 {
		spec.Affinity = new(Affinity(record.Hostnames(nodes)))
	}
	patch, err := json.Marshal(spec)
	return string(patch), err
}

// OffLoadNodes keeps a pod off the labelled load nodes, where no nodes have been chosen.
func OffLoadNodes() corev1.Affinity {
	affinity := Affinity([]string{"load"})
	rule := &affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchExpressions[0]
	rule.Key, rule.Operator = roleLabel, corev1.NodeSelectorOpNotIn
	return affinity
}
