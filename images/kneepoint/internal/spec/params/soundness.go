package params

import (
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

const mostHiddenOverload = 0.5

// checkSoundness refuses values that are each valid, and together could give no true knee.
func checkSoundness(p spec.Plan) []error {
	var problems spec.Checks
	planned := spec.SearchLength(p.Search).ExpectedTrials
	problems.Require(planned <= spec.MaxTrials, "search", "%d trials are planned, and the limit is %d", planned, spec.MaxTrials)
	problems.Require(p.HiddenOverload() <= mostHiddenOverload, "duration", "in %s a request can hardly be late for a limit of %s; "+
		"give at least twice the sla, and better ten times", spec.Seconds(p.Search.DurationS), p.Load.LoosestSLA().Latency())
	problems.Require(p.Search.Strategy != spec.Sweep || p.Load.LoosestSLA() == p.Load.SLA, "sla", "a sweep holds the percentile of all "+
		"requests to it, so no request's own can be longer: give sla=%s, and the quicker requests their own", p.Load.LoosestSLA().Latency())
	problems.Require(!strings.HasPrefix(p.Load.Workload, "read-") || p.Data.PostsPerUser != 0, "posts-per-user", "with none, every read of this workload would be empty")
	problems.Blame("time-limit", spec.Study{{Plan: p}}.CheckTimeLimit())
	parameter, first := "start-rate", p.Search.StartRPS
	if p.Search.Strategy == spec.Sweep {
		parameter, first = "rates", p.Search.Rates[0]
	}
	problems.Blame(parameter, p.Load.CheckRate(min(first, p.Search.MaxRPS), spec.Seconds(p.Search.DurationS)))
	highest, parameter := p.HighestKnownRate()
	problems.Blame(parameter, p.Load.CheckReach(highest))
	return problems
}
