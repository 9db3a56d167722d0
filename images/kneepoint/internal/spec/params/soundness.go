package params

import (
	"errors"
	"fmt"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

const mostHiddenOverload = 0.5

// checkSoundness refuses values that are each valid, and together could give no true knee.
func checkSoundness(p spec.Plan) []error {
	var problems []error
	if planned := spec.SearchLength(p.Search).ExpectedTrials; planned > spec.MaxTrials {
		problems = append(problems, fmt.Errorf("search: %d trials are planned, and the limit is %d", planned, spec.MaxTrials))
	}
	if p.HiddenOverload() > mostHiddenOverload {
		problems = append(problems, fmt.Errorf("duration: in %s a request can hardly be late for a limit of %s; give at least twice the sla, "+
			"and better ten times", spec.Seconds(p.Search.DurationS), p.Load.SLA.Latency()))
	}
	if strings.HasPrefix(p.Load.Workload, "read-") && p.Data.PostsPerUser == 0 {
		problems = append(problems, errors.New("posts-per-user: with none, every read of this workload would be empty"))
	}
	parameter, first := "start-rate", p.Search.StartRPS
	if p.Search.Strategy == spec.Sweep {
		parameter, first = "rates", p.Search.Rates[0]
	}
	if err := p.Load.CheckRate(min(first, p.Search.MaxRPS), spec.Seconds(p.Search.DurationS)); err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", parameter, err))
	}
	return append(problems, checkReach(p)...)
}

// checkReach refuses a run whose load pods are too few for the highest rate that it is known to need.
func checkReach(p spec.Plan) []error {
	highest, parameter := p.HighestKnownRate()
	if err := p.Load.CheckReach(highest); err != nil {
		return []error{fmt.Errorf("%s: %w", parameter, err)}
	}
	return nil
}
