package spec

import "time"

// Limits on a run.
const (
	MaxRate = MaxLoadRate
	// MaxTrials keeps a workflow's status inside what Argo can store.
	MaxTrials   = 500
	MaxLoadPods = 64
	// MaxProfiledNodes keeps a result with their profiles inside the limit on a file's size.
	MaxProfiledNodes = 32
	MaxTime          = 6 * time.Hour
	// MaxTimeLimit is a week.
	MaxTimeLimit = 168 * time.Hour
	// MaxReplicas bounds node, replica and worker counts, to catch a typing slip before it reaches the scheduler.
	MaxReplicas = 1000
	// MaxCalibrationCapacity keeps the service time, in whole nanoseconds, within 0.1% of the true one.
	MaxCalibrationCapacity = 1_000_000
)

// Limits on the data that is written.
const (
	MinUsers        = 2
	MaxUsers        = 500_000
	MaxPostsPerUser = 1000
	MaxConcurrency  = 1024
)
