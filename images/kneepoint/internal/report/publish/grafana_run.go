package publish

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	runDashboard   = "/d/kneepoint-run"
	nodesDashboard = "/d/kneepoint-nodes"
	margin         = time.Minute
	// The dashboards find series that were published up to this long after their time range.
	lookAhead = 365 * 24 * time.Hour
)

// RunLink is the address of the run's dashboard, over the time that the run took. An unfinished run's ends now.
func RunLink(saved record.Saved) string {
	run, to := saved.Common(), "now"
	if !run.Finished.IsZero() && time.Since(run.Finished) < lookAhead {
		to = strconv.FormatInt(run.Finished.Add(margin).UnixMilli(), 10)
	}
	query := url.Values{"var-run": {run.Run}, "to": {to}}
	if !run.Started.IsZero() {
		query.Set("from", strconv.FormatInt(run.Started.Add(-margin).UnixMilli(), 10))
	}
	dashboard := runDashboard
	if _, is := saved.(nodebench.Result); is {
		dashboard = nodesDashboard
	}
	return strings.TrimRight(cmp.Or(run.Plan.Monitoring.GrafanaLink, params.Defaults()["grafana-link"]), "/") + dashboard + "?" + query.Encode()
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
