package record

import (
	"slices"
	"strings"
)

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
func (o Outcome) GeneratorLackedCPU() bool { return slices.Contains(o.ranOut(), CPU) }

// GeneratorWasTheLimit reports whether the trial is invalid because the generator ran out of something.
// A load pod that was lost, or a generator that didn't start, says nothing about the rate that can be offered.
func (o Outcome) GeneratorWasTheLimit() bool { return len(o.ranOut()) > 0 }

// earlierReasons are the words by which trials that were saved without RanOut blame the generator.
var earlierReasons = map[string]Resource{
	"the generator was saturated":          CPU,
	"the generator was throttled":          CPU,
	"the load pod got no CPU":              CPU,
	"the generator did not keep up":        CPU,
	"the generator stalled":                CPU,
	"too few connections":                  Connections,
	"cannot assign requested address":      Connections,
	"no buffer space":                      Connections,
	"socket: too many open files":          OpenFiles,
	"open files and the load pod may have": OpenFiles,
}

func (o Outcome) ranOut() (resources []Resource) {
	if o.Verdict != Invalid {
		return nil
	}
	if len(o.RanOut) > 0 {
		return o.RanOut
	}
	reasons := strings.Join(o.Reasons, "\n")
	for words, resource := range earlierReasons {
		if strings.Contains(reasons, words) {
			resources = append(resources, resource)
		}
	}
	return resources
}
