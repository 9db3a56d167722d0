package params_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// hostile is text that a shell, Kubernetes, Argo, YAML or Prometheus would act on.
var hostile = []string{
	`a"b`, `a'b`, "`id`", `a\b`, "$(id)", "${HOME}", "{{workflow.name}}", "{{=1+1}}", "a\nkind: Secret", "a\r\n- b",
	`"}or(vector(1))#`, `"} or up{job=~".+`,
}

// freeText are the parameters that take any text. Every other must refuse all that is hostile.
var freeText = []string{"system-name", "baseline-node"}

// examples are valid values that hostile text can hide in, for the parameters whose default is no such value.
var examples = map[string]string{
	"error-budget": "1%", "max-rate": "5k", "rates": "1k,2k", "threads": "4", "connections": "100", "min-knee": "5k",
	"graph": "https://example.com/edges configmap:edges", "replicas": "text-service=2", "nginx-workers": "2",
	"resources": "text-service.limits.cpu=1", "images": "mongo=example.com/mongo:7", "registry": "example.com/mirror",
	"overlay": "https://example.com/r.git//tuning https://example.com/r.git?ref=v1", "upstream-source": "https://example.com/a.tgz",
	"charts": "oci://example.com/charts", "grafana-url": "http://grafana http://grafana/a", "grafana-link": "http://grafana/a",
	"node-selector": "a=b", "load-node-selector": "a=b", "tolerations": "a a=b a=b:NoSchedule", "price-per-hour": "1",
	"prometheus-secret": "a", "grafana-secret": "a", "pull-secret": "a", "custom-suites": "mine", "node-count": "2", "test-duration": "5s",
}

type parsed struct {
	spec.Plan
	Benchmarks nodebench.Plan
}

func (p parsed) run() nodebench.Result {
	return nodebench.Result{Result: record.Result{Run: "run", Plan: p.Plan}, Benchmarks: p.Benchmarks}
}

// forEveryParameter calls test with the function that parses one parameter's value in its template.
func forEveryParameter(t *testing.T, test func(t *testing.T, parameter params.Parameter, parse func(string) (parsed, params.Problems))) {
	for _, parameter := range params.Parameters() {
		t.Run("benchmark/"+parameter.Name, func(t *testing.T) {
			test(t, parameter, func(value string) (parsed, params.Problems) {
				p, problems := params.Parse(map[string]string{parameter.Name: value})
				return parsed{Plan: p}, problems
			})
		})
	}
	for _, parameter := range params.NodeParameters() {
		t.Run("node-benchmarks/"+parameter.Name, func(t *testing.T) {
			test(t, parameter, func(value string) (parsed, params.Problems) {
				p, benchmarks, problems := suite.ParsePlan(map[string]string{parameter.Name: value}, func(string) (string, error) {
					return "{suite: mine, tests: [{name: own, image: 'example.com/tool:1', command: [x], pattern: (x), metric: m, unit: u, better: more}]}", nil
				})
				return parsed{p, benchmarks}, problems
			})
		})
	}
}

