package spec

import "slices"

// HighestKnownRate is the highest rate that the run is sure to offer, with the parameter that sets it.
func (p Plan) HighestKnownRate() (rate int, parameter string) {
	parameter, highest := "start-rate", p.Search.StartRPS
	switch {
	case p.Search.Strategy == Sweep && len(p.Search.Rates) == 0:
		// They are missing or unreadable, which has been reported.
	case p.Search.Strategy == Sweep && p.Search.StopAfterFailures > 0:
		parameter, highest = "rates", slices.Min(p.Search.Rates) // It may stop before the others.
	case p.Search.Strategy == Sweep:
		parameter, highest = "rates", slices.Max(p.Search.Rates)
	case p.Deployment.KnownCapacity() > highest:
		parameter, highest = "calibration-capacity", p.Deployment.KnownCapacity()
	}
	return min(highest, p.Search.MaxRPS), parameter
}

// HiddenOverload is the share by which a rate can exceed capacity and still pass a trial of this length.
func (p Plan) HiddenOverload() float64 {
	return p.Load.LoosestSLA().HiddenOverload(float64(p.Search.DurationS))
}
