package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	triedIterations  = 5
	longestIteration = time.Minute
)

// tryScript runs a few iterations at once, and measures them. It is enough that one succeeds.
func (s *k6Script) tryScript(ctx context.Context, part *record.Part) error {
	target, _ := url.Parse(s.target()) // It has been validated.
	addresses, err := net.DefaultResolver.LookupHost(ctx, target.Hostname())
	if err != nil {
		return unanswered{fmt.Errorf("the load pod cannot resolve the application's name: %w", err)}
	}
	var seen spec.Iteration
	var elsewhere, firstFault string
	requests, faults, ended, succeeded := map[int]int{}, map[int]string{}, 0, 0
	scenario := map[string]any{
		"executor": "per-vu-iterations", "vus": triedIterations, "iterations": 1, "maxDuration": longestIteration.Milliseconds(), "gracefulStop": 0,
	}
	var tried record.Part
	_, err = s.run(ctx, map[string]any{"trial": scenario}, []string{"ip"}, longestIteration, nil, func(next sample) bool {
		faults[next.vu], firstFault = cmp.Or(faults[next.vu], next.fault()), cmp.Or(firstFault, next.fault())
		switch {
		case next.metric == metricDuration && next.ip != "" && !slices.Contains(addresses, next.ip):
			elsewhere = typeName(next) + " to " + next.ip
		case next.metric == metricDuration:
			requests[next.vu]++
		case next.metric == metricEnded:
			seen = spec.Iteration{LengthS: max(seen.LengthS, next.value/1000), Requests: max(seen.Requests, requests[next.vu])}
			seen.MeanS = seen.LengthS // So few iterations give no true mean.
			if ended++; faults[next.vu] == "" {
				succeeded++
			}
		}
		return elsewhere != ""
	}, &tried)
	switch {
	case err != nil:
	case elsewhere != "":
		err = fmt.Errorf("the script sent %s, which is not the target: after setup(), every request must go to __ENV.BASE_URL", elsewhere)
	case ended < triedIterations:
		err = fmt.Errorf("an iteration of the script takes over %s, which is the limit", longestIteration)
	case succeeded == 0:
		err = unanswered{fmt.Errorf("every iteration of the script failed, the first with %s", brief(firstFault))}
	case seen.Requests == 0:
		err = errors.New("the script's iterations sent no HTTP request")
	}
	if err != nil {
		part.Log = tried.Log
		return err
	}
	// The pods of one trial must agree on its lead-in, so what the run has saved comes first.
	part.Iteration, part.Log = seen, ""
	s.Iteration = cmp.Or(s.Iteration, seen)
	return nil
}
