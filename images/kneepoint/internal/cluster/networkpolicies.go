package cluster

import (
	"context"
	"net/url"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// ServiceOf returns the Service that an address such as http://NAME.NAMESPACE.svc:PORT names, or nothing for any other.
func ServiceOf(address string) (name, namespace string) {
	if parsed, err := url.Parse(address); err == nil {
		if found := serviceHost.FindStringSubmatch(parsed.Hostname()); found != nil {
			return found[1], found[2]
		}
	}
	return "", ""
}

// PoliciesAgainst names, as NAMESPACE/NAME, the NetworkPolicies that keep all pods of a namespace from the Service at an address.
// It explains a connection that has failed, so it names none where it can't tell.
func (c *Cluster) PoliciesAgainst(ctx context.Context, from, address string) []string {
	name, to := ServiceOf(address)
	if name == "" {
		return nil
	}
	service, err := c.Client.CoreV1().Services(to).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil
	}
	server := service.Spec.Selector
	if pods, _ := c.Pods(ctx, to, labels.Set(server).String()); len(pods) > 0 && len(server) > 0 {
		server = pods[0].Labels
	}
	return slices.Concat(c.isolating(ctx, networkingv1.PolicyTypeIngress, to, server, from), c.isolating(ctx, networkingv1.PolicyTypeEgress, from, nil, to))
}

// isolating names the policies that select a pod, if none of them lets it talk with any pod of the other namespace.
func (c *Cluster) isolating(ctx context.Context, direction networkingv1.PolicyType, namespace string, pod labels.Set, other string) (names []string) {
	policies, err := c.Client.NetworkingV1().NetworkPolicies(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	otherNamespace, err := c.Client.CoreV1().Namespaces().Get(ctx, other, metav1.GetOptions{})
	if err != nil {
		return nil
	}
	admitted := func(peer networkingv1.NetworkPolicyPeer) bool {
		if peer.NamespaceSelector == nil {
			return peer.IPBlock == nil && other == namespace
		}
		return selects(*peer.NamespaceSelector, otherNamespace.Labels)
	}
	for _, policy := range policies.Items {
		if !slices.Contains(policy.Spec.PolicyTypes, direction) || !selects(policy.Spec.PodSelector, pod) {
			continue
		}
		for _, peers := range peersByRule(policy.Spec, direction) {
			if len(peers) == 0 || slices.ContainsFunc(peers, admitted) {
				return nil
			}
		}
		names = append(names, namespace+"/"+policy.Name)
	}
	return names
}

func peersByRule(policy networkingv1.NetworkPolicySpec, direction networkingv1.PolicyType) (peers [][]networkingv1.NetworkPolicyPeer) {
	if direction == networkingv1.PolicyTypeIngress {
		for _, rule := range policy.Ingress {
			peers = append(peers, rule.From)
		}
		return peers
	}
	for _, rule := range policy.Egress {
		// A rule for DNS alone often admits every namespace.
		if len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool { return p.Port == nil || p.Port.IntVal != 53 }) {
			peers = append(peers, rule.To)
		}
	}
	return peers
}

func selects(selector metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	return err == nil && parsed.Matches(set)
}
