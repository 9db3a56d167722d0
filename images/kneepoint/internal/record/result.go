// Package record is the saved format of a run: plain types and their JSON. It imports none of the code that fills them in.
package record

import (
	"fmt"
	"slices"
	"time"

	"kneepoint/images/kneepoint/internal/spec"
)

// SchemaVersion is the format that this build writes. Adding a field keeps it; any other change needs a
// new version and a migration in Migrate, since every saved result must stay readable.
const SchemaVersion = 1

// Status is how far a run got.
type Status string

// The statuses.
const (
	Running  Status = "running"
	Complete Status = "complete"
	// Incomplete means that the workflow ended before it had a knee. Its trials are kept.
	Incomplete Status = "incomplete"
)

// Saved is a run of any kind: a Result, or another package's record that is built on one.
type Saved interface {
	// Common returns what every kind of run has, and With the same run with that changed.
	Common() Result
	With(common Result) Saved
	Summary() string
}

// Common returns r.
func (r Result) Common() Result { return r }

// With returns common.
func (Result) With(common Result) Saved { return common }

// Result is one search for a knee.
type Result struct {
	SchemaVersion int       `json:"schema_version"`
	Run           string    `json:"run"`
	Workflow      string    `json:"workflow"`
	WorkflowUID   string    `json:"workflow_uid"`
	Version       string    `json:"kneepoint_version"`
	Status        Status    `json:"status"`
	Started       time.Time `json:"started"`
	Finished      time.Time `json:"finished,omitzero"`
	// Claimed is when the run last got its nodes, from which its time limit counts.
	Claimed time.Time   `json:"claimed,omitzero"`
	Study   *Membership `json:"study,omitempty"`
	// Interruption is why an incomplete run ended.
	Interruption string       `json:"interruption,omitempty"`
	Resumptions  []Resumption `json:"resumptions,omitempty"`

	// Knee is what the trials give, and Queries gave the same from Prometheus. It is nil until the run is complete.
	Knee    *Knee             `json:"knee"`
	Queries map[string]string `json:"queries,omitempty"`
	// Unconfirmed is why PromQL could not be asked. The knee is then from the saved trials alone.
	Unconfirmed string `json:"unconfirmed,omitempty"`
	// Diagnosis says what limits throughput.
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"`
	Noted

	Plan  spec.Plan `json:"plan"`
	Nodes Placement `json:"nodes"`
	// Lanes are absent in a run with one. Lane is set only in what InLane returns.
	Lanes []Lane `json:"lanes,omitempty"`
	Lane  int    `json:"-"`
	// Hardware is by node name.
	Hardware map[string]Hardware `json:"hardware,omitempty"`
	// Power is nil when the nodes have no sensor and no estimate was asked for.
	Power *Meter `json:"power,omitempty"`
	// Images are those that the measured pods ran, with the digests that the nodes resolved.
	Images map[string]string `json:"images,omitempty"`
	// Pods holds each measured pod's identity and restart count, as last seen.
	Pods map[string]string `json:"pods,omitempty"`
	Standing
	// Round is absent once the run has ended.
	Round  Round   `json:"round,omitzero"`
	Resets []Reset `json:"resets,omitempty"`
	Data   *Data   `json:"data,omitempty"`
	Trials []Trial `json:"trials"`
	// Profile is absent without flame-graph=true.
	Profile *Profile `json:"profile,omitempty"`
}

// Reset is one return to new pods and the seeded data.
type Reset struct {
	BeforeTrial int     `json:"before_trial"`
	Lane        int     `json:"lane,omitempty"`
	Seconds     float64 `json:"seconds"`
}

// Resumption is one time that the run went on after an interruption, on a new deployment.
type Resumption struct {
	BeforeTrial int       `json:"before_trial"`
	At          time.Time `json:"at"`
	// Workflow had the run until then.
	Workflow string `json:"workflow"`
	// After is the interruption.
	After string `json:"after,omitempty"`
	// HadKnee means that the run was complete, and went on for a narrower interval.
	HadKnee bool `json:"had_knee,omitempty"`
}

// SinceResumption returns the trials of the latest deployment.
func (r Result) SinceResumption() []Trial {
	if len(r.Resumptions) == 0 {
		return r.Trials
	}
	first := r.Resumptions[len(r.Resumptions)-1].BeforeTrial
	if r.Lane != 0 {
		return Where(r.Trials, func(t Trial) bool { return t.Number >= first })
	}
	return r.Trials[min(first-1, len(r.Trials)):]
}

// InOwnUnit returns a knee of this run with the unit of its rates.
func (r Result) InOwnUnit(k Knee) Knee {
	if r.Plan.Load.Workload == spec.K6Script {
		k.Unit = Iterations
	}
	return k
}

// PowerIsSimulated reports whether the watts come from the lab's stand-in for a sensor.
func (r Result) PowerIsSimulated() bool { return r.Nodes.Lab && r.Power != nil && !r.Power.Estimated }

// ShownMeter is the run's meter as its figures are labelled, so that simulated watts never pass for measured ones.
func (r Result) ShownMeter() *Meter {
	if !r.PowerIsSimulated() {
		return r.Power
	}
	meter := *r.Power
	meter.Source, meter.Estimated = "simulated "+meter.Source, true
	return &meter
}

// AllNotes returns the knee's notes and then the run's.
func (r Result) AllNotes() []string {
	if r.Knee == nil {
		return r.Notes
	}
	return slices.Concat(r.Knee.Notes, r.Notes)
}

// Steers reports whether the search sees the trial at an index. The search takes a series of invalid trials for a rate
// that can't be offered, so it sees only those in which the generator ran out. A resumed run may have better load
// nodes, and tries those rates again.
func (r Result) Steers(index int) bool {
	t, recent := r.Trials[index], index >= len(r.Trials)-len(r.SinceResumption())
	return t.Verdict != Invalid || (recent && !t.SetAside())
}

// Summary is the run's answer in one line.
func (r Result) Summary() string {
	if r.Knee == nil {
		return fmt.Sprintf("No knee: the run is %s, with %d trial(s) saved", r.Status, len(r.Trials))
	}
	summary := fmt.Sprintf("Knee at %s: %s", r.Plan.Load.SLA, r.Knee)
	if r.Knee.SafeRPS != nil {
		summary += ", at which half of the trials pass; the safe rate is " + formatRate(*r.Knee.SafeRPS)
	}
	if r.Unconfirmed != "" {
		summary += "; from the saved trials, not confirmed by PromQL"
	}
	return summary
}
