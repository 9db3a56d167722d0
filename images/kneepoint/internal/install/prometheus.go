package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// prometheus has the fields of the Prometheus Operator's resource that the add-on depends on.
type prometheus struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ServiceAccountName, RoutePrefix, PortName, EnforcedNamespaceLabel string

		ServiceMonitorSelector, ServiceMonitorNamespaceSelector *metav1.LabelSelector
		PodMonitorSelector, PodMonitorNamespaceSelector         *metav1.LabelSelector
		RuleSelector, RuleNamespaceSelector                     *metav1.LabelSelector

		IgnoreNamespaceSelectors bool
		PodMetadata              struct{ Labels map[string]string }
		Web                      struct{ TLSConfig *struct{} }
	}
}

func (p prometheus) id() string { return p.Namespace + "/" + p.Name }

// podLabels are those that the Prometheus Operator gives its pods.
func (p prometheus) podLabels() labels.Set {
	return labels.Merge(p.Spec.PodMetadata.Labels, labels.Set{
		nameLabel: "prometheus", instanceLabel: p.Name, "app.kubernetes.io/managed-by": "prometheus-operator",
		"prometheus": p.Name, "operator.prometheus.io/name": p.Name, "operator.prometheus.io/shard": "0",
	})
}

// url goes through a Service of this Prometheus, or else through the headless one that the operator always makes.
func (p prometheus) url(services []corev1.Service) string {
	name, port := "prometheus-operated", int32(prometheusPort)
	for _, service := range services {
		if service.Namespace != p.Namespace || service.Spec.ClusterIP == corev1.ClusterIPNone || len(service.Spec.Selector) == 0 ||
			!labels.SelectorFromSet(service.Spec.Selector).Matches(p.podLabels()) {
			continue
		}
		if i := slices.IndexFunc(service.Spec.Ports, p.isWebPort); i >= 0 {
			name, port = service.Name, service.Spec.Ports[i].Port
			break
		}
	}
	scheme := "http"
	if p.Spec.Web.TLSConfig != nil {
		scheme = "https"
	}
	return strings.TrimRight(fmt.Sprintf("%s://%s.%s.svc:%d/%s", scheme, name, p.Namespace, port, strings.Trim(p.Spec.RoutePrefix, "/")), "/")
}

func (p prometheus) isWebPort(port corev1.ServicePort) bool {
	if port.TargetPort.StrVal != "" {
		return port.TargetPort.StrVal == cmp.Or(p.Spec.PortName, "web")
	}
	return cmp.Or(port.TargetPort.IntVal, port.Port) == prometheusPort
}
