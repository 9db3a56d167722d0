package dashboards_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"kneepoint/tests/harness/dashboardquery"
)

// rule returns what in a dashboard breaks it.
type rule func(dashboardquery.Dashboard) (offenders []string)

var (
	// The ones in use, of those that Grafana and dashboard-linter both know.
	knownUnits = []string{"none", "short", "locale", "percent", "percentunit", "s", "ms", "µs", "bytes", "Bps", "bps", "pps", "ops", "watt"}

	rateRange     = regexp.MustCompile(`\b(?:rate|irate|increase)\([\w:]+(?:\{[^}]*\})?\[([^\]]*)\]`)
	counter       = regexp.MustCompile(`\w_total\b`)
	variableQuery = regexp.MustCompile(`^query_result\(.+\)$`)
)

// rules are dashboard-linter's for Prometheus, by its names. That PromQL parses is left to the tests that execute it.
var rules = map[string]rule{
	"uneditable-dashboard": ofDashboard(func(d dashboardquery.Dashboard) bool { return d.Editable != nil && !*d.Editable }),
	"template-datasource-rule": hasVariable(func(v dashboardquery.Variable) bool {
		return v.Type == "datasource" && v.Name == "datasource" && v.Label == "Data source" && v.Query == "prometheus"
	}),
	"template-job-rule":                   hasPicker("job"),
	"template-instance-rule":              hasPicker("instance"),
	"template-label-promql-rule":          ofQueryVariables(func(v dashboardquery.Variable) bool { return variableQuery.MatchString(v.Query) }),
	"template-on-time-change-reload-rule": ofQueryVariables(func(v dashboardquery.Variable) bool { return v.Refresh == 2 }),
	"panel-datasource-rule":               ofPanels(func(p dashboardquery.Panel) bool { return p.Datasource.UID == "${datasource}" }),
	"panel-title-description-rule":        ofPanels(func(p dashboardquery.Panel) bool { return p.Title != "" && p.Description != "" }),
	"panel-units-rule":                    ofPanels(func(p dashboardquery.Panel) bool { return slices.Contains(knownUnits, p.FieldConfig.Defaults.Unit) }),
	"panel-no-targets-rule":               ofPanels(func(p dashboardquery.Panel) bool { return len(p.Targets) > 0 }),
	"target-job-rule":                     ofQueries(func(expr string) bool { return strings.Contains(expr, `job=~"$job"`) }),
	"target-instance-rule":                ofQueries(func(expr string) bool { return strings.Contains(expr, `instance=~"$instance"`) }),
	"target-rate-interval-rule": ofQueries(func(expr string) bool {
		return !slices.ContainsFunc(rateRange.FindAllStringSubmatch(expr, -1), func(call []string) bool { return call[1] != "$__rate_interval" })
	}),
	"target-counter-agg-rule": ofQueries(func(expr string) bool { return !counter.MatchString(rateRange.ReplaceAllString(expr, "")) }),
}

func ofDashboard(holds func(dashboardquery.Dashboard) bool) rule {
	return func(d dashboardquery.Dashboard) []string {
		if holds(d) {
			return nil
		}
		return []string{"the dashboard"}
	}
}

func hasVariable(wanted func(dashboardquery.Variable) bool) rule {
	return ofDashboard(func(d dashboardquery.Dashboard) bool { return slices.ContainsFunc(d.Templating.List, wanted) })
}

func hasPicker(name string) rule {
	return hasVariable(func(v dashboardquery.Variable) bool { return v.Name == name && v.Multi && v.AllValue == ".+" })
}

func ofQueryVariables(holds func(dashboardquery.Variable) bool) rule {
	return func(d dashboardquery.Dashboard) (offenders []string) {
		for _, v := range d.Templating.List {
			if v.Type == "query" && !holds(v) {
				offenders = append(offenders, v.Name)
			}
		}
		return offenders
	}
}

