package workflow

import (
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
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
)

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
	// The last ping's own error is kept, as retry.OnError may return nil for a ping that timed out.
	var err error
	_ = retry.OnError(wait.Backoff{Steps: 10, Duration: time.Second}, refused, func() error {
		err = ping()
		return err
	})
	if err != nil {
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
