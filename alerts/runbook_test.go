package alerts_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kneepoint/tests/harness/rulefile"

	"sigs.k8s.io/yaml"
)

const runbook = "docs/reference/alerts.md"

var update = flag.Bool("update", false, "rewrite "+runbook)

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// ruleFiles returns the plain rule files by name.
func ruleFiles(t *testing.T) map[string][]byte {
	files := map[string][]byte{}
	for _, name := range must[[]string](t)(filepath.Glob("*.yaml")) {
		if name != "kustomization.yaml" {
			files[name] = must[[]byte](t)(rulefile.Read(name))
		}
	}
	return files
}

type rule struct {
	Alert               string
	Labels, Annotations map[string]string
}

func rules(t *testing.T) (all []rule) {
	files := ruleFiles(t)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		var parsed struct{ Groups []struct{ Rules []rule } }
		if err := yaml.Unmarshal(files[name], &parsed); err != nil {
			t.Fatal(err)
		}
		for _, group := range parsed.Groups {
			all = append(all, group.Rules...)
		}
	}
	return all
}

const introduction = "# Alerts\n\n<!-- Generated from the annotations in alerts/run.yaml by `make docs`. -->\n\n" +
	"Each alert has the label `run`, looks only at that run's namespace and nodes, and ends with the run.\n" +
	"In Prometheus, `ALERTS{run=\"RUN\"}` shows them over time. Finding a knee breaks the SLA on purpose, so route\n" +
	"`alertname=~\"Kneepoint.*\"` away from anything that pages.\n\n" +
	"A trial's `alerts` names those that fired on samples taken inside its measured window. They never change a verdict.\n" +
	"Alerts labelled `seen=\"verdict\"` fire once a trial is recorded, so they are in no trial's `alerts`.\n\n" +
	"The alerts on a load node's CPU and on other work use the kubelet's counters, which are refreshed every 10 to 20 s,\n" +
	"so a trial under a minute can miss them. The nodes' clocks must agree to within a second or two.\n"

func TestTheReferenceIsUpToDate(t *testing.T) {
	var names []string
	paragraphs := map[string][]string{}
	for _, rule := range slices.DeleteFunc(rules(t), func(r rule) bool { return r.Alert == "" }) {
		name, cause, remedy := rule.Alert, "**Cause**", "**Remedy**: "+rule.Annotations["remedy"]
		if paragraphs[name] == nil {
			names, paragraphs[name] = append(names, name), []string{"## " + name, rule.Annotations["summary"]}
		}
		if seen := rule.Labels["seen"]; seen != "" {
			cause += " with `seen=\"" + seen + "\"`"
		}
		// Two rules of one alert may share a remedy, which then follows both causes.
		earlier := slices.DeleteFunc(paragraphs[name], func(paragraph string) bool { return paragraph == remedy })
		paragraphs[name] = append(earlier, cause+": "+rule.Annotations["cause"], remedy)
	}
	want := introduction
	for _, name := range names {
		want += "\n" + strings.Join(paragraphs[name], "\n\n") + "\n"
	}
	if *update {
		if err := os.WriteFile("../"+runbook, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile("../" + runbook); err != nil || string(got) != want {
		t.Errorf("%s is out of date: run `make docs` (%v)", runbook, err)
	}
}

func TestEveryAlertIsInstalledExplainedTestedAndRecordedInTrials(t *testing.T) {
	read := func(name string) string { return string(must[[]byte](t)(os.ReadFile(name))) }
	var tests string
	for _, name := range must[[]string](t)(filepath.Glob("tests/*.yaml")) {
		tests += read(name)
	}
	var names, withEvidence []string
	for file := range ruleFiles(t) {
		if !strings.Contains(read("kustomization.yaml"), "- "+file) {
			t.Errorf("kustomization.yaml lacks %s", file)
		}
	}
	for _, rule := range rules(t) {
		if rule.Alert == "" {
			withEvidence = append(withEvidence, rule.Labels["alertname"])
			continue
		}
		names = append(names, rule.Alert)
		if got := rule.Annotations["runbook"]; got != runbook+"#"+strings.ToLower(rule.Alert) {
			t.Errorf("%s has the runbook %q", rule.Alert, got)
		}
		if rule.Annotations["cause"] == "" || rule.Annotations["remedy"] == "" {
			t.Errorf("%s lacks a cause or a remedy", rule.Alert)
		}
	}
	if len(names) == 0 {
		t.Fatal("there are no alerts")
	}
	for _, name := range names {
		for lack, has := range map[string]bool{
			"a test in which it fires":    strings.Contains(tests, "alertname: "+name+"\n        exp_alerts:\n"),
			"a test in which it is quiet": strings.Contains(tests, "alertname: "+name+", exp_alerts: []"),
			"a rule for its evidence":     slices.Contains(withEvidence, name),
		} {
			if !has {
				t.Errorf("%s lacks %s", name, lack)
			}
		}
	}
}
