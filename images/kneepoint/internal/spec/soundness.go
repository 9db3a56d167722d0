package spec

import (
	"fmt"
	"slices"

	"kneepoint/images/load"
)

// NoResetNote is the caveat of reset=false.
const NoResetNote = "Trials have no reset, so data growth and backlog from one can affect the next."

// HighestKnownRate is the highest rate that the run is sure to offer, with the parameter that sets it.
func (p Plan) HighestKnownRate() (rate int, parameter string) {
	parameter, highest := "start-rate", p.Search.StartRPS
	switch {
	case p.Search.Strategy == Sweep && p.Search.StopAfterFailures > 0:
		parameter, highest = "rates", slices.Min(p.Search.Rates) // It may stop before the others.
	case p.Search.Strategy == Sweep:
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
	if hidden := p.HiddenOverload(); hidden > TolerableOverload {
		notes = append(notes, fmt.Sprintf("Trials of %s can hide an overload of %.0f%% inside a limit of %s, so the knee may be that much too high.",
			Seconds(p.Search.DurationS), 100*hidden, p.Load.SLA.Latency()))
	}
	readsUserTimelines := p.Load.Workload == load.ReadUserTimeline || p.Load.Workload == load.Mixed
	if p.Load.PageDraw() == UpstreamPages && readsUserTimelines && p.Data.PostsPerUser < Ranks {
		notes = append(notes, fmt.Sprintf("With pages=upstream and %d posts a user, some %.0f%% of reads of a seeded user timeline start past its last post "+
			"and are empty, which raises the knee; pages=existing reads only pages that hold posts.",
			p.Data.PostsPerUser, 100*(1-float64(p.Data.PostsPerUser)/Ranks)))
	}
	return notes
}

func (p Plan) HiddenOverload() float64 {
	return p.Load.SLA.HiddenOverload(float64(p.Search.DurationS))
}
