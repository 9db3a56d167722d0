package record

import (
	"fmt"
	"slices"
	"strings"
)

// Code says what a note or a reason is about. Programs go by it, as the text may change. Saved results hold the codes.
type Code string

// The codes of a run's notes.
const (
	NoteLab            Code = "lab"
	NoteNodes          Code = "nodes"
	NoteNoReset        Code = "no-reset"
	NoteShortTrials    Code = "short-trials"
	NoteEmptyReads     Code = "empty-reads"
	NoteNoArtifacts    Code = "no-artifacts"
	NoteMonitoring     Code = "monitoring"
	NoteNoPower        Code = "no-power"
	NoteEstimatedPower Code = "estimated-power"
	NoteUnusedEstimate Code = "unused-estimate"
	NoteNoIdlePower    Code = "no-idle-power"
	NoteRestart        Code = "restart"
	NoteResumed        Code = "resumed"
	NoteUnconfirmed    Code = "unconfirmed"
	NoteGeneratorLimit Code = "generator-limit"
	NoteNoInterval     Code = "no-interval"
	NoteErrorFloor     Code = "error-floor"
	NoteIterations     Code = "iterations"
	NoteTimeLimit      Code = "time-limit"
	NoteLostLane       Code = "lost-lane"
	// NoteCutShort is why a run with a knee ended before it had all the trials that it wanted.
	NoteCutShort Code = "cut-short"
	// NoteStudy is how the other variants of a study bore on a run.
	NoteStudy Code = "study"
	// NoteApplication is what was changed in a user's own application, or what in it blurs the measurement.
	NoteApplication Code = "application"
	// NoteSearch is how the search ended, or what its trials leave in doubt.
	NoteSearch Code = "search"
	// NoteSlowLane names a lane that is clearly slower than the others.
	NoteSlowLane Code = "slow-lane"
	// NoteProfile is why a run that asked for a flame graph has none.
	NoteProfile Code = "profile"
	// NoteTest is what a node benchmark's figure may not show.
	NoteTest Code = "test"
	// Uncoded is for text that a release saved without a code.
	Uncoded Code = "uncoded"
)

// The codes of the reasons for which a trial fails.
const (
	ReasonMissedSLA Code = "missed-sla"
	ReasonLost      Code = "lost-requests"
	ReasonBacklog   Code = "backlog"
	ReasonBroken    Code = "broken"
)

// The codes of the reasons for which a trial is invalid.
const (
	// ReasonLoadPod is a load pod that was lost, didn't start, or didn't offer its share.
	ReasonLoadPod Code = "load-pod"
	// ReasonGenerator is a generator that was the limit. RanOut says of what.
	ReasonGenerator  Code = "generator"
	ReasonFewSamples Code = "few-samples"
	ReasonDisrupted  Code = "disrupted"
	// ReasonUndecided is a record that can't settle the SLA that it is judged by.
	ReasonUndecided Code = "undecided"
)

// Note is a sentence that a reader of the figures should see.
type Note struct {
	Code Code
	Text string
}

// Notef makes a note.
func Notef(code Code, format string, args ...any) Note {
	return Note{code, fmt.Sprintf(format, args...)}
}

// Noted holds notes as they are saved: their texts, and beside those their codes.
type Noted struct {
	Notes []string `json:"notes,omitempty"`
	// NoteCodes has the code of each note.
	NoteCodes []Code `json:"note_codes,omitempty"`
}

// Note adds sentences of one code, each once.
func (n *Noted) Note(code Code, texts ...string) {
	n.Migrate()
	for _, text := range texts {
		if !slices.Contains(n.Notes, text) {
			n.Notes, n.NoteCodes = append(n.Notes, text), append(n.NoteCodes, code)
		}
	}
}

// Notef adds a sentence, once.
func (n *Noted) Notef(code Code, format string, args ...any) {
	n.Note(code, fmt.Sprintf(format, args...))
}

// AddNotes adds notes, each once.
func (n *Noted) AddNotes(notes ...Note) {
	for _, note := range notes {
		n.Note(note.Code, note.Text)
	}
}

// DropNotes removes the notes of some codes.
func (n *Noted) DropNotes(codes ...Code) {
	kept := slices.DeleteFunc(n.CodedNotes(), func(note Note) bool { return slices.Contains(codes, note.Code) })
	*n = Noted{}
	n.AddNotes(kept...)
}

// CodedNotes returns the notes with their codes.
func (n Noted) CodedNotes() (notes []Note) {
	n.Migrate()
	for i, text := range n.Notes {
		notes = append(notes, Note{n.NoteCodes[i], text})
	}
	return notes
}

// NoteOf returns the first note of a code, or nothing.
func (n Noted) NoteOf(code Code) string {
	n.Migrate()
	if i := slices.Index(n.NoteCodes, code); i >= 0 {
		return n.Notes[i]
	}
	return ""
}

// LabNote is among the notes of every run in the lab.
var LabNote = Note{NoteLab, "This ran in the lab, whose nodes share one machine: the figures say nothing about hardware."}

// NoResetNote is the caveat of reset=false.
var NoResetNote = Note{NoteNoReset, "Trials have no reset, so data growth and backlog from one can affect the next."}

// RestartNote names the pods that restarted in the trial.
func (t Trial) RestartNote() Note {
	return Notef(NoteRestart, "Pods restarted in trial %d: %s.", t.Number, strings.Join(t.Restarts, ", "))
}
