package install_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/install"
	"kneepoint/images/kneepoint/internal/spec/params"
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
				Arguments struct{ Parameters []params.Parameter }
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
	for template, nodes := range map[string]string{"benchmark": "1", "study": "1", "scale-out": "1,2,3"} {
		want := params.Defaults()
		maps.DeleteFunc(want, func(name, _ string) bool { return params.IsSetting(name) })
		want["generator"], want["users"], want["nodes"] = "k6", "100", nodes
		if template == "study" {
			want["variants"] = ""
		}
		if got := defaults[template]; !maps.Equal(got, want) {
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

func TestOnlySettingsGoIntoTheConfigMap(t *testing.T) {
	objects := beside(t, cluster(t, "kube-prometheus"), install.Options{Defaults: map[string]string{
		"generator": "k6", "toolbox-image": "example.com/toolbox:7", "grafana-secret": "123", "kneepoint-image": "example.com/kneepoint:7",
	}})
	settings := objects["ConfigMap/"+params.SettingsName]
	if got := settings.GetDataMap(); len(got) != len(params.Settings()) || got["toolbox-image"] != "example.com/toolbox:7" ||
		settings.GetNamespace() != "kneepoint" || !strings.Contains(settings.MustString(), `grafana-secret: "123"`) {
		t.Error(settings.MustString())
	}
	expectFields(t, objects, map[string]string{
		"WorkflowTemplate/node-benchmarks spec arguments parameters [name=kneepoint-image] value": "example.com/kneepoint:7",
	})
}

// A release's install.yaml is made in this way too.
func TestAKustomizationAboveOursSetsImagesAndSettings(t *testing.T) {
	site := t.TempDir()
	ours, err := filepath.Abs("../../../../kustomize")
	if err == nil {
		ours, err = filepath.Rel(site, ours)
	}
	text := "resources: [" + ours + "]\n" +
		"patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: kneepoint.settings, namespace: kneepoint}, data: {registry: example.com}}'}]\n" +
		"images:\n"
	want := map[string]string{}
	for _, setting := range params.Settings() {
		want[setting.Name] = setting.Default
		if name, tag, _ := strings.Cut(setting.Default, ":"); strings.HasSuffix(setting.Name, "-image") {
			text += "  - {name: " + name + ", newName: example.com/" + setting.Name + "}\n"
			want[setting.Name] = "example.com/" + setting.Name + ":" + tag
		}
	}
	want["registry"] = "example.com"
	if err := errors.Join(err, os.WriteFile(filepath.Join(site, "kustomization.yaml"), []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), site)
	if err != nil {
		t.Fatal(err)
	}
	var got map[string]string
	for _, object := range objects.Resources() {
		if object.GetName() == params.SettingsName {
			got = object.GetDataMap()
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestABadDefaultIsRefused(t *testing.T) {
	if _, err := install.Manifests(install.Options{Defaults: map[string]string{"generater": "k6"}}); err == nil || !strings.Contains(err.Error(), "generator?") {
		t.Error(err)
	}
}
