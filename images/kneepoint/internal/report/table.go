package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// Table returns a run's figures as aligned text, with its answer and its notes beneath.
func Table(r record.Saved) string {
	text := layoutOf(r).text()
	for _, note := range r.Common().AllNotes() {
		text += "Note: " + escape.Line(note) + "\n"
	}
	return text
}

func trialsText(r record.Result) string {
	rows := [][]string{{"TRIAL", "PHASE", "RATE", "ACHIEVED", "P50 MS", strings.ToUpper(percentile(r)) + " MS", "MISSED", "VERDICT"}}
	for _, t := range r.Trials {
		phase := string(t.Phase)
		if t.Lane != 0 {
			phase += fmt.Sprint(", lane ", t.Lane)
		}
		rows = append(rows, []string{
			strconv.Itoa(t.Number), phase, strconv.Itoa(t.Rate), fixed(t.AchievedRPS, 1), fixed(t.P50MS, 1), fixed(t.SLAPercentileMS, 1),
			cmp.Or(missedShare(t), "-"), remark(t),
		})
	}
	text := page.Aligned(rows) + "\n" + r.Summary() + "\n"
	if r.Interruption != "" {
		text += "Partial: " + escape.Line(r.Interruption) + "\n"
	}
	if bottleneck := diagnosis.Of(r); bottleneck != nil {
		text += "Diagnosis: " + escape.Line(bottleneck.Sentence) + "\n"
	}
	if sentence := profileSentence(r); sentence != "" {
		text += "Profile: " + escape.Line(sentence) + "\n"
	}
	return text
}

func fixed(value *float64, decimals int) string {
	return cmp.Or(page.NumberCell('f', decimals)(value), "-")
}

// missedShare is empty if no request was due.
func missedShare(t record.Trial) string {
	if t.Due <= 0 {
		return ""
	}
	return fmt.Sprintf("%.2f%%", 100*float64(t.Missed())/float64(t.Due))
}

func remark(t record.Trial) string {
	text := string(t.Verdict)
	if t.Aborted {
		text += ", ended early"
	}
	if failedByOwnSLA(t) {
		text += ": " + t.OverOwnSLA(0)[0].Name + " missed its own SLA"
	}
	if t.Verdict == record.Invalid {
		text += ": " + strings.Join(t.Reasons, "; ")
	}
	if len(t.Restarts) > 0 && len(t.Disruptions) == 0 {
		text += "; restarted: " + strings.Join(t.Restarts, ", ")
	}
	return text
}
