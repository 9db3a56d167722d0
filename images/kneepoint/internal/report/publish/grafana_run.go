package publish

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	runDashboard     = "/d/kneepoint-run"
	nodesDashboard   = "/d/kneepoint-nodes"
	compareDashboard = "/d/kneepoint-compare"
	margin           = time.Minute
	// The dashboards find series that were published up to this long after their time range.
	lookAhead = 365 * 24 * time.Hour
)

// RunLink is the address of the run's dashboard.
func RunLink(saved record.Saved) string {
	if _, is := saved.(nodebench.Result); is {
		return link(nodesDashboard, saved.Common())
	}
	return link(runDashboard, saved.Common())
}

// CompareLink is the address of the dashboard that shows runs side by side.
func CompareLink(runs []record.Result) string { return link(compareDashboard, runs...) }

// link spans the time that the runs took, or until now if one is unfinished.
func link(dashboard string, runs ...record.Result) string {
	query := url.Values{"var-run": lo.Map(runs, func(run record.Result, _ int) string { return run.Run }), "to": {"now"}}
	started := lo.EarliestBy(runs, func(run record.Result) time.Time { return run.Started }).Started
	finished := lo.LatestBy(runs, func(run record.Result) time.Time { return run.Finished }).Finished
	if time.Since(finished) < lookAhead && !lo.SomeBy(runs, func(run record.Result) bool { return run.Finished.IsZero() }) {
		query.Set("to", strconv.FormatInt(finished.Add(margin).UnixMilli(), 10))
	}
	if !started.IsZero() {
		query.Set("from", strconv.FormatInt(started.Add(-margin).UnixMilli(), 10))
	}
	return strings.TrimRight(cmp.Or(runs[0].Plan.Monitoring.GrafanaLink, params.Defaults()["grafana-link"]), "/") + dashboard + "?" + query.Encode()
}

// RunAnnotations is a region for each trial and a mark for the knee. It escapes their text, which Grafana shows as HTML.
func RunAnnotations(run record.Result) []Annotation {
	var marks []Annotation
	for _, t := range run.Trials {
		start, end := t.Start, t.End
		if start.IsZero() || end.Before(start) {
			start, end = t.Recorded, t.Recorded
		}
		text := fmt.Sprintf("Trial %d: %s", t.Number, t.Summary())
		if len(t.Alerts) > 0 {
			text += "; alerts: " + strings.Join(t.Alerts, ", ")
		}
		marks = append(marks, Annotation{
			Key: fmt.Sprint("trial-", t.Number), Start: start, End: end, Text: html.EscapeString(text),
			Tags: []string{trialTag, "verdict:" + string(t.Verdict)},
		})
	}
	if run.Knee != nil {
		text := run.Summary()
		if run.Diagnosis != nil {
			text += ". " + run.Diagnosis.Sentence
		}
		marks = append(marks, Annotation{Key: "knee", Start: run.Finished, End: run.Finished, Text: html.EscapeString(text), Tags: []string{"kind:knee"}})
	}
	return marks
}
