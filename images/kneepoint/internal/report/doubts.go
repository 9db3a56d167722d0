package report

import (
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	coarseStep = 1.2
	// slaAlert is expected in a trial that fails.
	slaAlert = "KneepointSLABroken"
)

// doubts lists the run's saved notes, and what its fields show that no note says.
func doubts(run record.Result) page.Block {
	notes := run.CodedNotes()
	if run.Knee != nil {
		notes = append(run.Knee.CodedNotes(), notes...)
	}
	var items []string
	unlessNoted := func(note record.Note) {
		if run.NoteOf(note.Code) == "" {
			items = append(items, note.Text)
		}
	}

	switch k := run.Knee; {
	case k == nil && run.Status == record.Running:
		items = append(items, "Partial: the run was still going when this was saved.")
	case k == nil && run.Interruption != "":
		items = append(items, "Partial: the run stopped before it had a knee, as "+strings.TrimSuffix(run.Interruption, ".")+".")
	case k == nil:
		items = append(items, "Partial: the run stopped before it had a knee. The workflow's log says why.")
	case k.Bound == record.AtLeast:
		items = append(items, "This is a lower bound, not the knee, which may be far higher.")
	case k.Bound == record.Below:
		items = append(items, "This is an upper bound, not the knee. The SLA may not be met at any rate.")
	case k.Confidence == nil:
		// The search's own note says this in the words of result.json.
		notes = slices.DeleteFunc(notes, func(note record.Note) bool { return note.Code == record.NoteNoInterval })
		items = append(items, fmt.Sprintf("There is no confidence interval: a %s doesn't show how far a repeat may differ. search=adaptive does.",
			methodName(k.Method)))
		if k.Low != nil && k.High != nil && *k.High > coarseStep**k.Low {
			items = append(items, fmt.Sprintf("No rate between %s and %s gave a verdict, so the knee may lie anywhere between them.",
				page.Number(*k.Low), page.Number(*k.High)))
		}
	}
	if run.Nodes.Lab {
		unlessNoted(record.LabNote)
	}
	if d := run.Diagnosis; d != nil && d.Doubt != "" {
		items = append(items, d.Doubt)
	}
	if !run.Plan.Reset {
		unlessNoted(record.NoResetNote)
	}
	for _, note := range notes {
		// Absent power casts no doubt on the knee.
		if note.Code != record.NoteNoPower {
			items = append(items, note.Text)
		}
	}
	if run.Power != nil && run.Power.Estimated {
		unlessNoted(record.Notef(record.NoteEstimatedPower, "Power is an estimate from CPU use and the idle and peak watts that were given. No sensor was read."))
	}
	if run.PowerIsSimulated() {
		items = append(items, "Power is simulated: the lab's sensors are files that a test sets.")
	}
	for _, t := range run.Trials {
		if len(t.Restarts) > 0 && !slices.Contains(notes, t.RestartNote()) {
			items = append(items, t.RestartNote().Text)
		}
	}
	items = append(items, trialDoubts(run)...)
	if len(items) == 0 {
		return page.Text("The run recorded no reason for doubt.")
	}
	return page.Callout{Title: "Reasons for doubt", Tone: page.Warn, Items: items}
}

func trialDoubts(run record.Result) (items []string) {
	// Failures near an adaptive search's knee are its method, and are in its interval.
	if k := run.Knee; k != nil && k.Method == spec.Sweep && k.Bound != record.Below {
		if failed := record.Where(withVerdict(run, record.Fail), func(t record.Trial) bool { return float64(t.Rate) == k.RPS }); len(failed) > 0 {
			items = append(items, fmt.Sprintf("At the knee, %s failed: the rate passes on the geometric mean of its repeats.", numbered(failed)))
		}
	}
	if invalid := withVerdict(run, record.Invalid); len(invalid) > 0 {
		sentence := fmt.Sprintf("Invalid, and left out of the result: %s, of %d in all.", numbered(invalid), len(run.Trials))
		if first := invalid[0]; len(first.Reasons) > 0 {
			sentence += fmt.Sprintf(" In trial %d, %s.", first.Number, strings.TrimSuffix(first.Reasons[0], "."))
		}
		items = append(items, sentence)
	}
	if warned := record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict != record.Invalid && len(t.Warnings) > 0 }); len(warned) > 0 {
		items = append(items, fmt.Sprintf("The table of trials has warnings on %s.", numbered(warned)))
	}
	unexpected := func(t record.Trial) []string {
		return slices.DeleteFunc(slices.Clone(t.Alerts), func(alert string) bool { return alert == slaAlert && t.Verdict == record.Fail })
	}
	return append(items, byRemark(run.Trials, unexpected,
		func(alert, trials string) string { return fmt.Sprintf("The alert %s fired during %s.", alert, trials) })...)
}
