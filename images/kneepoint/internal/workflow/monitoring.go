package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
)

const pushInterval = 10 * time.Second

func (s Steps) checkMonitoring(ctx context.Context, m spec.Monitoring) []error {
	var problems []error
	prometheus, err := s.prometheus(ctx, m)
	if err == nil {
		err = s.reach(ctx, m.PrometheusURL, func() error { return prometheus.Ping(ctx) })
	}
	for _, err := range []error{err, s.reach(ctx, m.PushgatewayURL, func() error { return publish.PingGateway(ctx, m.PushgatewayURL) })} {
		if err != nil {
			problems = append(problems, err)
		}
	}
	if m.GrafanaSecret != "" {
		if _, err := s.credentials(ctx, m.GrafanaSecret); err != nil {
			problems = append(problems, fmt.Errorf("grafana-secret: %w", err))
		}
	}
	return problems
}

// reach repeats a refused ping for some seconds, as an enforcer of NetworkPolicies may not know this new pod yet.
func (s Steps) reach(ctx context.Context, address string, ping func() error) error {
	service, _ := cluster.ServiceOf(address)
	refused := func(err error) bool { return service != "" && errors.Is(err, syscall.ECONNREFUSED) }
	if err := retry.OnError(wait.Backoff{Steps: 10, Duration: time.Second}, refused, ping); err != nil {
		return s.blamePolicies(ctx, s.Home, address, err)
	}
	return nil
}

// blamePolicies adds the NetworkPolicies that explain a failure to reach an address from a namespace.
func (s Steps) blamePolicies(ctx context.Context, from, address string, failure error) error {
	names := s.Causes.PoliciesAgainst(context.WithoutCancel(ctx), from, address)
	if len(names) == 0 {
		return failure
	}
	return fmt.Errorf("%w; the NetworkPolicy %s keeps the namespace %s from %s. Run `make install` again, or apply the release's "+
		"network-policies.yaml, or admit that namespace yourself", failure, strings.Join(names, " and "), from, address)
}

func (s Steps) prometheus(ctx context.Context, m spec.Monitoring) (observe.Client, error) {
	roundTripper, err := s.authorised(ctx, m.PrometheusURL, m.PrometheusSecret)
	if err != nil {
		return observe.Client{}, fmt.Errorf("prometheus-secret: %w", err)
	}
	return observe.NewClient(m.PrometheusURL, roundTripper)
}

// publishAndAwait is publish, and waits until Prometheus has the series.
func (s Steps) publishAndAwait(ctx context.Context, saved record.Saved) error {
	run, m := saved.Common(), saved.Common().Plan.Monitoring
	s.retitle(ctx, run.Workflow, run.WorkflowUID)
	prometheus, err := s.prometheus(ctx, m)
	if err != nil {
		return err
	}
	// A Pushgateway that restarts before the scrape forgets the push, so it is repeated. Any of them will do.
	var first float64
	rounds := wait.Backoff{Steps: int(observe.ScrapeTimeout / pushInterval)}
	err = retry.OnError(rounds, func(error) bool { return ctx.Err() == nil }, func() error {
		round, endRound := context.WithTimeout(ctx, pushInterval)
		defer endRound()
		stamp, err := publish.Push(ctx, m.PushgatewayURL, saved)
		if first = cmp.Or(first, stamp); err == nil {
			err = prometheus.AwaitScrape(round, run.Run, first)
		}
		if err != nil {
			<-round.Done()
		}
		return err
	})
	if err != nil {
		_, scraper := cluster.ServiceOf(m.PrometheusURL)
		return s.blamePolicies(ctx, scraper, m.PushgatewayURL, err)
	}
	return nil
}

// publish shows a saved run in the Argo UI's list, and pushes its series. They will be pushed again, so a failure is only a warning.
func (s Steps) publish(ctx context.Context, saved record.Saved) {
	run := saved.Common()
	s.retitle(ctx, run.Workflow, run.WorkflowUID)
	if _, err := publish.Push(ctx, run.Plan.Monitoring.PushgatewayURL, saved); err != nil {
		s.say("Warning: %v", err)
	}
}

// authorised returns a transport that sends a server the credentials in a Secret, or none if no Secret is named.
func (s Steps) authorised(ctx context.Context, server, secretName string) (http.RoundTripper, error) {
	if secretName == "" {
		return http.DefaultTransport, nil
	}
	given, err := s.credentials(ctx, secretName)
	if err != nil {
		return nil, err
	}
	return given.Transport(server)
}

func (s Steps) credentials(ctx context.Context, secretName string) (endpoint.Credentials, error) {
	keys, err := s.Inputs.Secret(ctx, secretName)
	given := endpoint.Credentials{Token: string(keys["token"]), Username: string(keys["username"]), Password: string(keys["password"])}
	if err != nil || strings.TrimSpace(given.Token+given.Username) != "" {
		return given, err
	}
	return given, fmt.Errorf("the Secret %s needs the key token, or username and password", secretName)
}
