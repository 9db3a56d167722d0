package compare_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestApplicationsAreToldApartByDigestAndMixesByTheirShares(t *testing.T) {
	own := func(name, source, digest string) record.Result {
		r := run(name, fitted(90, 100, 110))
		r.Plan.Deployment.App, r.Plan.Deployment.Own = source, &spec.Own{Name: "shop", Digest: "sha256:" + digest}
		return r
	}
	weighed := func(name string, weights ...float64) record.Result {
		r := run(name, fitted(90, 100, 110))
		r.Plan.Load.Requests = r.Plan.Load.Types()
		for i, weight := range weights {
			r.Plan.Load.Requests[i].Weight = weight
		}
		return r
	}
	for _, c := range []struct {
		first, second record.Result
		refusal       string
	}{
		{own("a", "configmap:shop", "aa"), own("b", "https://example.com/shop.git", "aa"), ""},
		{own("a", "configmap:shop", "aa"), own("b", "configmap:shop", "bb"), "application: a has shop@aa; b has shop@bb"},
		{run("a", fitted(90, 100, 110)), weighed("b", 60, 30, 10), ""},
		{run("a", fitted(90, 100, 110)), weighed("b", 1, 1, 2), "compose-post 50%"},
	} {
		_, err := try(t, with(func(*compare.Options) {}), c.first, c.second)
		if (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("got %v, want %q", err, c.refusal)
		}
	}
}

func TestAScriptsRatesAreIterationsAlsoWhenReadBack(t *testing.T) {
	scripted := func(name string) record.Result {
		r := metered(name, fitted(90, 100, 110), 100, 50, record.Meter{Source: "rapl", Scope: record.WholeMachine})
		r.Plan.Load.Workload, r.Plan.System.PricePerHour = spec.K6Script, 1
		r.Knee = new(r.InOwnUnit(*r.Knee))
		return r
	}
	options := with(func(o *compare.Options) { o.TargetRPS = 1000 })
	ofRuns := must(t, options, scripted("a"), scripted("b"))
	for _, c := range []compare.Comparison{ofRuns, must(t, options, render(t, ofRuns, compare.CSV))} {
		wantWords(t, c, "Knee, iterations/s", "Iterations/s per watt", "To serve 1,000 iterations/s")
		if html := strings.ToLower(render(t, c, compare.HTML)); strings.Contains(html, "requests/s") || strings.Contains(html, "requests per") {
			t.Errorf("a rate is given in requests:\n%s", render(t, c, compare.Text))
		}
	}
}
