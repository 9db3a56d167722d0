package record

// Round is the work that a workflow has under way. All its turns, over all lanes and variants, run at once.
type Round struct {
	Number int `json:"number"`
	// Profiling means that every search has ended, and the round is only for flame graphs.
	Profiling bool `json:"profiling,omitempty"`
	// Turns are this run's. It has none while it waits for other variants.
	Turns []Turn `json:"turns,omitempty"`
}

// Turn is what one deployment does in a round: a trial, or its own set-up.
type Turn struct {
	Lane  int  `json:"lane,omitempty"`
	SetUp bool `json:"set_up,omitempty"`

	Trial     int   `json:"trial,omitempty"`
	Phase     Phase `json:"phase,omitempty"`
	Rate      int   `json:"rate,omitempty"`
	DurationS int   `json:"duration_s,omitempty"`
	WarmupS   int   `json:"warmup_s,omitempty"`
	Reset     bool  `json:"reset,omitempty"`
	// Stream chooses the seeded requests. It is absent where the trial's number does.
	Stream int `json:"stream,omitempty"`
}

// Membership makes a run one variant of a study. A study has no record but its runs'.
type Membership struct {
	ID      string `json:"id"`
	Variant string `json:"variant"`
	// Variants are all the study's, the baseline first.
	Variants []string `json:"variants"`
	ScaleOut bool     `json:"scale_out,omitempty"`
	// WorkflowUID is of the workflow that ran the study last. A variant may since have been resumed by itself.
	WorkflowUID string `json:"workflow_uid"`
}

// InStudy reports whether the run's workflow runs other variants beside it.
func (r Result) InStudy() bool { return r.Study != nil && r.Study.WorkflowUID == r.WorkflowUID }

// RunsAlone reports whether the run's workflow has a single deployment.
func (r Result) RunsAlone() bool { return !r.InStudy() && len(r.Lanes) == 0 }
