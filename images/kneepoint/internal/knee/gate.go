package knee

import (
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/process"
)

// GateVerdict is the gate's answer.
type GateVerdict string

// The verdicts.
const (
	GatePass         GateVerdict = "pass"
	GateInconclusive GateVerdict = "inconclusive"
	GateInvalid      GateVerdict = "invalid"
	GateRegression   GateVerdict = "regression"
)

// gateSeverity ranks a regression worst, because trouble with another system doesn't undo a regression.
var gateSeverity = []GateVerdict{GatePass, GateInconclusive, GateInvalid, GateRegression}

// Gate is whether any knee is too far below the baseline's.
type Gate struct {
	// Allowed is the share of the baseline's knee that may be lost.
	Allowed float64 `json:"allowed"`
	// Verdict is the worst system's, and Reasons has a sentence for each system.
	Verdict GateVerdict `json:"verdict"`
	Reasons []string    `json:"reasons"`
}

// Add records one system's verdict and the reason for it.
func (g *Gate) Add(verdict GateVerdict, format string, args ...any) {
	g.Reasons = append(g.Reasons, fmt.Sprintf(format, args...))
	if slices.Index(gateSeverity, verdict) > slices.Index(gateSeverity, g.Verdict) {
		g.Verdict = verdict
	}
}

// Err is nil for a pass, or if there is no gate. Otherwise it carries the verdict's exit code.
func (g *Gate) Err() error {
	if g == nil || g.Verdict == GatePass {
		return nil
	}
	codes := map[GateVerdict]process.ExitCode{GateInconclusive: process.Inconclusive, GateInvalid: process.Invalid, GateRegression: process.Regression}
	return codes[g.Verdict].Errorf("%s: %s", g.Verdict, strings.Join(g.Reasons, " "))
}

// Loss is what a ratio shows about a loss of more than the allowed share.
type Loss int

// The findings of Gate.Weigh.
const (
	LossShown Loss = iota
	LossLeftOpenByBound
	LossInsideNoise
	LossNotRuledOut
	LossRuledOut
)

// unmeasuredNoise is the factor by which noise may move a ratio that has no confidence interval: two deviations of the
// ratio of two single trials, at 6% noise each, which is the most that the searches are tested for.
const unmeasuredNoise = 1.18

// Weigh judges a ratio, which is taken to be value where it is only a bound. It also returns the least that the ratio
// may be, or nil if nothing limits it. Asking the runs to rule out the allowed loss itself would fail about half of
// all unchanged systems, so a pass needs them to rule out twice that.
func (g *Gate) Weigh(value float64, doubt Range) (verdict GateVerdict, loss Loss, least *float64) {
	low, high := doubt.Low, doubt.High
	if doubt.Confidence == nil {
		low, high = Product(low, new(1/unmeasuredNoise)), Product(high, new(unmeasuredNoise))
	}
	switch tooLow := value < 1-g.Allowed-Tolerance; {
	case tooLow && high != nil && *high <= 1:
		return GateRegression, LossShown, low
	case low == nil || tooLow && high == nil:
		return GateInconclusive, LossLeftOpenByBound, low
	case tooLow:
		return GateInconclusive, LossInsideNoise, low
	case *low < 1-2*g.Allowed-Tolerance:
		return GateInconclusive, LossNotRuledOut, low
	}
	return GatePass, LossRuledOut, low
}
