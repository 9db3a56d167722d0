package deploy

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestOtherNamespacesReachOnlyTheEntrancesAndTheMetrics(t *testing.T) {
	o := options(t, "")
	o.WorkflowNamespace, o.Barrier = "bench", true
	r := mustRender(t, o)
	equal(t, "first object", r.objects[0].GetKind(), "NetworkPolicy")
	for _, c := range []struct {
		from, workload string
		port           int32
		want           bool
	}{
		{o.Namespace, "user-mongodb", 27017, true},
		{"bench", frontend, 8080, true},
		{"bench", "barrier", 8080, true},
		{"bench", keeper, 8080, true},
		{"bench", "user-mongodb", 27017, false},
		{"bench", "media-frontend", 8080, false},
		{"kneepoint", keeper, 8080, false},
		{"monitoring", "text-service", 9464, true},
		{"monitoring", "text-service", 9090, false},
		{"monitoring", "home-timeline-redis", 6379, false},
	} {
		if got := r.admits(t, c.from, c.workload, c.port); got != c.want {
			t.Errorf("%s reaches %s:%d: %v", c.from, c.workload, c.port, got)
		}
	}
}

// admits reads the NetworkPolicies as their specification says, for a caller without labels.
func (r rendering) admits(t *testing.T, namespace, workload string, port int32) bool {
	selects := func(selector *metav1.LabelSelector, set labels.Set) bool {
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		must(t, err)
		return parsed.Matches(set)
	}
	isolated := false
	for _, object := range r.objects {
		if !isNetworkPolicy(object) {
			continue
		}
		policy := typed[networkingv1.NetworkPolicy](t, object)
		if !selects(&policy.Spec.PodSelector, r.workloads[workload].Spec.Template.Labels) {
			continue
		}
		isolated = true
		for _, rule := range policy.Spec.Ingress {
			from := len(rule.From) == 0 || slices.ContainsFunc(rule.From, func(peer networkingv1.NetworkPolicyPeer) bool {
				if peer.NamespaceSelector == nil {
					return namespace == policy.Namespace
				}
				return selects(peer.NamespaceSelector, labels.Set{corev1.LabelMetadataName: namespace})
			})
			if from && (len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool { return p.Port.IntVal == port })) {
				return true
			}
		}
	}
	return !isolated
}
