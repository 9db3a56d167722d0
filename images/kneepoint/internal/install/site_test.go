package install_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"kneepoint/images/kneepoint/internal/install"
)

func cluster(t *testing.T, names ...string) string {
	t.Helper()
	var documents []string
	for _, name := range names {
		text, err := os.ReadFile("testdata/" + name + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, string(text))
	}
	return strings.Join(documents, "---\n")
}

// beside returns what would be installed, by Kind/name.
func beside(t *testing.T, cluster string, options install.Options) map[string]*yaml.RNode {
	t.Helper()
	site, err := install.FindSite([]byte(cluster), "")
	if err != nil || len(site.Warnings) > 0 {
		t.Fatal(err, site.Warnings)
	}
	options.Site, options.Monitoring = site, true
	text, err := install.Manifests(options)
	if err != nil {
		t.Fatal(err)
	}
	nodes, err := kio.FromBytes(text)
	if err != nil {
		t.Fatal(err)
	}
	objects := map[string]*yaml.RNode{}
	for _, node := range nodes {
		objects[node.GetKind()+"/"+node.GetName()] = node
	}
	return objects
}

func expectFields(t *testing.T, objects map[string]*yaml.RNode, want map[string]string) {
	t.Helper()
	for place, value := range want {
		path := strings.Fields(place)
		field, err := objects[path[0]].Pipe(yaml.Lookup(path[1:]...))
		if got := yaml.GetValue(field); err != nil || got != value {
			t.Errorf("%s is %q, %v; want %q", place, got, err, value)
		}
	}
}

func addedPolicies(objects map[string]*yaml.RNode) string {
	var servers []string
	for name := range objects {
		if server, added := strings.CutPrefix(name, "NetworkPolicy/kneepoint-to-"); added {
			servers = append(servers, server)
		}
	}
	slices.Sort(servers)
	return strings.Join(servers, " ")
}

func TestBesideTheStackEverythingTakesItsNamespaceLabelsAndNames(t *testing.T) {
	objects := beside(t, cluster(t, "stack"), install.Options{PowerSysfs: "/fake", Defaults: map[string]string{
		"jaeger-url": "none", "kneepoint-image": "example.com/kneepoint:7", "pull-secret": "regcred",
	}})
	const setting = "ConfigMap/kneepoint.settings data "
	expectFields(t, objects, map[string]string{
		setting + "prometheus-url":  "http://kps-prometheus.metrics.svc:9090",
		setting + "pushgateway-url": "http://pushgateway.metrics.svc:9091",
		setting + "otlp-endpoint":   "http://jaeger.metrics.svc:4318",
		setting + "jaeger-url":      "none",
		"ClusterRoleBinding/kneepoint-prometheus-discovery subjects 0 name":            "kps-prometheus",
		"ClusterRoleBinding/kneepoint-prometheus-discovery subjects 0 namespace":       "metrics",
		"ClusterRoleBinding/kneepoint-namespaces subjects 0 namespace":                 "kneepoint",
		"PrometheusRule/kneepoint-run metadata labels release":                         "kps",
		"ServiceMonitor/kneepoint-cadvisor metadata labels release":                    "kps",
		"PodMonitor/socialnetwork metadata labels release":                             "kps",
		"Deployment/jaeger metadata namespace":                                         "metrics",
		"ConfigMap/kneepoint-dashboards metadata labels grafana_dashboard":             "1",
		"DaemonSet/power-exporter spec template spec volumes [name=sys] hostPath path": "/fake",
		"DaemonSet/cpu-exporter spec template spec volumes 0 hostPath path":            "/sys",
		"DaemonSet/cpu-exporter spec template spec containers 0 image":                 "example.com/kneepoint:7",
		"DaemonSet/cpu-exporter spec template spec imagePullSecrets 0 name":            "regcred",
	})
	for name, object := range objects {
		if object.GetNamespace() == "monitoring" {
			t.Errorf("%s stayed in the namespace monitoring", name)
		}
	}
	if got := addedPolicies(objects); got != "" {
		t.Errorf("a first policy would isolate %s", got)
	}
}

