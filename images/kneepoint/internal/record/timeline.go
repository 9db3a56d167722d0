package record

// MaxTimelineSteps bounds a timeline. The steps of a longer trial are several seconds each.
const MaxTimelineSteps = 300

// Timeline is a trial's measured window, step by step. A reply counts in the step in which it came.
type Timeline struct {
	StepS int     `json:"step_s"`
	Sent  []int64 `json:"sent"`
	// Served counts right replies, in time or not, and Failed the wrong ones and broken connections.
	Served []int64 `json:"served"`
	Failed []int64 `json:"failed"`
	// MeanMS and MaxMS are over the served and the failed, and null in a step that has none. wrk2 gives only a mean,
	// which runs from the sending, and none if a connection broke.
	MeanMS []*float64 `json:"mean_ms,omitempty"`
	MaxMS  []*float64 `json:"max_ms,omitempty"`
}

// Steps is the number of steps that all the counts have.
func (t Timeline) Steps() int { return min(len(t.Sent), len(t.Served), len(t.Failed)) }
