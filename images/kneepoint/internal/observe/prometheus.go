// Package observe asks Prometheus about a run: its knee, its alerts, and the resources and power that it used in a window.
// A figure that the samples can't support is left out, with the reason.
package observe

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
)

// ScrapeTimeout is long enough for two scrapes at any usual interval, or for a pod to restart.
const ScrapeTimeout = 150 * time.Second

// RequestTimeout limits one request to a monitoring server.
const RequestTimeout = 8 * time.Second

// present asks for Prometheus's own time, since the pod's clock may differ.
var present time.Time

// Prometheus answers PromQL. The zero time is its own present.
type Prometheus interface {
	At(ctx context.Context, query string, at time.Time) (model.Vector, error)
	Samples(ctx context.Context, query string, at time.Time) (model.Matrix, error)
}

// Client queries one Prometheus.
type Client struct{ api v1.API }

// NewClient returns a client that sends its requests through transport.
func NewClient(address string, transport http.RoundTripper) (Client, error) {
	client, err := api.NewClient(api.Config{Address: address, Client: endpoint.Client(transport, RequestTimeout)})
	return Client{api: v1.NewAPI(client)}, err
}

// Ping checks that Prometheus answers queries.
func (c Client) Ping(ctx context.Context) error {
	_, err := c.At(ctx, "vector(1)", present)
	return err
}

// AwaitScrape waits until Prometheus holds the push that returned stamp.
func (c Client) AwaitScrape(ctx context.Context, run string, stamp float64) error {
	query := fmt.Sprintf("%s{run=%q} >= %.3f", PushedGauge, run, stamp)
	return poll.Until(ctx, 500*time.Millisecond, func() error {
		scraped, err := c.At(ctx, query, present)
		if len(scraped) > 0 || (err != nil && ctx.Err() == nil) {
			return err
		}
		return fmt.Errorf("prometheus-url: %s{run=%q} was pushed and never scraped: "+
			"this Prometheus must scrape pushgateway-url, with honorLabels", PushedGauge, run)
	})
}

// At evaluates a query at a moment.
func (c Client) At(ctx context.Context, query string, at time.Time) (model.Vector, error) {
	return evaluate[model.Vector](ctx, c, query, at)
}

// Samples evaluates a range selector at a moment, which gives the samples as they were stored.
func (c Client) Samples(ctx context.Context, query string, at time.Time) (model.Matrix, error) {
	return evaluate[model.Matrix](ctx, c, query, at)
}

func evaluate[T model.Value](ctx context.Context, c Client, query string, at time.Time) (T, error) {
	var wanted T
	value, _, _, err := c.api.Query(ctx, query, at)
	if err != nil {
		return wanted, fmt.Errorf("prometheus-url: %w", err)
	}
	wanted, isWanted := value.(T)
	if !isWanted {
		return wanted, fmt.Errorf("prometheus-url: %s gave no %s", query, wanted.Type())
	}
	return wanted, nil
}

// PushedGauge is when a run's series were last pushed, which tells whether Prometheus has scraped them.
const PushedGauge = "kneepoint_run_pushed_timestamp_seconds"

// UnixSeconds is a moment as a series holds it.
func UnixSeconds(moment time.Time) float64 { return float64(moment.UnixMilli()) / 1000 }
