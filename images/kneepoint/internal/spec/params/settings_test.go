package params

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestTheFormsStartWithWhatMostRunsNeedAndHoldNoSetting(t *testing.T) {
	for first, form := range map[string][]Parameter{
		"app workload sla nodes node-selector generator search start-rate duration ": Form(),
		"suites node-selector node-count iterations test-duration ":                  nodeForm(),
	} {
		var names []string
		for _, field := range form {
			names = append(names, field.Name)
		}
		if !strings.HasPrefix(strings.Join(names, " "), first) || !slices.Equal(names[len(names)-2:], substitutedByArgo) {
			t.Error(names)
		}
		for _, name := range names[:len(names)-2] {
			if kind := name[strings.LastIndex(name, "-")+1:]; IsSetting(name) || slices.Contains([]string{"url", "link", "image", "secret"}, kind) {
				t.Errorf("%s belongs in settings.yaml alone", name)
			}
		}
	}
	for _, name := range slices.Concat(nodeOnlySettings, sharedSettings) {
		if !IsSetting(name) {
			t.Errorf("there is no setting %s", name)
		}
	}
}

func TestEachTemplateTakesItsOwnSettingsUnderItsParameters(t *testing.T) {
	settings := defaultsOf(Settings())
	settings["prometheus-url"], settings["registry"] = "http://cluster:9090", "cluster.example.com"
	for _, c := range []struct{ form, all []Parameter }{{Form(), Parameters()}, {nodeForm(), NodeParameters()}} {
		parameters, want := defaultsOf(c.form), defaultsOf(c.all)
		parameters["registry"] = ""
		want["prometheus-url"] = settings["prometheus-url"]
		if got, problems := WithSettings(parameters, settings); len(problems) > 0 || !maps.Equal(got, want) {
			t.Errorf("got %v, %v\nwant %v", got, problems, want)
		}
	}
}

func TestABadSettingIsNamedAsOneUnlessTheRunDoesNotUseIt(t *testing.T) {
	const source = "the cluster's settings (ConfigMap kneepoint.settings): "
	for _, c := range []struct {
		form              []Parameter
		name, value, want string
	}{
		{Form(), "grafana_link", "http://a", "grafana_link: there is no such setting; did you mean grafana-link?"},
		{Form(), "generator", "k6", "generator: there is no such setting"},
		{Form(), "prometheus-url", "", "prometheus-url: is empty"},
		{Form(), "jaeger-url", "https://me:hunter2@example.com", "jaeger-url: "},
		{Form(), "toolbox-image", "two words", ""},
		{Form(), "registry", "two words", ""},
		{nodeForm(), "toolbox-image", "two words", "toolbox-image: "},
		{nodeForm(), "jaeger-url", "two words", ""},
	} {
		parameters := defaultsOf(c.form)
		parameters["registry"] = "example.com"
		_, problems := WithSettings(parameters, map[string]string{c.name: c.value})
		text := problems.Error()
		if c.want == "" && len(problems) > 0 || c.want != "" && !strings.Contains(text, source+c.want) || strings.Contains(text, "hunter2") {
			t.Errorf("%s=%s gives %s", c.name, c.value, text)
		}
	}
}
