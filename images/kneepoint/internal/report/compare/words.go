package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// ratioText gives the ratio with its range. Square brackets mark a range that is no confidence interval.
func ratioText(r knee.Ratio) string {
	switch low, high := r.Range.Low, r.Range.High; {
	case r.Value != nil && (low == nil || high == nil):
		return page.Number(*r.Value)
	case r.Value != nil && r.Range.Confidence != nil:
		return fmt.Sprintf("%s (%s)", page.Number(*r.Value), page.Span(low, high))
	case r.Value != nil:
		return fmt.Sprintf("%s [%s]", page.Number(*r.Value), page.Span(low, high))
	case low != nil:
		return "at least " + page.Number(*low)
	case high != nil:
		return "at most " + page.Number(*high)
	}
	return page.Absent
}

func kneeText(k *record.Knee) string {
	if k != nil && k.Bound == record.Below {
		return "below " + page.Number(k.RPS)
	}
	return ratioText(knee.AsRatio(k))
}

func withRange(value *float64, doubt *knee.Range) string {
	return ratioText(knee.Ratio{Value: value, Range: lo.FromPtr(doubt)})
}

func estimated(text string, is bool) string {
	if is && text != page.Absent {
		return text + " (estimate)"
	}
	return text
}

// allNotes gives each sentence once, with the systems that it is about unless it is about all.
func (c Comparison) allNotes() []string {
	var order []string
	about := map[string][]string{}
	for _, s := range c.Systems {
		for _, note := range distinct(s.Notes) {
			order, about[note] = append(order, note), append(about[note], s.Name)
		}
	}
	notes := slices.Clone(c.Notes)
	for _, note := range distinct(order) {
		if len(about[note]) < len(c.Systems) {
			note = strings.Join(about[note], ", ") + ": " + note
		}
		notes = append(notes, note)
	}
	return notes
}

// counted is what the rates count. Only a forced comparison, or one with a user's own rows, can have both kinds.
func (c Comparison) counted() string {
	measured := lo.Filter(c.Systems, func(s System, _ int) bool { return s.Knee != nil })
	return strings.Join(lo.UniqMap(measured, func(s System, _ int) string { return s.Knee.Counted() }), " or ")
}

func (c Comparison) countedTitle() string { return lo.Capitalize(c.counted()) }
