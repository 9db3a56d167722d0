package install

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	usualNamespace  = "monitoring"
	usualPrometheus = usualNamespace + "/k8s"
	prometheusPort  = 9090
	nameLabel       = "app.kubernetes.io/name"
	partOfLabel     = "app.kubernetes.io/part-of"
	instanceLabel   = "app.kubernetes.io/instance"
)

// Site is how the add-on must fit a cluster's Prometheus. The zero value leaves it as kube-prometheus needs it.
type Site struct {
	// Namespace is Prometheus's, which it selects from unless told otherwise.
	Namespace      string
	ServiceAccount string
	PrometheusURL  string
	// Labels are those by which Prometheus selects objects, by kind.
	Labels map[string]labels.Set
	// Isolated selects the pods of each server, by its name, whose clients a NetworkPolicy already restricts.
	Isolated map[string]labels.Set
	// Taken names others' objects that the add-on would overwrite.
	Taken []string
	// Warnings say what will not work.
	Warnings []string
}

// FindSite reads a cluster's Prometheuses, Namespaces, Services, Deployments and NetworkPolicies, as kubectl prints them.
// choice is the NAMESPACE/NAME of a Prometheus, and is needed only if there are several.
func FindSite(manifests []byte, choice string) (Site, error) {
	found, err := readCluster(manifests)
	if err != nil {
		return Site{}, err
	}
	if len(found.prometheuses) == 0 && choice == "" {
		return Site{Warnings: []string{"the cluster has no Prometheus object, so kube-prometheus's names are assumed"}}, nil
	}
	p, err := choose(found.prometheuses, choice)
	if err != nil {
		return Site{}, err
	}
	site := Site{
		Namespace:      p.Namespace,
		ServiceAccount: cmp.Or(p.Spec.ServiceAccountName, "default"),
		PrometheusURL:  p.url(found.services),
		Labels:         map[string]labels.Set{},
		Isolated:       map[string]labels.Set{},
	}
	site.meetSelectors(p, found.namespaceLabels(p.Namespace))
	if found.isolates(p.Namespace, p.podLabels()) {
		site.Isolated["prometheus"] = labels.Set{nameLabel: "prometheus", instanceLabel: p.Name}
	}
	for _, ours := range []string{"pushgateway", "jaeger"} {
		if found.hasForeign(p.Namespace, ours) {
			site.Taken = append(site.Taken, p.Namespace+"/"+ours)
		}
		if pod := (labels.Set{nameLabel: ours}); found.isolates(p.Namespace, pod) {
			site.Isolated[ours] = pod
		}
	}
	for _, deployment := range found.deployments {
		pod := deployment.Spec.Template.Labels
		isGrafana := deployment.Namespace == p.Namespace && pod[nameLabel] == "grafana" && deployment.Spec.Selector != nil
		if isGrafana && found.isolates(p.Namespace, pod) {
			site.Isolated["grafana"] = deployment.Spec.Selector.MatchLabels
		}
	}
	return site, nil
}

func choose(all []prometheus, choice string) (prometheus, error) {
	if len(all) == 1 && choice == "" {
		return all[0], nil
	}
	var ids []string
	for _, p := range all {
		if p.id() == cmp.Or(choice, usualPrometheus) {
			return p, nil
		}
		ids = append(ids, p.id())
	}
	if choice == "" {
		return prometheus{}, fmt.Errorf("the cluster has several Prometheuses, %s: choose one with PROMETHEUS= or --prometheus",
			strings.Join(ids, " and "))
	}
	return prometheus{}, fmt.Errorf("there is no Prometheus %q; the cluster has %s", choice, cmp.Or(strings.Join(ids, " and "), "none"))
}

func (s *Site) meetSelectors(p prometheus, namespace labels.Set) {
	warn := func(format string, args ...any) {
		s.Warnings = append(s.Warnings, "Prometheus "+p.id()+" "+fmt.Sprintf(format, args...))
	}
	for _, selects := range []struct {
		kind, field         string
		objects, namespaces *metav1.LabelSelector
	}{
		{"ServiceMonitor", "serviceMonitor", p.Spec.ServiceMonitorSelector, p.Spec.ServiceMonitorNamespaceSelector},
		{"PodMonitor", "podMonitor", p.Spec.PodMonitorSelector, p.Spec.PodMonitorNamespaceSelector},
		{"PrometheusRule", "rule", p.Spec.RuleSelector, p.Spec.RuleNamespaceSelector},
	} {
		s.Labels[selects.kind] = satisfying(selects.objects)
		if !matches(selects.objects, labels.Merge(labels.Set{partOfLabel: "kneepoint"}, s.Labels[selects.kind])) {
			warn("will ignore our %ss: set its %sSelector to one that can match them, such as {}", selects.kind, selects.field)
		}
		if selects.namespaces != nil && !matches(selects.namespaces, namespace) {
			warn("will ignore our %ss: its %sNamespaceSelector must match the namespace %s", selects.kind, selects.field, p.Namespace)
		}
	}
	if p.Spec.IgnoreNamespaceSelectors {
		warn("sets ignoreNamespaceSelectors, so it won't scrape the kubelets or a run's pods for us")
	}
	if p.Spec.EnforcedNamespaceLabel != "" {
		warn("sets enforcedNamespaceLabel, so our rules and queries won't see a run's namespace")
	}
}

// satisfying returns the labels that a selector asks for.
func satisfying(selector *metav1.LabelSelector) labels.Set {
	set := labels.Set{}
	if selector == nil {
		return set
	}
	for _, wanted := range selector.MatchExpressions {
		switch {
		case wanted.Operator == metav1.LabelSelectorOpIn && len(wanted.Values) > 0:
			set[wanted.Key] = wanted.Values[0]
		case wanted.Operator == metav1.LabelSelectorOpExists && !set.Has(wanted.Key):
			set[wanted.Key] = "kneepoint"
		}
	}
	maps.Copy(set, selector.MatchLabels)
	return set
}

// matches is false for a nil selector, as it is to the Prometheus Operator.
func matches(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}
