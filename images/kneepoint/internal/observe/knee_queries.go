package observe

import (
	"fmt"
	"regexp"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/spec"
)

// In these queries $name is the series kneepoint_trial_name of one run.
const (
	lost   = `$failed_requests + $unanswered_requests`
	missed = `$late_requests + ` + lost

	// passed is 1 or 0 for each valid trial: the one verdict, from its counts.
	passed = `(` + missed + ` <= bool $allowed_missed_requests) * (` + lost + ` <= bool $allowed_lost_requests)` +
		` * (($unserved_requests{phase="probe"} <= bool $allowed_missed_requests) or $valid) * ((1 - $broken) or $valid)`

	// untrusted selects the trials whose percentile can't be taken at its word.
	untrusted = `(` + lost + ` > $allowed_lost_requests)` +
		` or ((` + passed + `) == 0 and $sla_latency_seconds <= %[1]v)`

	geomeanLatency = `exp(avg by (rate) (ln($sla_latency_seconds)))`
	worstLatency   = `max by (rate) ($sla_latency_seconds)`

	// unserved mirrors knee.Observation.Unserved.
	unserved = `$achieved_rps < $offered_rps * (%[4]v - $sla_latency_seconds / $duration_seconds)`
	// mostMissed selects the rates at which more than half the valid trials failed.
	mostMissed = `2 * count by (rate) ((` + passed + `) == 0 or $sla_latency_seconds > %[3]v) > count by (rate) ($offered_rps)`

	failingRates = `$offered_rps and on (rate) (%[2]s > %[3]v or ` + untrusted + ` or ` + unserved + ` or ` + mostMissed +
		` or ($offered_rps unless $sla_latency_seconds))`

	// Where no rate passes, both rules give the lowest rate, which the knee is below.
	firstBreak  = `max($offered_rps < scalar(min(%s) or vector(+Inf))) or min($offered_rps)`
	highestPass = `max($offered_rps unless (%s)) or min($offered_rps)`
)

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

var seriesName = regexp.MustCompile(`\$(\w+)(?:\{([^}]*)\})?`)

// Queries returns, by name, the PromQL from which a run's knee is computed.
// An adaptive search's fit is beyond PromQL, so only the other strategies have a query named knee.
func Queries(run string, config spec.Search) map[string]string {
	config = config.WithDefaults()
	limit := config.SLA.LatencyMS / 1000
	queries := map[string]string{
		validQuery:    `$valid`,
		durationQuery: `$duration_seconds`,
		passedQuery:   passed,
		lostQuery:     fmt.Sprintf(untrusted, limit),
		latencyQuery:  `$sla_latency_seconds`,
		achievedQuery: `$achieved_rps`,
	}
	switch config.Strategy {
	case spec.Sweep:
		aggregate := map[spec.Aggregate]string{spec.Geomean: geomeanLatency, spec.Worst: worstLatency}[config.Aggregate]
		rule := map[spec.Rule]string{spec.FirstBreak: firstBreak, spec.HighestPass: highestPass}[config.Rule]
		queries[kneeQuery] = fmt.Sprintf(rule, fmt.Sprintf(failingRates, limit, aggregate, limit*(1+knee.Tolerance), knee.ServedShare))
	case spec.Bracket:
		queries[kneeQuery] = fmt.Sprintf(firstBreak, `$offered_rps and (`+passed+`) == 0`)
	case spec.Adaptive:
	}

	for name, query := range queries {
		queries[name] = seriesName.ReplaceAllStringFunc(query, func(reference string) string {
			parts := seriesName.FindStringSubmatch(reference)
			matchers := fmt.Sprintf("run=%q", run)
			if parts[2] != "" {
				matchers += "," + parts[2]
			}
			return "kneepoint_trial_" + parts[1] + "{" + matchers + "}"
		})
	}
	return queries
}
