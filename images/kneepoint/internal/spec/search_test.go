package spec_test

import (
	"testing"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func TestTheTemplateShowsTheSearchsDefaults(t *testing.T) {
	plan, problems := params.Parse(nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	search := plan.Search
	for name, c := range map[string]struct{ template, constant any }{
		"search":          {search.Strategy, spec.DefaultStrategy},
		"probe-duration":  {search.ProbeDurationS, spec.DefaultProbeDurationS},
		"deciding-trials": {search.DecidingTrials, spec.DefaultDecidingTrials},
		"bracket-trials":  {search.MaxTrials, spec.DefaultMaxTrials},
		"invalid-repeats": {search.MaxInvalid, spec.DefaultMaxInvalid},
		"repeats":         {search.Repeats, spec.DefaultRepeats},
		"aggregate":       {search.Aggregate, spec.DefaultAggregate},
		"rule":            {search.Rule, spec.DefaultRule},
		"sla":             {search.SLA.LatencyMS, spec.DefaultSLA.LatencyMS},
		"sla-percentile":  {search.SLA.Percentile, spec.DefaultSLA.Percentile},
	} {
		if c.template != c.constant {
			t.Errorf("%s defaults to %v in the template, and to %v in spec", name, c.template, c.constant)
		}
	}
}
