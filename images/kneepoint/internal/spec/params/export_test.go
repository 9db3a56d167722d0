package params

// The limits that the manual lists and no other package needs.
const (
	MaxIterations     = maxIterations
	MaxTracesPerTrial = maxTracesPerTrial
)
