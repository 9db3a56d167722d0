package intake

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// String returns the rates or trials as an aligned table, with the knee and the notes beneath.
func (r Report) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }

	for _, heading := range slices.Sorted(maps.Keys(r.Group)) {
		line("%s: %s", heading, r.Group[heading])
	}
	latency := "LATENCY MS"
	if r.SLA != nil && r.SLA.Percentile != 0 {
		latency = fmt.Sprintf("P%g MS", r.SLA.Percentile)
	}
	method := string(r.Knee.Method)
	if r.Rates != nil {
		method = fmt.Sprintf("%s, %s", r.Aggregate, r.Rule)
		line("RATE\tVALID\tINVALID\tLOST\tACHIEVED\t%s\tVERDICT", latency)
		for _, p := range r.Rates {
			line("%d\t%d\t%d\t%d\t%s\t%s\t%s", p.Rate, p.Valid, p.Invalid, p.Lost, figure(p.AchievedRPS, 1), figure(p.LatencyMS, 2), p.Verdict)
		}
	} else {
		line("PHASE\tRATE\tACHIEVED\t%s\tVERDICT", latency)
		for _, t := range r.Trials {
			line("%s\t%d\t%s\t%s\t%s", t.Phase, t.Rate, figure(t.AchievedRPS, 1), figure(t.LatencyMS, 2), t.Verdict)
		}
	}

	switch {
	case r.SLA == nil:
		line("\nKnee (%s): %s", method, r.Knee)
	case r.SLA.Percentile == 0:
		line("\nKnee within %s (%s): %s", r.SLA.Latency(), method, r.Knee)
	default:
		line("\nKnee at %s (%s): %s", r.SLA, method, r.Knee)
	}
	switch {
	case r.Knee.Bound != record.Exact:
	case r.Knee.SafeRPS != nil:
		line("A trial at the knee passes half the time. The safe rate, which passes nine times in ten, is %s requests/s.", figure(r.Knee.SafeRPS, 0))
	case r.Rule == spec.HighestPass:
		line("This knee is the highest rate that passed. Another trial at it may fail.")
	default:
		line("This knee is the highest rate that passed below the first failure. Another trial at it may fail.")
	}
	if r.Knee.Noise != nil {
		line("Noise from trial to trial: about %.2g%%", 100**r.Knee.Noise)
	}
	for _, note := range slices.Concat(r.Knee.Notes, r.Notes) {
		line("Note: %s", escape.Line(note))
	}
	_ = table.Flush() // A strings.Builder takes every write.
	return text.String()
}

func figure(value *float64, decimals int) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf("%.*f", decimals, *value)
}