func names(problems params.Problems, parameter string) bool {
	return slices.ContainsFunc(problems, func(problem error) bool { return strings.HasPrefix(problem.Error(), parameter+": ") })
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestHostileTextIsRefusedByName(t *testing.T) {
	forEveryParameter(t, func(t *testing.T, parameter params.Parameter, parse func(string) (parsed, params.Problems)) {
		if slices.Contains(freeText, parameter.Name) {
			return
		}
		values := slices.Clone(hostile)
		for valid := range strings.FieldsSeq(parameter.Default + " " + examples[parameter.Name]) {
			if _, problems := parse(valid); len(problems) > 0 {
				t.Fatalf("the example %q is refused: %v", valid, problems)
			}
			for _, text := range hostile {
				values = append(values, valid+text, text+valid)
			}
		}
		for _, value := range values {
			if _, problems := parse(value); !names(problems, parameter.Name) {
				t.Errorf("%q is not refused by name: %v", value, problems)
			}
		}
	})
}

// The manifests, the load's settings, the queries and the values that check hands to Argo are all made from a plan's
// other fields, so none of them can hold the text.
func TestFreeTextReachesOnlyItsOwnFieldAndLabel(t *testing.T) {
	forEveryParameter(t, func(t *testing.T, parameter params.Parameter, parse func(string) (parsed, params.Problems)) {
		if !slices.Contains(freeText, parameter.Name) {
			return
		}
		plain, _ := parse("plain")
		plain.Assign("run")
		for _, text := range hostile {
			p, problems := parse(text)
			if names(problems, parameter.Name) && strings.Contains(text, "\n") {
				continue
			}
			p.Assign("run")
			quoted := asJSON(t, text)
			if got, want := asJSON(t, p), strings.ReplaceAll(asJSON(t, plain), `"plain"`, quoted); got != want || len(problems) > 0 || strings.Count(got, quoted) != 2 {
				t.Errorf("%q is not just a parameter and one field: %v in %s", text, problems, got)
			}
			run := p.saved()
			if got, want := exposed(t, p), exposed(t, plain); got != want {
				t.Errorf("%q changes %s\ninto %s", text, want, got)
			}
			if labels := pushedLabels(t, run); !slices.Contains(labels, text) {
				t.Errorf("%q is not a label's whole value among %q", text, labels)
			}
		}
	})
}

// exposed is what Kubernetes, Argo or Prometheus interprets: the sources of manifests and of `setup`, outputs and queries.
func exposed(t *testing.T, p parsed) string {
	run := p.saved()
	return asJSON(t, []any{p.Deployment, p.Load, p.LoadImage, p.DeployImage, p.run().Jobs(), run.Summary(), publish.RunLink(run), observe.Queries("run", p.Search)})
}

func pushedLabels(t *testing.T, run record.Saved) (values []string) {
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		decoder := expfmt.SampleDecoder{Dec: expfmt.NewDecoder(r.Body, expfmt.ResponseFormat(r.Header)), Opts: &expfmt.DecodeOptions{}}
		for samples := (model.Vector{}); decoder.Decode(&samples) == nil; {
			for _, value := range samples[0].Metric {
				values = append(values, string(value))
			}
		}
	}))
	defer gateway.Close()
	if _, err := publish.Push(t.Context(), gateway.URL, run); err != nil {
		t.Fatal(err)
	}
	return values
}

func TestCredentialsAreRefusedAndNeverRepeated(t *testing.T) {
	const secret = "hunter2"
	urls := []string{
		"https://me:hunter2@example.com/a", "https://hunter2@example.com/a", "me:hunter2@example.com/a", "ftp://me:hunter2@example.com",
		"https://me:hunter2%@example.com/a", "https://me:1/hunter2@example.com/a", "https://example.com/a?token=hunter2",
		"https://example.com/a?ref=v1&X-Amz-Signature=hunter2", "https://example.com/a?hunter2", "https://example.com/a#hunter2",
	}
	tried := 0
	forEveryParameter(t, func(t *testing.T, parameter params.Parameter, parse func(string) (parsed, params.Problems)) {
		var values []string
		switch _, problems := parse("https://example.com/a"); {
		case len(problems) == 0 && !slices.Contains(freeText, parameter.Name):
			values = urls
		case strings.HasSuffix(parameter.Name, "-image") || parameter.Name == "registry":
			values = []string{"me:hunter2@example.com/a:1", "https://me:hunter2@example.com/a"}
		case parameter.Name == "images":
			values = []string{"mongo=me:hunter2@example.com/mongo:7"}
		}
		for _, value := range values {
			tried++
			p, problems := parse(value)
			if !names(problems, parameter.Name) || strings.Contains(problems.Error(), secret) {
				t.Errorf("%q gives %v", value, problems)
			}
			// The check step goes on to try these addresses, to name every problem at once.
			if used := asJSON(t, []any{p.Data, p.Monitoring}); strings.Contains(used, secret) {
				t.Errorf("%q would be requested: %s", value, used)
			}
		}
	})
	if tried < 15*len(urls) {
		t.Errorf("only %d values were tried, so some URL parameters were not recognised", tried)
	}
}

func TestNoParameterAimsTheLoadElsewhere(t *testing.T) {
	forEveryParameter(t, func(t *testing.T, _ params.Parameter, parse func(string) (parsed, params.Problems)) {
		for _, value := range []string{"shop.example", "http://shop.example"} {
			p, _ := parse(value)
			p.Assign("run")
			var hosts []string
			for _, job := range p.run().Jobs() {
				for _, server := range job.Test.Servers {
					job.Nodes = 2
					hosts = append(hosts, job.Hosts(server, "node")...)
				}
			}
			if p.Deployment.App != "" {
				hosts = []string{strings.TrimSuffix(p.Load.TargetURL, ":8080"), strings.TrimSuffix(p.Load.GateURL, ":8080/gate/")}
			}
			for _, host := range hosts {
				if !strings.HasSuffix(host, ".kp-run.svc") || strings.Contains(host, "shop") {
					t.Errorf("%q sends load to %s", value, host)
				}
			}
		}
	})
}

func (p parsed) saved() record.Saved {
	if p.Deployment.App == "" {
		return p.run()
	}
	return p.run().Result
}
