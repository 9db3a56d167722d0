package load

import (
	"io"
	"time"

	"kneepoint/images/kneepoint/internal/spec"
)

// Request is one pod's part of one trial.
type Request struct {
	Trial int
	// Part runs from 0 to Pods-1.
	Part int
	// Rate is the total over all pods.
	Rate     int
	Duration time.Duration
	Warmup   time.Duration
	// WorkDir is a writable folder for the scripts. Empty means the system's temporary folder.
	WorkDir string
	// Progress, if set, gets a line at each stage.
	Progress io.Writer
}

// PodRate is the share of the request's rate that its pod offers.
func (r Request) PodRate(c spec.Load) int { return c.PodRate(r.Rate, r.Part) }
