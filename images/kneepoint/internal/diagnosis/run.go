package diagnosis

import (
	"kneepoint/images/kneepoint/internal/placement"
	"kneepoint/images/kneepoint/internal/render"
	"kneepoint/images/kneepoint/internal/search"
	"kneepoint/images/kneepoint/internal/traces"
	"kneepoint/images/kneepoint/internal/trial"
	"kneepoint/images/kneepoint/internal/usage"
)

// Run is the part of a saved run that a diagnosis reads.
type Run struct {
	Knee       *search.Knee
	Nodes      placement.Placement
	Deployment render.Options
	Trials     []Trial
}

// Trial is the part of a saved trial that a diagnosis reads.
type Trial struct {
	Number, Rate       int
	Restarts, DataLoss []string
	trial.Outcome
	Usage  *usage.Usage
	Traces *traces.Summary
}