func ofPanels(holds func(dashboardquery.Panel) bool) rule {
	return func(d dashboardquery.Dashboard) (offenders []string) {
		for _, p := range d.Panels {
			if p.Type != "row" && !holds(p) {
				offenders = append(offenders, p.Title)
			}
		}
		return offenders
	}
}

func ofQueries(holds func(expr string) bool) rule {
	return ofPanels(func(p dashboardquery.Panel) bool {
		return !slices.ContainsFunc(p.Targets, func(t dashboardquery.Target) bool { return !holds(t.Expr) })
	})
}

func load(t *testing.T) []dashboardquery.Dashboard {
	t.Helper()
	all, err := dashboardquery.Load("kneepoint")
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestDashboardsFollowTheLintersRules(t *testing.T) {
	var config struct {
		Exclusions map[string]struct{ Reason string }
	}
	text, err := os.ReadFile(".lint")
	if err == nil {
		err = yaml.UnmarshalStrict(text, &config)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, exclusion := range config.Exclusions {
		if rules[name] == nil || exclusion.Reason == "" {
			t.Errorf(".lint: %s must be a rule, with a reason", name)
		}
	}
	for _, d := range load(t) {
		for name, offendersIn := range rules {
			if _, excluded := config.Exclusions[name]; !excluded && len(offendersIn(d)) > 0 {
				t.Errorf("%s breaks %s in %q", d.UID, name, offendersIn(d))
			}
		}
	}
}

func TestEveryRuleCanFail(t *testing.T) {
	bad := dashboardquery.Dashboard{Panels: []dashboardquery.Panel{{}, {Targets: []dashboardquery.Target{{Expr: "rate(a_total[5m]) / b_total"}}}}}
	bad.Templating.List = []dashboardquery.Variable{{Type: "query", Query: "up"}}
	for name, offendersIn := range rules {
		if len(offendersIn(bad)) == 0 {
			t.Errorf("%s accepts a dashboard that breaks it", name)
		}
	}
}

func TestPanelsFitTheGridWithoutOverlap(t *testing.T) {
	for _, d := range load(t) {
		for i, p := range d.Panels {
			a := p.GridPos
			if a.W <= 0 || a.X+a.W > 24 {
				t.Errorf("%s: %s is at %+v", d.UID, p.Title, a)
			}
			for _, other := range d.Panels[:i] {
				if b := other.GridPos; a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H {
					t.Errorf("%s: %s overlaps %s", d.UID, p.Title, other.Title)
				}
			}
		}
	}
}

// A variable may have no value, which would leave a title such as "Power: ".
func TestNoTitleHoldsAVariable(t *testing.T) {
	for _, d := range load(t) {
		for _, p := range d.Panels {
			if strings.Contains(p.Title, "$") {
				t.Errorf("%s: %s", d.UID, p.Title)
			}
		}
	}
}

// Grafana queries variables again at each refresh, as the rule on time changes requires, so these follow a run.
func TestDashboardsThatARunLinksToRefresh(t *testing.T) {
	for _, d := range load(t) {
		if d.Refresh == "" && d.UID != "kneepoint-compare" {
			t.Errorf("%s never refreshes", d.UID)
		}
	}
}

func TestPowerIsAlwaysShownWithItsSourceAndOneScope(t *testing.T) {
	power := regexp.MustCompile(`_watts|_per_joule`)
	labelled := ofPanels(func(p dashboardquery.Panel) bool {
		return !slices.ContainsFunc(p.Targets, func(target dashboardquery.Target) bool {
			shown := func(label string) bool {
				return strings.Contains(target.LegendFormat, "{{"+label+"}}") || strings.Contains(target.Expr, `, "`+label+`"`)
			}
			oneScope := shown("scope") || strings.Contains(target.Expr, `scope="$scope"`)
			return power.MatchString(target.Expr) && (!shown("source") || !oneScope)
		})
	})
	for _, d := range load(t) {
		if offenders := labelled(d); len(offenders) > 0 {
			t.Errorf("%s: %q", d.UID, offenders)
		}
	}
}
