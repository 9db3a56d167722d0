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
