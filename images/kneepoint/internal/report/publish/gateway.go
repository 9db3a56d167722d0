package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"time"

	"github.com/go-resty/resty/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/push"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	// keptWhole is how long an ended run keeps all its series. By then every Prometheus has them in its history.
	keptWhole = 10 * time.Minute

	startedGauge    = "kneepoint_run_started_timestamp_seconds"
	trialStartGauge = "kneepoint_trial_start_timestamp_seconds"
)

// lasting matches the series that outlive keptWhole: what the dashboards need to list a run and set it beside others.
var lasting = regexp.MustCompile(`^kneepoint_(knee_.+|run_(.*info|sla_.+|price_per_hour|started_timestamp_seconds)|` +
	`trial_(sla_latency_seconds|watts))$`)

// ErrOtherSeries means that the Pushgateway holds a different run under the same id.
var ErrOtherSeries = errors.New("the Pushgateway holds a different run of this name")

// PingGateway checks that a Pushgateway answers.
func PingGateway(ctx context.Context, gatewayURL string) error {
	_, err := getFromGateway(ctx, gatewayURL+"/-/ready")
	return err
}

// Forget removes a run's series from the Pushgateway, if it has any. Prometheus keeps what it has scraped.
func Forget(ctx context.Context, gatewayURL, run string) error {
	return gatewayError(groupOf(ctx, gatewayURL, run).Delete())
}

// Condense cuts down each run that ended over 10 minutes ago. The Pushgateway would otherwise have Prometheus
// store hundreds of series a run, every few seconds, for ever.
func Condense(ctx context.Context, gatewayURL string) error {
	return CondenseBefore(ctx, gatewayURL, time.Now().Add(-keptWhole))
}

// CondenseBefore is Condense for the runs that ended before a moment.
func CondenseBefore(ctx context.Context, gatewayURL string, endedBefore time.Time) error {
	runs, err := heldRuns(ctx, gatewayURL)
	for run, held := range runs {
		values := lo.Associate(held, func(s heldSeries) (string, float64) { return s.name, s.value })
		if pushed, isWhole := values[observe.PushedGauge]; !isWhole || values[runningGauge] == 1 || pushed > observe.UnixSeconds(endedBefore) {
			continue
		}
		_, hasStart := values[startedGauge]
		kept := gauges{}
		for _, s := range held {
			// An earlier release's run has only its trials' times to be recognised by.
			if lasting.MatchString(s.name) || s.isLastingScore() || (s.name == trialStartGauge && !hasStart) {
				kept.set(s.name, s.help, s.labels, s.value)
			}
		}
		err = errors.Join(err, kept.replace(ctx, gatewayURL, run))
	}
	return err
}

// RefuseAnotherRun fails with ErrOtherSeries if pushing the run would replace one that began at another time.
func RefuseAnotherRun(ctx context.Context, gatewayURL string, run record.Result) error {
	runs, err := heldRuns(ctx, gatewayURL)
	starts := map[string]time.Time{startedGauge: run.Started}
	for _, t := range run.Trials {
		starts[trialStartGauge+trialLabels(t)["trial"]] = t.Start
	}
	for _, s := range runs[run.Run] {
		if start, known := starts[s.name+s.labels["trial"]]; known && s.value != observe.UnixSeconds(start) {
			return ErrOtherSeries
		}
	}
	return err
}

type heldSeries struct {
	name, help string
	labels     prometheus.Labels
	value      float64
}

// heldRuns reads what a scrape would, and returns our series by run, without the labels that the Pushgateway added.
func heldRuns(ctx context.Context, gatewayURL string) (map[string][]heldSeries, error) {
	body, err := getFromGateway(ctx, gatewayURL+"/metrics")
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(body))
	if err != nil {
		return nil, gatewayError(err)
	}
	runs := map[string][]heldSeries{}
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			labels := prometheus.Labels{}
			for _, label := range metric.GetLabel() {
				labels[label.GetName()] = label.GetValue()
			}
			if run := labels["run"]; labels["job"] == job && run != "" {
				maps.DeleteFunc(labels, func(label, _ string) bool { return label == "job" || label == "run" || label == "instance" })
				runs[run] = append(runs[run], heldSeries{name, family.GetHelp(), labels, metric.GetGauge().GetValue()})
			}
		}
	}
	return runs, nil
}

// replace makes these the run's only series.
func (g gauges) replace(ctx context.Context, gatewayURL, run string) error {
	group := groupOf(ctx, gatewayURL, run)
	for _, gauge := range g {
		group.Collector(gauge)
	}
	return gatewayError(group.Push())
}

func groupOf(ctx context.Context, gatewayURL, run string) *push.Pusher {
	return push.New(gatewayURL, job).Grouping("run", run).Client(within{ctx})
}

// within gives a Pusher's requests a context, which its Delete has no other way to take.
type within struct{ ctx context.Context }

func (w within) Do(request *http.Request) (*http.Response, error) {
	return endpoint.Client(nil, observe.RequestTimeout).Do(request.WithContext(w.ctx))
}

func getFromGateway(ctx context.Context, address string) ([]byte, error) {
	response, err := resty.NewWithClient(endpoint.Client(nil, observe.RequestTimeout)).R().SetContext(ctx).Get(address)
	if err == nil && response.StatusCode() != http.StatusOK {
		err = fmt.Errorf("%s answered %s", address, response.Status())
	}
	return response.Body(), gatewayError(err)
}

func gatewayError(err error) error {
	if err != nil {
		return fmt.Errorf("pushgateway-url: %w", err)
	}
	return nil
}
