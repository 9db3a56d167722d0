package record

import "slices"

// Resource is something that a generator can run out of.
type Resource string

// The resources.
const (
	CPU Resource = "cpu"
	// Connections are wrk2's, or the load pod's ports and socket buffers.
	Connections Resource = "connections"
	// InFlight is room under k6's limit on requests in flight.
	InFlight  Resource = "in-flight"
	OpenFiles Resource = "open-files"
)

// GeneratorLackedCPU reports whether that made the trial invalid.
func (o Outcome) GeneratorLackedCPU() bool {
	return o.Verdict == Invalid && slices.Contains(o.RanOut, CPU)
}

// GeneratorWasTheLimit reports whether the trial is invalid because the generator ran out of something.
// A load pod that was lost, or a generator that didn't start, says nothing about the rate that can be offered.
func (o Outcome) GeneratorWasTheLimit() bool { return o.Verdict == Invalid && len(o.RanOut) > 0 }
