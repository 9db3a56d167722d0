//go:build e2e

package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/tests/harness/grafanacontract"
)

// twoSureTrials has a CPU limit on one service, which puts the knee far from both 15 requests/s and the failing rate.
func twoSureTrials(limit, failingRate string) []string {
	return []string{
		"search=sweep", "rates=15, " + failingRate, "warmup=2s", "sla=2s", "users=60", "posts-per-user=8",
		"resources=post-storage-service.limits.cpu=" + limit,
	}
}

func startGrafana(t *testing.T) {
	run(t, labScript, "pack", "kneepoint.local/grafana-contract:test", "../harness/grafanacontract/server")
	run(t, "kubectl", "apply", "--filename", "testdata/grafana.yaml")
	run(t, "kubectl", "wait", "pod/grafana-contract", "--namespace", "monitoring", "--for=condition=Ready", "--timeout=3m")
}

func TestBenchmarkFindsTheKneeOfSocialNetwork(t *testing.T) {
	startGrafana(t)
	startPowerSensor(t)
	// A much higher rate would exhaust the machine too, and the diagnosis could name either.
	w := submit(t, "benchmark", append(twoSureTrials("35m", "150"), "duration=30s", "trace-sampling=20%",
		"idle-duration=20s", "price-per-hour=$0.64", "system-name=Lab <1>", "min-knee=10",
		"grafana-url=http://grafana-contract.monitoring.svc:3000", "grafana-secret=grafana-token")...)

	saved := w.result()
	if got := saved.verdicts(); got != "15:pass 150:fail" {
		t.Fatalf("the trials are %s", got)
	}
	if first := saved.validTrials()[0]; first.Failed+first.Unanswered > 0 || len(first.Restarts) > 0 {
		t.Errorf("the light trial lost requests or pods: %+v", first)
	}
	if len(saved.Resets) != len(saved.Trials) {
		t.Errorf("%d resets, want one before each trial", len(saved.Resets))
	}
	w.requireNoNamespace()
	requireExplanation(t, w, saved)

	t.Run("PromQL, the saved trials and the outputs give one knee", func(t *testing.T) {
		folder := t.TempDir()
		run(t, kneepoint, "runs", "get", w.name, "--out", folder)
		knees := map[string]string{"PromQL": queryOne(t, saved.Queries["knee"]), "the workflow's output": w.output("knee-rps")}
		for _, file := range []string{"result.json", "trials.csv"} {
			analysis := run(t, kneepoint, "analyze", filepath.Join(folder, file), "--sla", "2s", "--output", "json")
			knees[file] = fmt.Sprint(decode[struct{ Knee knee }](t, analysis).Knee.RPS)
		}
		for source, rps := range knees {
			if rps != "15" {
				t.Errorf("%s gives %q, want 15", source, rps)
			}
		}
		if bound, high := w.output("knee-bound"), w.output("knee-high"); bound != "exact" || high != "150" || saved.SchemaVersion != 1 {
			t.Errorf("bound %q, high %q, schema_version %d", bound, high, saved.SchemaVersion)
		}
	})

	t.Run("each trial's data was read back, and its generator's output kept", func(t *testing.T) {
		folder := t.TempDir()
		run(t, kneepoint, "runs", "get", w.name, "--out", folder)
		outputs, _ := filepath.Glob(filepath.Join(folder, "generator", "trial-*-pod-0.txt"))
		if seen := saved.validTrials()[0].ComposesSeen; seen < 2 || len(outputs) < 2 {
			t.Errorf("%d composes were seen, and the outputs are %v", seen, outputs)
		}
	})

	t.Run("a compose is traced across the services", func(t *testing.T) {
		if crossed := widestComposeTrace(t, w.name, saved.Started); len(crossed) < 8 {
			t.Errorf("the widest trace crosses only %v", crossed)
		}
	})

	t.Run("Grafana has a region for each trial and a mark for the knee", func(t *testing.T) {
		marks := annotationsOf(t, w.name)
		if len(marks) != len(saved.Trials)+1 {
			t.Fatalf("got %+v", marks)
		}
		if knee := marks[0]; knee.Time != knee.TimeEnd || !slices.Contains(knee.Tags, "kind:knee") || !strings.Contains(knee.Text, "15") {
			t.Errorf("the knee's mark is %+v", knee)
		}
		for i, trial := range saved.Trials {
			region := marks[len(saved.Trials)-i]
			covers := region.Time == trial.Start.UnixMilli() && region.TimeEnd == trial.End.UnixMilli()
			if (!covers && !trial.Start.IsZero()) || !slices.Contains(region.Tags, "verdict:"+trial.Verdict) {
				t.Errorf("trial %d has the region %+v", i+1, region)
			}
		}
	})
}

func instantQuery(t testing.TB, expression string) []struct{ Value [2]any } {
	return decode[struct {
		Data struct{ Result []struct{ Value [2]any } }
	}](t, get(t, os.Getenv("PROMETHEUS_URL")+"/api/v1/query?query="+url.QueryEscape(expression), "")).Data.Result
}

func queryOne(t *testing.T, expression string) string {
	found := instantQuery(t, expression)
	if len(found) != 1 {
		t.Fatalf("%s gives %v", expression, found)
	}
	return fmt.Sprint(found[0].Value[1])
}

func awaitSeries(t testing.TB, expression string) {
	eventually(t, 3*time.Minute, func() error {
		if len(instantQuery(t, expression)) == 0 {
			return fmt.Errorf("%s gives nothing", expression)
		}
		return nil
	})
}

// widestComposeTrace returns the services of the run's compose trace that crosses the most.
func widestComposeTrace(t *testing.T, runID string, since time.Time) []string {
	query := url.Values{
		"query.service_name":   {"compose-post-service"},
		"query.start_time_min": {since.Format(time.RFC3339)},
		"query.start_time_max": {time.Now().UTC().Format(time.RFC3339)},
		"query.num_traces":     {"200"},
	}
	type resourceSpans struct {
		Resource struct {
			Attributes []struct {
				Key   string
				Value struct{ StringValue string }
			}
		}
		ScopeSpans []struct{ Spans []struct{ TraceID string } }
	}
	reply := decode[struct {
		Result struct{ ResourceSpans []resourceSpans }
	}](t, get(t, os.Getenv("JAEGER_URL")+"/api/v3/traces?"+query.Encode(), ""))

	servicesByTrace := map[string][]string{}
	var widest []string
	for _, group := range reply.Result.ResourceSpans {
		attributes := map[string]string{}
		for _, attribute := range group.Resource.Attributes {
			attributes[attribute.Key] = attribute.Value.StringValue
		}
		for _, scope := range group.ScopeSpans {
			for _, span := range scope.Spans {
				services := servicesByTrace[span.TraceID]
				if attributes["kneepoint.run"] == runID && !slices.Contains(services, attributes["service.name"]) {
					services = append(services, attributes["service.name"])
				}
				if servicesByTrace[span.TraceID] = services; len(services) > len(widest) {
					widest = services
				}
			}
		}
	}
	return widest
}

func annotationsOf(t *testing.T, runID string) []grafanacontract.Annotation {
	address := forwardPort(t, "monitoring", "pod/grafana-contract", 3000)
	return decode[[]grafanacontract.Annotation](t, get(t, address+"/api/annotations?tags=run:"+runID, "e2e-token"))
}
