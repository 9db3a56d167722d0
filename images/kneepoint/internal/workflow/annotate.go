package workflow

import (
	"context"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
)

const (
	grafanaRequestTimeout = 10 * time.Second
	grafanaTimeout        = 4 * time.Minute
)

// Annotate gives Grafana a region for each trial and a mark for the knee. Grafana's trouble never fails the run.
func (s Steps) Annotate(ctx context.Context, run record.Result) error {
	m := run.Plan.Monitoring
	if m.GrafanaURL == "" {
		s.say("No Grafana is configured (grafana-url), so no annotations were pushed")
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, grafanaTimeout)
	defer cancel()
	marks := publish.RunAnnotations(run)
	transport, err := s.authorised(ctx, m.GrafanaURL, m.GrafanaSecret)
	if err == nil {
		client := publish.Grafana{BaseURL: m.GrafanaURL, HTTP: endpoint.Client(transport, grafanaRequestTimeout)}
		err = client.Annotate(ctx, run.Run, marks)
	}
	if err != nil {
		s.say("Warning: Grafana was not annotated; the result stands: %v", err)
		return nil
	}
	s.say("Grafana has %d annotations tagged run:%s", len(marks), run.Run)
	return nil
}
