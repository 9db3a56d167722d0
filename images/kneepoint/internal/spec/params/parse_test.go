package params_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/workflows"
)

func mustParse(t *testing.T, values map[string]string) spec.Plan {
	t.Helper()
	parsed, problems := params.Parse(values)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return parsed
}

func profile(t *testing.T, name string) map[string]string {
	t.Helper()
	text, err := workflows.Files.ReadFile("profiles/" + name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := params.ReadFile(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Arguments.Values()
}

func TestValuesAreReadAsPeopleTypeThem(t *testing.T) {
	p := mustParse(t, map[string]string{
		"sla": " 2000ms", "start-rate": "5k", "duration": "1m30s", "sla-percentile": "p99.9", "error-budget": "0%",
		"generator": "WRK2", "reset": "False", "connections": "10%", "warmup": "0s",
	})
	if want := (spec.SLA{LatencyMS: 2000, Percentile: 99.9, ErrorBudget: spec.NoErrors}); p.Load.SLA != want || p.Search.SLA != want {
		t.Errorf("the SLA is %+v", p.Load.SLA)
	}
	if p.Search.StartRPS != 5000 || p.Search.DurationS != 90 || p.Reset || p.Load.ConnectionShare != 0.1 || p.WarmupS != 0 {
		t.Errorf("the plan is %+v", p)
	}
}

func TestEveryProblemIsNamedOnce(t *testing.T) {
	bad := map[string]string{
		"sla": "2", "duration": "1500ms", "nodes": "many", "workload": "browse", "start-rate": "", "users": "1",
		"max-rate": "2000k", "load_pods": "2", "grafana-url": "http://admin:hunter2@grafana:3000", "graph": "reed98",
		"k6-image": "{{workflow.name}}", "generator": "k6", "node-selector": "a b c", "grafana-secret": "Not A Name",
		"search": "sweep", "rates": "1k,fast",
	}
	_, problems := params.Parse(bad)
	delete(bad, "generator")
	delete(bad, "search")
	var named []string
	for _, problem := range problems {
		name, _, _ := strings.Cut(problem.Error(), ":")
		named = append(named, name)
	}
	if slices.Sort(named); !slices.Equal(named, slices.Sorted(maps.Keys(bad))) {
		t.Errorf("named %v in:\n%v", named, problems)
	}
	if text := problems.Error(); strings.Contains(text, "hunter2") || !strings.Contains(text, "did you mean load-pods?") {
		t.Error(text)
	}
}

func TestPlansThatCannotRunAreRefused(t *testing.T) {
	for want, values := range map[string]map[string]string{
		"rates":                {"search": "sweep"},
		"the limit":            {"search": "sweep", "rates": "1000..200000/1000", "repeats": "3"},
		"twice the sla":        {"sla": "30s", "duration": "20s"},
		"too many connections": {"connections": "1000", "start-rate": "150"},
		"at least 5000":        {"search": "sweep", "rates": "10,20", "sla-percentile": "99.99"},
		"would be empty":       {"workload": "read-home-timeline", "posts-per-user": "0"},
		"or pages=upstream":    {"posts-per-user": "0"},
		"calibration-capacity: at 15000/s a limit of 2s allows 30000 requests in flight, and a k6 pod holds 20000: use load-pods=2": {
			"generator": "k6", "app": "calibration", "calibration-capacity": "15000",
		},
		"load-pods=5":            {"generator": "k6", "search": "sweep", "rates": "1k,40k", "load-pods": "4"},
		"start-rate: at 25000/s": {"generator": "k6", "start-rate": "25k", "load-pods": "2"},
		"multiple":               {"search": "sweep", "rates": "1001", "threads": "4"},
	} {
		if _, problems := params.Parse(values); !strings.Contains(problems.Error(), want) {
			t.Errorf("%v gives %v, want %q", values, problems, want)
		}
	}
}

func TestTheRemedyOfARefusalIsAccepted(t *testing.T) {
	mustParse(t, map[string]string{"posts-per-user": "0", "pages": "upstream"})
	mustParse(t, map[string]string{"posts-per-user": "0", "workload": "compose-post"})
	mustParse(t, map[string]string{"generator": "k6", "app": "calibration", "calibration-capacity": "15000", "load-pods": "2"})
}

func TestTheLoadIsFittedToTheGraph(t *testing.T) {
	friends := []int{1, 3, 1, 1}
	for pages, want := range map[string]string{"existing": "28652828", "upstream": ""} {
		p := mustParse(t, map[string]string{"pages": pages, "posts-per-user": "40"})
		if p.Load.FitToFriends(friends); p.Load.Users != 4 || p.Load.HomePosts != want || p.Load.Validate() != nil {
			t.Errorf("%s: got %+v", pages, p.Load)
		}
	}
}

func TestCaveats(t *testing.T) {
	if notes := knee.Caveats(mustParse(t, nil)); len(notes) > 0 {
		t.Errorf("the defaults have the caveats %v", notes)
	}
	notes := fmt.Sprint(knee.Caveats(mustParse(t, map[string]string{"reset": "false", "duration": "10s", "pages": "upstream"})))
	for _, want := range []string{"no reset", "overload of 20%", "90% of reads"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%q lacks %q", notes, want)
		}
	}
}

func TestEveryProfileIsValidWithEitherSearch(t *testing.T) {
	entries, err := fs.ReadDir(workflows.Files, "profiles")
	if err != nil || len(entries) < 6 {
		t.Fatal(entries, err)
	}
	for _, entry := range entries {
		values := profile(t, entry.Name())
		mustParse(t, values)
		values["search"] = "adaptive"
		mustParse(t, values)
	}
}

func TestPublishedProfilesMatchTheirStudies(t *testing.T) {
	type method struct {
		workload                                               string
		threads, connections, firstRate, repeats, seconds, sla int
		share                                                  float64
		aggregate                                              spec.Aggregate
		rule                                                   spec.Rule
		mongoDB, redis                                         string
	}
	for name, want := range map[string]method{
		"ampere-web-services": {"mixed", 10, 1000, 5000, 5, 290, 2000, 0, spec.Geomean, spec.HighestPass, "sharded", "one-cluster"},
		"oci-compose-post":    {"compose-post", 100, 1000, 1000, 5, 290, 2000, 0, spec.Worst, spec.HighestPass, "standalone", "standalone"},
		"home-timeline":       {"read-home-timeline", 100, 0, 71000, 1, 50, 100, 0.1, spec.Geomean, spec.FirstBreak, "standalone", "replicated"},
	} {
		p := mustParse(t, profile(t, name+".yaml"))
		got := method{
			p.Load.Workload, p.Load.Threads, p.Load.Connections, p.Search.Rates[0], p.Search.Repeats, p.Search.DurationS,
			int(p.Load.SLA.LatencyMS), p.Load.ConnectionShare, p.Search.Aggregate, p.Search.Rule, p.Deployment.MongoDB, p.Deployment.Redis,
		}
		if got != want || p.Load.Abort || p.Load.Generator != "wrk2" || p.Load.Pages != "upstream" || p.WarmupS != 0 {
			t.Errorf("%s is %+v", name, got)
		}
	}
	if text := mustParse(t, profile(t, "ampere-web-services.yaml")).Describe(); !strings.Contains(text, "about 135 trials") {
		t.Error(text)
	}
}

func TestPricesAndWattsAreTakenAsPeopleWriteThem(t *testing.T) {
	p, problems := params.Parse(map[string]string{
		"price-per-hour": "$0.64", "units-per-server": "2U", "idle-watts": "110 W", "peak-watts": "252,6", "min-knee": "5k", "jaeger-url": "None",
	})
	if len(problems) > 0 || p.System != (spec.System{PricePerHour: 0.64, UnitsPerServer: 2}) ||
		p.Power.IdleWatts != 110 || p.Power.PeakWatts != 252.6 || p.MinKneeRPS != 5000 || p.Monitoring.JaegerURL != "" {
		t.Errorf("%+v %+v %d %v", p.System, p.Power, p.MinKneeRPS, problems)
	}
	for _, c := range []struct{ given, want string }{
		{"price-per-hour=0", "must be above 0"},
		{"price-per-hour=3 euros", "not a number"},
		{"idle-watts=100", "needs both"},
		{"idle-watts=1kW;peak-watts=2000", "not a number"},
		{"idle-watts=300;peak-watts=200", "must be above idle-watts"},
		{"system-name=two\nlines", "one line"},
	} {
		values, _ := params.ParseAssignments(strings.Split(c.given, ";"))
		if _, problems := params.Parse(values); len(problems) != 1 || !strings.Contains(problems.Error(), c.want) {
			t.Errorf("%q: %v, want %q", c.given, problems, c.want)
		}
	}
}
