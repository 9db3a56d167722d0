package diagnosis

import (
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Run is the part of a saved run that a diagnosis reads.
type Run struct {
	Knee       *record.Knee
	Nodes      record.Placement
	Deployment spec.Deployment
	Trials     []Trial
}

// Trial is the part of a saved trial that a diagnosis reads.
type Trial struct {
	Number, Rate       int
	Restarts, DataLoss []string
	record.Outcome
	Usage  *record.Usage
	Traces *record.Traces
}
