package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// question is a way to rank systems.
type question struct {
	// per completes "serves twice as much".
	per string
	// merit orders the systems, and is nil for one that can't be ranked.
	merit func(s *System) *float64
	ratio func(s, other *System) knee.Ratio
}

var (
	inAll = question{
		merit: func(s *System) *float64 { return &s.Knee.RPS },
		ratio: func(s, other *System) knee.Ratio { return knee.RatioOf(s.Knee, other.Knee) },
	}
	forAWatt = question{
		per: " for a watt",
		merit: func(s *System) *float64 {
			if s.VsBaseline.PerWatt.Value == nil {
				return nil
			}
			return &s.Power.RequestsPerWatt
		},
		ratio: func(s, other *System) knee.Ratio {
			ratio, _ := s.perWattRatio(other)
			return ratio
		},
	}
)

func forMoney(currency string) question {
	return question{
		per:   lo.Ternary(currency == systemsheet.Dollar, " for a dollar", " for the money"),
		merit: func(s *System) *float64 { return knee.Quotient(&s.Knee.RPS, s.PricePerHour) },
		ratio: func(s, other *System) knee.Ratio {
			return knee.RatioOf(s.Knee, other.Knee).Times(knee.Quotient(other.PricePerHour, s.PricePerHour))
		},
	}
}

// findings say which system serves the most: in all, for its price and for a watt.
func (c Comparison) findings(base *System) (sentences []string) {
	for _, q := range []question{inAll, forMoney(c.Currency), forAWatt} {
		if sentence := c.answer(q); sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	for i, s := range c.Systems {
		if s.Knee == nil {
			sentences = append(sentences, s.Name+" has no knee.")
		} else if len(c.Systems) > 2 && s.Name != base.Name {
			sentences = append(sentences, inAll.sentence(&c.Systems[i], base))
		}
	}
	return distinct(sentences)
}

// answer sets the leader against the system that comes closest to it, or that a bound or a wide interval lets come closest.
func (c Comparison) answer(q question) string {
	ranked := slices.DeleteFunc(c.withKnees(), func(s *System) bool { return q.merit(s) == nil })
	if len(ranked) < 2 {
		return ""
	}
	slices.SortStableFunc(ranked, func(a, b *System) int { return cmp.Compare(*q.merit(b), *q.merit(a)) })
	leastLead := func(rival *System) float64 {
		low, _ := q.ratio(ranked[0], rival).Ends()
		return lo.FromPtr(low)
	}
	rival := slices.MinFunc(ranked[1:], func(a, b *System) int { return cmp.Compare(leastLead(a), leastLead(b)) })
	sentence := q.sentence(ranked[0], rival)
	switch {
	case len(c.Systems) > 2 && q.ratio(ranked[0], rival).Difference() == knee.Unknown:
		return fmt.Sprintf("A bound leaves the lead%s open: %s", q.per, sentence)
	case len(ranked) < len(c.Systems) && len(c.Systems) > 2:
		return fmt.Sprintf("The leader of the %d that can be ranked%s, and its closest rival: %s", len(ranked), q.per, sentence)
	case len(ranked) > 2:
		return fmt.Sprintf("The leader%s, and its closest rival: %s", q.per, sentence)
	}
	return sentence
}

func (q question) sentence(s, other *System) string {
	ratio := q.ratio(s, other)
	low, high := ratio.Range.Low, ratio.Range.High
	switch {
	case ratio.Value == nil && low == nil && high == nil:
		return fmt.Sprintf("%s and %s can't be ranked%s, as both knees are only bounds.", s.Name, other.Name, q.per)
	case ratio.Value == nil:
		return fmt.Sprintf("%s serves %s times as much as %s%s; a knee is only a bound.", s.Name, ratioText(ratio), other.Name, q.per)
	}
	text := fmt.Sprintf("%s serves %s times as much as %s%s", s.Name, page.Number(*ratio.Value), other.Name, q.per)
	if page.Number(*ratio.Value) == "1" {
		text = fmt.Sprintf("%s serves about as much as %s%s", s.Name, other.Name, q.per)
	}
	switch {
	case q.per == inAll.per && s.Servers != other.Servers:
		text += fmt.Sprintf(", on %s against %d", page.Count(s.Servers, "server"), other.Servers)
	case q.per == forAWatt.per && (s.Power.Estimated || other.Power.Estimated):
		text += ", by estimated watts"
	case q.per == forAWatt.per && s.Power.Scope != record.WholeMachine:
		text += " of the " + string(s.Power.Scope)
	}
	switch {
	case ratio.Range.Confidence != nil:
		text += fmt.Sprintf(" (%s interval %s)", page.Percent(*ratio.Range.Confidence), page.Span(low, high))
	case low != nil && high != nil:
		text += fmt.Sprintf(" (%s; not a confidence interval)", page.Span(low, high))
	}
	switch {
	case ratio.Difference() == knee.WithinNoise:
		return text + ": the difference is inside the noise."
	case ratio.Range.Confidence == nil:
		return text + "; the noise is unknown."
	}
	return text + "."
}
