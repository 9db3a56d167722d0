package record

import (
	"maps"
	"slices"
	"strings"
)

// Format 1 was first saved without codes. This file gives them to such a result, and is the only one that matches on English.

// uncodedNotes are the opening words of the notes that a program needs to know.
var uncodedNotes = map[string]Code{
	"This ran in the lab":        NoteLab,
	"Trials have no reset":       NoteNoReset,
	"Power is not measured":      NoteNoPower,
	"Power is an estimate":       NoteEstimatedPower,
	"Idle power is not measured": NoteNoIdlePower,
	"Pods restarted in trial":    NoteRestart,
	"Low and high are":           NoteNoInterval,
}

// uncodedShortages are the words by which a trial that was saved without RanOut blames the generator.
var uncodedShortages = map[string]Resource{
	"the generator was saturated":          CPU,
	"the generator was throttled":          CPU,
	"the load pod got no CPU":              CPU,
	"the generator did not keep up":        CPU,
	"the generator stalled":                CPU,
	"too few connections":                  Connections,
	"cannot assign requested address":      Connections,
	"no buffer space":                      Connections,
	"socket: too many open files":          OpenFiles,
	"open files and the load pod may have": OpenFiles,
}

// Migrate works the codes out afresh unless each note has one, as in an old file or one that was edited by hand.
func (n *Noted) Migrate() {
	if len(n.NoteCodes) == len(n.Notes) {
		return
	}
	n.NoteCodes = slices.Repeat([]Code{Uncoded}, len(n.Notes))
	for i, text := range n.Notes {
		for opening, code := range uncodedNotes {
			if strings.HasPrefix(text, opening) {
				n.NoteCodes[i] = code
			}
		}
	}
}

// Migrate gives a code to each reason that lacks one, and works out what the generator ran out of.
func (o *Outcome) Migrate() {
	if len(o.ReasonCodes) == len(o.Reasons) {
		return
	}
	o.ReasonCodes = slices.Repeat([]Code{Uncoded}, len(o.Reasons))
	if o.Verdict != Invalid || len(o.RanOut) > 0 {
		return
	}
	for i, reason := range o.Reasons {
		for _, words := range slices.Sorted(maps.Keys(uncodedShortages)) {
			if strings.Contains(reason, words) {
				o.ReasonCodes[i], o.RanOut = ReasonGenerator, AppendNew(o.RanOut, uncodedShortages[words])
			}
		}
	}
}

// Migrate gives codes to all of a result's notes and reasons.
func (r *Result) Migrate() {
	r.Noted.Migrate()
	if r.Knee != nil {
		r.Knee.Migrate()
	}
	for i := range r.Trials {
		r.Trials[i].Migrate()
	}
}
