package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/generator"
	"kneepoint/images/kneepoint/internal/search"
	"kneepoint/images/kneepoint/internal/trial"
	"kneepoint/images/load"
)

const mostHiddenOverload = 0.5

// NoResetNote is the caveat of reset=false.
const NoResetNote = "Trials have no reset, so data growth and backlog from one can affect the next."

// checkSoundness refuses values that are each valid, and together could give no true knee.
func (p Plan) checkSoundness() []error {
	var problems []error
	if planned := search.Length(p.Search).ExpectedTrials; planned > MaxTrials {
		problems = append(problems, fmt.Errorf("search: %d trials are planned, and the limit is %d", planned, MaxTrials))
	}
	if p.hiddenOverload() > mostHiddenOverload {
		problems = append(problems, fmt.Errorf("duration: in %s a request can hardly be late for a limit of %s; give at least twice the sla, "+
			"and better ten times", Seconds(p.Search.DurationS), p.Load.SLA.Latency()))
	}
	if strings.HasPrefix(p.Load.Workload, "read-") && p.Data.PostsPerUser == 0 {
		problems = append(problems, errors.New("posts-per-user: with none, every read of this workload would be empty"))
	}
	parameter, first := "start-rate", p.Search.StartRPS
	if p.Search.Strategy == search.Sweep {
		parameter, first = "rates", p.Search.Rates[0]
	}
	if err := p.Load.CheckRate(min(first, p.Search.MaxRPS), Seconds(p.Search.DurationS)); err != nil {
		problems = append(problems, fmt.Errorf("%s: %w", parameter, err))
	}
	return append(problems, p.checkReach()...)
}

// checkReach refuses a run whose load pods are too few for the highest rate that it is known to need.
func (p Plan) checkReach() []error {
	highest, parameter := p.HighestKnownRate()
	if err := p.Load.CheckReach(highest); err != nil {
		return []error{fmt.Errorf("%s: %w", parameter, err)}
	}
	return nil
}

// HighestKnownRate is the highest rate that the run is sure to offer, with the parameter that sets it.
func (p Plan) HighestKnownRate() (rate int, parameter string) {
	parameter, highest := "start-rate", p.Search.StartRPS
	switch {
	case p.Search.Strategy == search.Sweep && p.Search.StopAfterFailures > 0:
		parameter, highest = "rates", slices.Min(p.Search.Rates) // It may stop before the others.
	case p.Search.Strategy == search.Sweep:
		parameter, highest = "rates", slices.Max(p.Search.Rates)
	case !p.Seeded() && p.Deployment.CalibrationCapacity > highest:
		parameter, highest = "calibration-capacity", p.Deployment.CalibrationCapacity
	}
	return min(highest, p.Search.MaxRPS), parameter
}

// Caveats are what a reader of the run's knee should know about its plan.
func (p Plan) Caveats() []string {
	var notes []string
	if !p.Reset {
		notes = append(notes, NoResetNote)
	}
	if hidden := p.hiddenOverload(); hidden > trial.TolerableOverload {
		notes = append(notes, fmt.Sprintf("Trials of %s can hide an overload of %.0f%% inside a limit of %s, so the knee may be that much too high.",
			Seconds(p.Search.DurationS), 100*hidden, p.Load.SLA.Latency()))
	}
	readsUserTimelines := p.Load.Workload == load.ReadUserTimeline || p.Load.Workload == load.Mixed
	if p.Load.PageDraw() == generator.UpstreamPages && readsUserTimelines && p.Data.PostsPerUser < generator.Ranks {
		notes = append(notes, fmt.Sprintf("With pages=upstream and %d posts a user, some %.0f%% of reads of a seeded user timeline start past its last post "+
			"and are empty, which raises the knee; pages=existing reads only pages that hold posts.",
			p.Data.PostsPerUser, 100*(1-float64(p.Data.PostsPerUser)/generator.Ranks)))
	}
	return notes
}

func (p Plan) hiddenOverload() float64 {
	return p.Load.SLA.HiddenOverload(float64(p.Search.DurationS))
}
