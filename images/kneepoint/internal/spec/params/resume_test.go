package params

import (
	"maps"
	"strings"
	"testing"
)

func TestAResumedRunKeepsWhatItMeasures(t *testing.T) {
	saved, problems := Parse(map[string]string{"sla": "500ms", "generator": "k6"})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	form := defaultsOf(Form())
	form["resume"] = "earlier"
	for _, c := range []struct {
		submitted map[string]string
		problem   string
	}{
		{map[string]string{"resume": "earlier"}, ""},
		{map[string]string{"resume": "earlier", "sla": " 500ms", "generator": "K6", "rollout-timeout": "1h"}, ""},
		{form, ""},
		{map[string]string{"resume": "earlier", "sla": "2s"}, `sla: the run has "500ms"`},
		{map[string]string{"resume": "earlier", "duraton": "2s"}, "did you mean duration?"},
	} {
		all := Defaults()
		maps.Copy(all, c.submitted)
		p, problems := Resume(saved, c.submitted, all)
		if (len(problems) == 0) != (c.problem == "") || !strings.Contains(problems.Error(), c.problem) {
			t.Errorf("%v gave %v", c.submitted, problems)
		}
		longer := c.submitted["rollout-timeout"] == "1h"
		if p.Load.SLA != saved.Load.SLA || p.Load.Generator != "k6" || p.Parameters["resume"] != "" || (p.RolloutTimeoutS == 3600) != longer {
			t.Errorf("%v gave the plan %+v", c.submitted, p)
		}
	}
	for _, name := range mayChangeOnResume {
		if _, known := Defaults()[name]; !known {
			t.Errorf("there is no parameter %s", name)
		}
	}
}

func TestASettingGivenBesideAWholeFormIsAWish(t *testing.T) {
	saved, _ := Parse(map[string]string{"grafana-link": "https://grafana.example.com"})
	form := defaultsOf(Form())
	form["grafana-link"] = "http://localhost:3000"
	if p, problems := Resume(saved, form, form); len(problems) > 0 || p.Monitoring.GrafanaLink != form["grafana-link"] {
		t.Error(p.Monitoring, problems)
	}
}

func TestAResumedRunNeedsItsPullSecretAgain(t *testing.T) {
	saved, _ := Parse(map[string]string{"pull-secret": "registry"})
	if _, problems := Resume(saved, nil, Defaults()); !strings.Contains(problems.Error(), "must be given again") {
		t.Error(problems)
	}
}

func TestARunOfAReleaseThatCheckedNoRepliesIsNotResumed(t *testing.T) {
	saved, _ := Parse(nil)
	delete(saved.Parameters, "pages")
	if _, problems := Resume(saved, nil, Defaults()); !strings.Contains(problems.Error(), "start a new run") {
		t.Error(problems)
	}
}
