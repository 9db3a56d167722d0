package spec

import "time"

// MaxCalibrationCapacity keeps the service time, in whole nanoseconds, within 0.1% of the true one.
const MaxCalibrationCapacity = 1_000_000

// Limits on a run.
const (
	MaxRate = MaxLoadRate
	// MaxTrials keeps a workflow's status inside what Argo can store.
	MaxTrials   = 500
	MaxLoadPods = 64
	MaxTime     = 6 * time.Hour
)
