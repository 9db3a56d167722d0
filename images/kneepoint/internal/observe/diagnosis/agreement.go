package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// busiestNode is the subject when a node is full in most failing trials, but not the same node.
const busiestNode = "the busiest node"

// finding is the diagnosis of one failing trial.
type finding struct {
	record.Diagnosis
	failure
}

func where(findings []finding, wanted func(finding) bool) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return !wanted(f) })
}

// hasOwnFigures is false if the finding rests on a passing trial's figures, or is unclear for lack of any.
func (f finding) hasOwnFigures() bool {
	switch f.Cause {
	case record.CauseCPULimit:
		return hasServiceCPU(f.heavy)
	case record.CauseNodeCPU, record.CauseUnclear:
		return len(f.heavy.Restarts) > 0 || len(busiestNodes(f.heavy)) > 0
	}
	return true
}

func (f finding) blamesRealNode() bool {
	return f.Cause == record.CauseNodeCPU && f.Subject != sharedMachine
}

// shows reports whether the trial bears a diagnosis out. Of several full nodes, which is the fullest is chance.
func (f finding) shows(d record.Diagnosis) bool {
	if f.blamesRealNode() && d.Cause == record.CauseNodeCPU {
		return d.Subject != sharedMachine && f.fullNode(d.Subject).CPUShare != nil
	}
	return f.Cause == d.Cause && f.Subject == d.Subject
}

// fullNode is the zero value if the node wasn't full.
func (f finding) fullNode(name string) record.NodeUsage {
	found, _ := lo.Find(f.fullNodes(), func(node record.NodeUsage) bool { return node.Name == name || name == busiestNode })
	return found
}

// agreed returns the diagnosis that most of the findings show. failed has every failing trial at the knee, including
// any that has no finding.
func agreed(findings []finding, failed []record.Trial) record.Diagnosis {
	measured := where(findings, finding.hasOwnFigures)
	if len(measured) > 0 {
		findings = measured
	}
	named := where(findings, func(f finding) bool { return f.Cause != record.CauseUnclear })
	if len(named) == 0 {
		return findings[0].Diagnosis
	}
	d, shown := commonest(named)
	if 2*len(shown) <= len(findings) {
		return disputed(findings, named)
	}
	if d.Cause == record.CauseNodeCPU {
		d.Sentence = nodeSentence(d.Subject, shown)
	}
	if d.Subject != sharedMachine {
		d.Doubt = sharedMachineDoubt(shown)
	}
	if len(measured) > 0 && len(failed) > 1 {
		d.Evidence = append(d.Evidence, tally(d, findings, failed)...)
	}
	return d
}

// commonest returns the diagnosis that the most findings show, and those findings.
func commonest(named []finding) (record.Diagnosis, []finding) {
	showing := func(d record.Diagnosis) []finding { return where(named, func(f finding) bool { return f.shows(d) }) }
	timesBusiest := func(subject string) int {
		return len(where(named, func(f finding) bool { return f.Subject == subject }))
	}
	d := slices.MaxFunc(named, func(a, b finding) int {
		return cmp.Or(len(showing(a.Diagnosis))-len(showing(b.Diagnosis)), timesBusiest(a.Subject)-timesBusiest(b.Subject))
	}).Diagnosis
	if onNodes := where(named, finding.blamesRealNode); 2*len(showing(d)) <= len(named) && len(onNodes) > len(showing(d)) {
		d = onNodes[0].Diagnosis
		d.Subject = busiestNode
	}
	return d, showing(d)
}

func disputed(findings, named []finding) record.Diagnosis {
	d := unclear("the failing trials point to different causes")
	if _, shown := commonest(named); len(shown) == len(named) {
		d = unclear("only %d of the %d failing trials near the knee point to a cause", len(named), len(findings))
	}
	for _, f := range findings {
		d.Evidence = append(d.Evidence, f.brief())
	}
	return *d
}

func (f finding) brief() string { return fmt.Sprintf("Trial %d: %s", f.heavy.Number, f.Sentence) }

// tally says which of the failing trials show the diagnosis, and what the others show.
func tally(d record.Diagnosis, findings []finding, failed []record.Trial) []string {
	var shown, unmeasured []int
	var others []string
	for _, t := range failed {
		switch i := slices.IndexFunc(findings, func(f finding) bool { return f.heavy.Number == t.Number }); {
		case i < 0:
			unmeasured = append(unmeasured, t.Number)
		case findings[i].shows(d):
			shown = append(shown, t.Number)
		default:
			others = append(others, findings[i].brief())
		}
	}
	line := fmt.Sprintf("This shows in %d of the %d failing trials near the knee: %s.", len(shown), len(failed), listTrials(shown))
	if len(unmeasured) > 0 {
		line += fmt.Sprintf(" CPU figures are missing in %s.", listTrials(unmeasured))
	}
	return append([]string{line}, others...)
}

// listTrials reads like "trials 4, 5 and 7".
func listTrials(numbers []int) string {
	words := lo.Map(slices.Sorted(slices.Values(numbers)), func(number, _ int) string { return strconv.Itoa(number) })
	return english.PluralWord(len(words), "trial", "") + " " + english.WordSeries(words, "and")
}
