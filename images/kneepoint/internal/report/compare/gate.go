package compare

import (
	"fmt"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/report/page"
)

func gateCallout(gate *knee.Gate) page.Block {
	if gate == nil {
		return nil
	}
	tone := map[knee.GateVerdict]page.Tone{knee.GateRegression: page.Bad, knee.GateInvalid: page.Bad, knee.GateInconclusive: page.Warn}[gate.Verdict]
	return page.Callout{Title: "Gate: " + string(gate.Verdict), Tone: tone, Items: gate.Reasons}
}

func (c *Comparison) applyGate(base *System, allowed float64) {
	c.Gate = &knee.Gate{Allowed: allowed, Verdict: knee.GatePass}
	for _, s := range c.Systems {
		if s.Name != base.Name {
			verdict, why := judge(c.Gate, s, *base)
			c.Gate.Add(verdict, "%s: %s.", s.Name, why)
		}
	}
}

// weigh puts the gate's finding on a ratio into words.
func weigh(gate *knee.Gate, value float64, doubt knee.Range) (knee.GateVerdict, string) {
	verdict, loss, least := gate.Weigh(value, doubt)
	allowed, noise := page.Percent(gate.Allowed), ""
	if doubt.Confidence == nil {
		noise = ", allowing for noise that was not measured"
	}
	switch lower := fmt.Sprintf("%s lower, where %s is allowed", page.Percent(1-value), allowed); {
	case loss == knee.LossShown && least == nil:
		return verdict, "it is at least " + lower
	case loss == knee.LossShown:
		return verdict, "it is " + lower
	case loss == knee.LossLeftOpenByBound:
		return verdict, fmt.Sprintf("a bound leaves a loss of %s open", allowed)
	case loss == knee.LossInsideNoise:
		return verdict, fmt.Sprintf("it is %s, but that is inside the noise%s", lower, noise)
	case loss == knee.LossNotRuledOut:
		return verdict, fmt.Sprintf("a loss of up to %s can't be ruled out%s, and a pass must rule out %s", page.Percent(1-*least), noise, page.Percent(2*gate.Allowed))
	case *least < 1:
		return verdict, fmt.Sprintf("no loss of more than %s was seen, and one of more than %s is ruled out", allowed, page.Percent(1-*least))
	}
	return verdict, "any loss is ruled out"
}

func judge(gate *knee.Gate, s, base System) (knee.GateVerdict, string) {
	if s.Knee == nil {
		return knee.GateInvalid, "it has no knee"
	}
	ratio := s.VsBaseline.Throughput
	low, high := ratio.Ends()
	verdict, why := weigh(gate, s.Knee.RPS/base.Knee.RPS, knee.Range{Low: low, High: high, Confidence: ratio.Range.Confidence})
	why = fmt.Sprintf("its knee is %s against %s: %s", kneeText(s.Knee), kneeText(base.Knee), why)
	switch {
	case verdict != knee.GateInconclusive:
	case ratio.Value == nil:
		why += ". Offer rates on both sides of the knee"
	case ratio.Range.Confidence == nil:
		why += ". Gate on adaptive searches, which measure their noise"
	default:
		why += ". Run more deciding-trials"
	}
	return verdict, why
}

// Err is what the comparison should end its command with, once it has been shown.
func (c Comparison) Err() error {
	if err := c.Gate.Err(); err != nil {
		return err
	}
	if s, found := lo.Find(c.Systems, func(s System) bool { return s.Knee == nil }); found {
		return noKnee(s)
	}
	return nil
}

func noKnee(s System) error {
	return process.Invalid.Errorf("%s has no knee, as the run didn't finish: `kneepoint analyze %s` gives what its trials support", s.Name, s.File)
}
