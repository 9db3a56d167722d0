package record

import "time"

// Trial is one rate offered for one duration.
type Trial struct {
	// Number counts from 1, invalid trials included.
	Number    int   `json:"trial"`
	Phase     Phase `json:"phase"`
	Rate      int   `json:"rate"`
	DurationS int   `json:"duration_s"`
	WarmupS   int   `json:"warmup_s"`
	// Lane counts from 1, and is absent in a run with one lane.
	Lane int `json:"lane,omitempty"`
	// Restarts names the application's pods that restarted or went since the previous trial or reset.
	Restarts []string `json:"restarts,omitempty"`
	// Disruptions are what happened to the measured pods or nodes, and made the trial invalid. The search never sees such a trial.
	Disruptions []string  `json:"disruptions,omitempty"`
	Recorded    time.Time `json:"recorded"`
	// Doubts are the kinds of trouble in the trial that the rate, as well as the cluster, could have caused.
	Doubts []Doubt `json:"doubts,omitempty"`
	// DataLoss is what reads through the front end found missing after the trial.
	DataLoss []string `json:"data_loss,omitempty"`
	// WritesSeen is the application's count of the writes that it then held, beyond the data that it began with.
	WritesSeen *int `json:"composes_seen,omitempty"`
	Outcome

	Usage  *Usage        `json:"usage,omitempty"`
	Power  *PowerReading `json:"power,omitempty"`
	Traces *Traces       `json:"traces,omitempty"`
	// Alerts names those that fired during the trial.
	Alerts []string `json:"alerts,omitempty"`
}

// Doubt is a kind of trouble that makes a trial invalid once, and is blamed on the rate if its repeat has it too.
type Doubt string

// The doubts.
const (
	// Breakage is a crash, or lost data.
	Breakage Doubt = "breakage"
	// Outage is a node that didn't answer Prometheus, or a client that was cut off from the cluster.
	Outage Doubt = "outage"
)

// SetAside reports whether the trial is invalid for a reason that has nothing to do with its rate, such as a lost pod.
func (t Trial) SetAside() bool {
	return t.Verdict == Invalid && (len(t.Disruptions) > 0 || !t.GeneratorWasTheLimit())
}

// Phase is the part that a trial plays in a search.
type Phase string

// The phases.
const (
	// Probe is a short trial that only shows where to look.
	Probe Phase = "probe"
	// Deciding is a full-length trial that the knee rests on. Every bracket and sweep trial is one.
	Deciding Phase = "deciding"
	// Profiled is the trial of a Profile, which is never among a run's Trials.
	Profiled Phase = "profiled"
)
