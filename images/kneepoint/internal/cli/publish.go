package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const requestTimeout = 10 * time.Second

// publishCommand returns `kneepoint publish`.
func publishCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "publish RESULT",
		Short: "Restore a saved run's series and annotations to Prometheus and Grafana",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return publishResult(cmd, args[0], id) },
	}
	flags := cmd.Flags()
	flags.String("pushgateway-url", "", "the Pushgateway that is to hold the series")
	flags.String("prometheus-url", "", "wait until this Prometheus has scraped them")
	flags.String("grafana-url", "", "the Grafana that is to hold the annotations")
	flags.StringVar(&id, "as", "", "publish the run under this `name`, if another run has its own")
	return cmd
}

func publishResult(cmd *cobra.Command, path, id string) error {
	to, err := readAddresses(cmd)
	if err != nil {
		return err
	}
	saved, err := results.Open(path, cmd.InOrStdin())
	if err != nil {
		return err
	}
	run := saved.Common()
	// The id becomes part of a URL, of queries and of tags.
	if params.CheckRunID(run.Run) != nil {
		return fmt.Errorf("%s: the result is damaged: %q is not a run's id", path, run.Run)
	}
	run.Diagnosis = diagnosis.Of(run)
	if id != "" {
		if err := params.CheckRunID(id); err != nil {
			return fmt.Errorf("--as: %w", err)
		}
		run.Run = id
	}
	if run.Status == record.Running {
		// A copy of a running run would raise its alerts for ever. If it still runs, its next push replaces this one.
		run.Status = record.Incomplete
	}

	if to.pushgateway != "" {
		err = pushSeries(cmd.Context(), cmd.ErrOrStderr(), saved.With(run), to)
	}
	if to.grafana != "" && !errors.Is(err, publish.ErrOtherSeries) {
		err = errors.Join(err, annotate(cmd.Context(), cmd.ErrOrStderr(), run, to.grafana))
	}
	if errors.Is(err, publish.ErrOtherSeries) || errors.Is(err, publish.ErrOtherAnnotations) {
		return fmt.Errorf("%w: publish %s under another name with --as NAME", err, run.Run)
	} else if err != nil {
		return err
	}
	run.Plan.Monitoring.GrafanaLink = cmp.Or(to.grafana, run.Plan.Monitoring.GrafanaLink)
	_, err = fmt.Fprintln(cmd.OutOrStdout(), publish.RunLink(saved.With(run)))
	return err
}

func pushSeries(ctx context.Context, log io.Writer, saved record.Saved, to addresses) error {
	run := saved.Common()
	if err := publish.RefuseAnotherRun(ctx, to.pushgateway, run); err != nil {
		return err
	}
	stamp, err := publish.Push(ctx, to.pushgateway, saved)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(log, "The Pushgateway has run %s, with %d trial(s)\n", run.Run, len(run.Trials))
	if err := publish.Condense(ctx, to.pushgateway); err != nil {
		_, _ = fmt.Fprintln(log, "Warning: earlier runs keep all their series:", err)
	}
	if to.prometheus == "" {
		return nil
	}
	transport, err := authorised("PROMETHEUS", to.prometheus)
	if err != nil {
		return err
	}
	prometheus, err := observe.NewClient(to.prometheus, transport)
	if err == nil {
		err = prometheus.Ping(ctx)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, observe.ScrapeTimeout)
	defer cancel()
	if err := prometheus.AwaitScrape(ctx, run.Run, stamp); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(log, "Prometheus has scraped it")
	return nil
}

func annotate(ctx context.Context, log io.Writer, run record.Result, at string) error {
	transport, err := authorised("GRAFANA", at)
	if err != nil {
		return err
	}
	marks := publish.RunAnnotations(run)
	client := publish.Grafana{BaseURL: at, HTTP: endpoint.Client(transport, requestTimeout)}
	if err = client.RefuseAnotherRun(ctx, run.Run, marks); err == nil {
		err = client.Annotate(ctx, run.Run, marks)
	}
	if refusal, refused := errors.AsType[*publish.StatusError](err); refused && refusal.Denied() {
		err = fmt.Errorf("%s (set GRAFANA_TOKEN, or GRAFANA_USERNAME and GRAFANA_PASSWORD, to an Editor's)", refusal.Message)
	}
	if err != nil {
		return fmt.Errorf("grafana-url: %w", err)
	}
	_, _ = fmt.Fprintf(log, "Grafana has %d annotations tagged run:%s\n", len(marks), run.Run)
	return nil
}
