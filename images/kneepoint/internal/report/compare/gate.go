package compare

import (
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/report/page"
)

// Verdict is the gate's answer.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Inconclusive Verdict = "inconclusive"
	Invalid      Verdict = "invalid"
	Regression   Verdict = "regression"
)

var (
	// severity puts a regression last, as no other system's trouble undoes it.
	severity = []Verdict{Pass, Inconclusive, Invalid, Regression}
	codes    = map[Verdict]process.ExitCode{Inconclusive: process.Inconclusive, Invalid: process.Invalid, Regression: process.Regression}
)

// Gate is whether any knee is too far below the baseline's.
type Gate struct {
	// Allowed is the share of the baseline's knee that may be lost.
	Allowed float64 `json:"allowed"`
	// Verdict is the worst system's, and Reasons has a sentence for each.
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"`
}

func (g *Gate) add(verdict Verdict, format string, args ...any) {
	g.Reasons = append(g.Reasons, fmt.Sprintf(format, args...))
	if slices.Index(severity, verdict) > slices.Index(severity, g.Verdict) {
		g.Verdict = verdict
	}
}

func (g *Gate) callout() page.Callout {
	tone := map[Verdict]page.Tone{Regression: page.Bad, Invalid: page.Bad, Inconclusive: page.Warn}[g.Verdict]
	return page.Callout{Title: "Gate: " + string(g.Verdict), Tone: tone, Items: g.Reasons}
}

func (c *Comparison) applyGate(base *System, allowed float64) {
	c.Gate = &Gate{Allowed: allowed, Verdict: Pass}
	for _, s := range c.Systems {
		if s.Name == base.Name {
			continue
		}
		verdict, why := judge(s, *base, allowed)
		c.Gate.add(verdict, "%s: %s.", s.Name, why)
	}
}

// unmeasuredNoise is the factor by which noise may move a ratio that has no confidence interval: two deviations of the
// ratio of two single trials, at 6% noise each, which is the most that the searches are tested for.
const unmeasuredNoise = 1.18

// weigh judges a ratio, which is taken to be value where it is only a bound. Asking the runs to rule out the allowed
// loss itself would fail about half of all unchanged systems, so a pass needs them to rule out twice that.
func weigh(value float64, doubt Range, allowed float64) (Verdict, string) {
	low, high, noise := doubt.Low, doubt.High, ""
	if doubt.Confidence == nil {
		low, high = product(low, new(1/unmeasuredNoise)), product(high, new(unmeasuredNoise))
		noise = ", allowing for noise that was not measured"
	}
	tooLow, loss := value < 1-allowed-slack, fmt.Sprintf("%s lower, where %s is allowed", page.Percent(1-value), page.Percent(allowed))
	switch {
	case tooLow && high != nil && *high <= 1 && low == nil:
		return Regression, "it is at least " + loss
	case tooLow && high != nil && *high <= 1:
		return Regression, "it is " + loss
	case low == nil || tooLow && high == nil:
		return Inconclusive, fmt.Sprintf("a bound leaves a loss of %s open", page.Percent(allowed))
	case tooLow:
		return Inconclusive, fmt.Sprintf("it is %s, but that is inside the noise%s", loss, noise)
	case *low < 1-2*allowed-slack:
		return Inconclusive, fmt.Sprintf("a loss of up to %s can't be ruled out%s, and a pass must rule out %s", page.Percent(1-*low), noise, page.Percent(2*allowed))
	case *low < 1:
		return Pass, fmt.Sprintf("no loss of more than %s was seen, and one of more than %s is ruled out", page.Percent(allowed), page.Percent(1-*low))
	}
	return Pass, "any loss is ruled out"
}

func judge(s, base System, allowed float64) (Verdict, string) {
	if s.Knee == nil {
		return Invalid, "it has no knee"
	}
	ratio := s.VsBaseline.Throughput
	low, high := ratio.ends()
	verdict, why := weigh(s.Knee.RPS/base.Knee.RPS, Range{low, high, ratio.Range.Confidence}, allowed)
	why = fmt.Sprintf("its knee is %s against %s: %s", kneeText(s.Knee), kneeText(base.Knee), why)
	switch {
	case verdict != Inconclusive:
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
	if c.Gate != nil && c.Gate.Verdict != Pass {
		return codes[c.Gate.Verdict].Errorf("%s: %s", c.Gate.Verdict, strings.Join(c.Gate.Reasons, " "))
	}
	for _, s := range c.Systems {
		if s.Knee == nil {
			return noKnee(s)
		}
	}
	return nil
}

func noKnee(s System) error {
	return process.Invalid.Errorf("%s has no knee, as the run didn't finish: `kneepoint analyze %s` gives what its trials support", s.Name, s.File)
}
