package observe

import (
	"cmp"

	"kneepoint/images/kneepoint/internal/plumbing/embedded"

	_ "embed"
	"fmt"
	"os"
	"strconv"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/spec"
)

//go:embed knee_queries.yaml
var kneeQueriesYAML []byte

// Names of the queries.
const (
	validQuery    = "valid"
	durationQuery = "duration"
	passedQuery   = "passed"
	lostQuery     = "spoilt" // Saved results have this name.
	latencyQuery  = "latency"
	achievedQuery = "achieved"
	kneeQuery     = "knee"
)

// Queries returns, by name, the PromQL from which a run's knee is computed.
// An adaptive search's fit is beyond PromQL, so only the other strategies have a query named knee.
func Queries(run string, config spec.Search) map[string]string {
	config = config.WithDefaults()
	limit := config.SLA.LatencyMS / 1000
	parts := embedded.YAML[map[string]string](kneeQueriesYAML)
	parts["limit"], parts["tolerated_limit"] = fmt.Sprint(limit), fmt.Sprint(limit*(1+knee.Tolerance))
	parts["served_share"], parts["aggregate"] = fmt.Sprint(knee.ServedShare), parts[string(config.Aggregate)]
	var expand func(name string) string
	expand = func(name string) string {
		if name == "run" {
			return strconv.Quote(run)
		}
		return os.Expand(cmp.Or(parts[name], "kneepoint_trial_"+name+"{run=$run}"), expand)
	}

	queries := map[string]string{
		validQuery:    expand("valid"),
		durationQuery: expand("duration_seconds"),
		passedQuery:   expand("passed"),
		lostQuery:     expand("untrusted"),
		latencyQuery:  expand("sla_latency_seconds"),
		achievedQuery: expand("achieved_rps"),
	}
	switch config.Strategy {
	case spec.Sweep:
		parts["failing"] = parts["failing_in_sweep"]
		queries[kneeQuery] = expand(string(config.Rule))
	case spec.Bracket:
		parts["failing"] = parts["failing_in_bracket"]
		queries[kneeQuery] = expand(string(spec.FirstBreak))
	case spec.Adaptive:
	}
	return queries
}
