package main

import (
	"fmt"
	"regexp"
	"strings"
)

// Prometheus stamps a pushed series when it scrapes it, so a run that is published again lies after its own time range.
// These look from 30 days before the range's end to a year after it.
const (
	searchedRange  = "400d"
	searchedOffset = "offset -370d"

	searched = "[" + searchedRange + "] " + searchedOffset
	inRange  = "[$__range]"

	chosenRuns = `run=~"$run"`
	anyRun     = `run!=""`
)

var pushedSeries = regexp.MustCompile(`#(\w+)(?:\{([^}]*)\})?`)

// saved expands each #name or #name{matchers} to the chosen run's series kneepoint_name, as last scraped.
func saved(expr string) string { return expand(expr, `kneepoint_%s{run="$run"%s} @ $scraped`) }

// lastSeen expands them to some runs' series, as last seen in a window.
func lastSeen(runs, window, expr string) string {
	return expand(expr, "last_over_time(kneepoint_%s{"+runs+"%s}"+window+")")
}

func expand(expr, format string) string {
	return pushedSeries.ReplaceAllStringFunc(expr, func(reference string) string {
		parts := pushedSeries.FindStringSubmatch(reference)
		if parts[2] != "" {
			parts[2] = ", " + parts[2]
		}
		return fmt.Sprintf(format, parts[1], parts[2])
	})
}

// byStart is when each run of an info series began. A run that was pushed without its start has 1, the earliest.
func byStart(info string) string {
	return fmt.Sprintf("max by (run) (#run_started_timestamp_seconds and on (run) %[1]s) or max by (run) (%[1]s)", info)
}

// labelled sets a label of every series of expr.
func labelled(expr, label, value string) string {
	return fmt.Sprintf(`label_replace(%s, %q, %q, "", "")`, expr, label, value)
}

// firstOf is the first of the expressions that has any series.
func firstOf(exprs ...string) string { return strings.Join(exprs, "\nor on () ") }
