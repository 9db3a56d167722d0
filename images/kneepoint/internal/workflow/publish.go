package workflow

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
)

const pushInterval = 10 * time.Second

// publish shows a saved run in the Argo UI's list, and pushes its series. They will be pushed again, so a failure is only a warning.
func (s Steps) publish(ctx context.Context, saved record.Saved) {
	s.retitle(ctx, saved.Common().Workflow, saved.Common().WorkflowUID)
	s.push(ctx, saved)
}

// publishAll is publish for the runs of one workflow. One that has ended was published then.
func (s Steps) publishAll(ctx context.Context, runs []record.Result) {
	s.retitle(ctx, runs[0].Workflow, runs[0].WorkflowUID)
	for _, run := range runs {
		if run.Status == record.Running {
			s.push(ctx, run)
		}
	}
}

func (s Steps) push(ctx context.Context, saved record.Saved) {
	if _, err := publish.Push(ctx, saved.Common().Plan.Monitoring.PushgatewayURL, saved); err != nil {
		s.say("Warning: %v", err)
	}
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
	// The last round's own error is kept, as retry.OnError may return nil for an ended context.
	_ = retry.OnError(rounds, func(error) bool { return ctx.Err() == nil }, func() error {
		round, endRound := context.WithTimeout(ctx, pushInterval)
		defer endRound()
		var stamp float64
		stamp, err = publish.Push(ctx, m.PushgatewayURL, saved)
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