func TestPoliciesAreAddedOnlyToPodsThatAreAlreadyIsolated(t *testing.T) {
	objects := beside(t, cluster(t, "kube-prometheus"), install.Options{})
	if got := addedPolicies(objects); got != "grafana prometheus" {
		t.Errorf("beside kube-prometheus: %s", got)
	}
	expectFields(t, objects, map[string]string{
		"ConfigMap/kneepoint.settings data prometheus-url": "http://prometheus-k8s.monitoring.svc:9090",
	})
	for policy, want := range map[string]string{
		"metadata: {name: deny, namespace: metrics}, spec: {podSelector: {}}":                        "grafana jaeger prometheus pushgateway",
		"metadata: {name: deny, namespace: metrics}, spec: {podSelector: {}, policyTypes: [Egress]}": "",
		"metadata: {name: deny, namespace: elsewhere}, spec: {podSelector: {}}":                      "",
		"metadata: {name: kneepoint-to-grafana, namespace: metrics}, spec: {podSelector: {}}":        "",
	} {
		objects := beside(t, cluster(t, "stack")+"---\n{kind: NetworkPolicy, "+policy+"}", install.Options{})
		if got := addedPolicies(objects); got != want {
			t.Errorf("with %s: %q", policy, got)
		}
		if want != "" {
			expectFields(t, objects, map[string]string{
				"NetworkPolicy/kneepoint-to-prometheus spec podSelector matchLabels app.kubernetes.io/instance": "kps-prometheus",
				"NetworkPolicy/kneepoint-to-prometheus spec podSelector matchLabels app.kubernetes.io/part-of":  "",
			})
		}
	}
}

func TestOneOfSeveralPrometheusesIsChosenOrAskedFor(t *testing.T) {
	const other = "---\n{kind: Prometheus, metadata: {name: other, namespace: team}, spec: {routePrefix: /prom/}}"
	for _, c := range []struct{ cluster, choice, want string }{
		{cluster(t, "stack", "kube-prometheus"), "", "http://prometheus-k8s.monitoring.svc:9090"},
		{cluster(t, "stack") + other, "team/other", "http://prometheus-operated.team.svc:9090/prom"},
		{cluster(t, "stack") + other, "", "several Prometheuses, metrics/kps-prometheus and team/other"},
		{cluster(t, "stack"), "kps", `no Prometheus "kps"; the cluster has metrics/kps-prometheus`},
		{"", "", "is empty"},
		{"NAME  AGE\nk8s   3d\n", "", "kubectl get --output yaml"},
	} {
		site, err := install.FindSite([]byte(c.cluster), c.choice)
		if (err == nil && site.PrometheusURL != c.want) || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("got %q, %v; want %s", site.PrometheusURL, err, c.want)
		}
	}
}

func TestSelectorsAreMetOrWarnedAbout(t *testing.T) {
	site, err := install.FindSite([]byte(`{"kind": "Prometheus", "metadata": {"name": "p", "namespace": "n"}, "spec": {
		"serviceMonitorSelector": {"matchExpressions": [
			{"key": "team", "operator": "In", "values": ["perf", "web"]}, {"key": "scrape", "operator": "Exists"}]},
		"podMonitorSelector": {}, "podMonitorNamespaceSelector": {"matchLabels": {"watched": "yes"}}}}`), "")
	if err != nil {
		t.Fatal(err)
	}
	if got := site.Labels["ServiceMonitor"].String(); got != "scrape=kneepoint,team=perf" {
		t.Errorf("ServiceMonitors get %s", got)
	}
	if w := site.Warnings; len(w) != 2 || !strings.Contains(w[0], "podMonitorNamespaceSelector") || !strings.Contains(w[1], "ruleSelector") {
		t.Errorf("warnings: %q", w)
	}
}

func TestTheClustersOwnJaegerIsNotOverwritten(t *testing.T) {
	const service = "---\n{kind: Service, metadata: {name: jaeger, namespace: metrics"
	site, err := install.FindSite([]byte(cluster(t, "stack")+service+"}}"), "")
	if err == nil {
		_, err = install.Manifests(install.Options{Site: site, Monitoring: true})
	}
	if err == nil || !strings.Contains(err.Error(), "overwrite the cluster's own metrics/jaeger") {
		t.Error(err)
	}
	site, err = install.FindSite([]byte(cluster(t, "stack")+service+", labels: {app.kubernetes.io/part-of: kneepoint}}}"), "")
	if err != nil || len(site.Taken) > 0 {
		t.Errorf("an earlier install counts as %v, %v", site.Taken, err)
	}
}
