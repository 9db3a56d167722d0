package progress

import (
	"slices"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// state is in short lines, as a number that the list cut off would be misread.
func (r Listed) state() []string {
	run := r.Common()
	nodes, isNodes := r.Saved.(nodebench.Result)
	switch {
	case run.Status == record.Running:
		return r.Progress.shortLines()
	case run.Status == record.Incomplete:
		_, saved := r.subject()
		why := []rune(escape.Line(run.Interruption))
		if len(why) > longestReason {
			why = append(why[:longestReason], '…')
		}
		return []string{"Cut short after " + saved + ":", string(why)}
	case isNodes:
		return nodes.Findings()
	case run.Knee == nil:
		return []string{run.Summary()}
	}
	lines := shortKnee(*run.Knee)
	if run.Knee.Bound == record.AtLeast {
		lines = []string{"at least", perSecond(run.Knee.RPS)}
	}
	lines[0] = "Knee " + lines[0]
	if run.Unconfirmed != "" {
		lines = append(lines, "Not confirmed by PromQL")
	}
	return lines
}

func (p Progress) shortLines() []string {
	lines := []string{p.Stage}
	if p.trial != nil {
		lines = []string{p.trial.name, perSecond(float64(p.trial.rate)) + p.trial.remark}
	}
	if p.Left != nil {
		left := *p.Left
		if left.Qualifier == about {
			left.Qualifier = "" // "Est." says as much.
		}
		lines = slices.Concat(lines, []string{"Est. left:"}, left.parts())
	}
	if p.Provisional != nil {
		lines = slices.Concat(lines, []string{"Provisional knee:"}, shortKnee(*p.Provisional))
	}
	return lines
}

func shortKnee(k record.Knee) []string {
	switch rate := perSecond(k.RPS); {
	case k.Bound == record.AtLeast:
		return []string{"at least " + rate}
	case k.Bound == record.Below:
		return []string{"below " + rate}
	case k.Low == nil || k.High == nil:
		return []string{rate}
	case k.Confidence != nil:
		return []string{rate, page.Percent(*k.Confidence) + " interval:", inFull(k.Low) + " to " + inFull(k.High)}
	default:
		return []string{rate, inFull(k.Low) + " passed", inFull(k.High) + " failed"}
	}
}

var inFull = page.NumberCell('f', -1)

func perSecond(rate float64) string { return inFull(&rate) + "/s" }
