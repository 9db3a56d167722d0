package params

// The limits that the manual lists and no other package needs.
const (
	MaxSizes          = mostSizes
	MaxIterations     = maxIterations
	MaxTracesPerTrial = maxTracesPerTrial
)
