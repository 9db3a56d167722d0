package install_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/install"
	"kneepoint/images/kneepoint/internal/plan"
)

func TestBothTemplatesGetEveryParameterAndTheClustersDefaults(t *testing.T) {
	text, err := install.Manifests(install.Options{Defaults: map[string]string{"generator": "k6", "users": "100"}, Monitoring: true})
	if err != nil {
		t.Fatal(err)
	}
	defaults := map[string]map[string]string{}
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		var object struct {
			Metadata struct{ Name string }
			Spec     struct {
				Arguments struct{ Parameters []plan.Parameter }
			}
		}
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		values := map[string]string{}
		for _, parameter := range object.Spec.Arguments.Parameters {
			values[parameter.Name] = parameter.Default
		}
		defaults[object.Metadata.Name] = values
	}
	for template, nodes := range map[string]string{"benchmark": "1", "scale-out": "1,2,3"} {
		got := defaults[template]
		if len(got) != len(plan.Parameters()) || got["generator"] != "k6" || got["users"] != "100" || got["nodes"] != nodes {
			t.Errorf("%s has %v", template, got)
		}
	}
	if defaults["pushgateway"] == nil {
		t.Error("there is no Pushgateway")
	}
}

// The top kustomization is install.yaml, which is applied and deleted without a look at the cluster.
func TestTheFixedManifestsHoldNoNamespaceAndIsolateOnlyOurOwnPods(t *testing.T) {
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "../../../../kustomize")
	if err != nil {
		t.Fatal(err)
	}
	const selected = "spec.podSelector.matchLabels"
	ours, isolated := map[string]bool{}, []string{}
	for _, object := range objects.Resources() {
		switch object.GetKind() {
		case "Namespace":
			t.Errorf("deleting the manifests would delete the namespace %s", object.GetName())
		case "Deployment", "DaemonSet":
			ours[object.GetName()] = true
		case "NetworkPolicy":
			selector, _ := object.GetFieldValue(selected)
			isolated = append(isolated, fmt.Sprint(selector.(map[string]any)["app.kubernetes.io/name"]))
		}
	}
	for _, name := range isolated {
		if !ours[name] {
			t.Errorf("a policy would shut the other clients out of %s", name)
		}
	}
	if len(isolated) != len(ours) {
		t.Errorf("of our pods %v, only %v have a policy", ours, isolated)
	}
}

func TestABadDefaultIsRefused(t *testing.T) {
	if _, err := install.Manifests(install.Options{Defaults: map[string]string{"generater": "k6"}}); err == nil || !strings.Contains(err.Error(), "generator?") {
		t.Error(err)
	}
}
