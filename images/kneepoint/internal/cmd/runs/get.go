package runs

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/exit"
	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/progress"
	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/runs"
)

var formats = map[string]func(result.Result) ([]byte, error){
	"text": func(run result.Result) ([]byte, error) { return []byte(run.Table()), nil },
	"json": result.Result.JSON,
	"csv":  result.Result.CSV,
}

// getter is `kneepoint runs get`.
type getter struct {
	cluster        *kube.Cluster
	out, log       io.Writer
	format, folder string
	watch          bool
	// poll is how often a watch looks, and patience how long it bears with an API server that is away.
	poll, patience time.Duration
}

// sighting is a run at one moment.
type sighting struct {
	run result.Result
	// progress is nil once the run has ended.
	progress *progress.Progress
}

func (g getter) store() runs.Store { return runs.NewStore(g.cluster.Client, g.cluster.Home) }

func (g getter) get(ctx context.Context, name string) error {
	encode, known := formats[g.format]
	if !known {
		return fmt.Errorf("--output must be text, json or csv, not %q", g.format)
	}
	find := g.glance
	if g.watch {
		find = g.follow
	}
	seen, err := find(ctx, name)
	if err != nil {
		return err
	}
	content, err := encode(seen.run)
	if err == nil && g.folder != "" {
		err = g.store().Export(ctx, seen.run, g.folder)
	}
	if err != nil {
		return err
	}
	if g.format == "text" && seen.progress != nil {
		content = fmt.Appendf(content, "\nNow: %s\n", strings.Join(seen.progress.Lines(), "\n"))
	}
	if _, err = g.out.Write(content); err == nil && g.watch && seen.run.Status != result.Complete {
		err = exit.Invalid.Errorf("run %s is incomplete: %s", seen.run.Run, seen.run.Interruption)
	}
	return err
}

// glance gives the saved run even to someone who may not read workflows.
func (g getter) glance(ctx context.Context, id string) (sighting, error) {
	run, err := g.store().Get(ctx, id)
	if err != nil || run.Status != result.Running {
		return sighting{run: run}, err
	}
	seen, err := g.sight(ctx, run)
	if err != nil {
		_, _ = fmt.Fprintf(g.log, "Warning: whether the run is still going is unknown: %v\n", err)
		return sighting{run: run}, nil
	}
	return seen, nil
}

// sight holds a saved run against its workflow, which may have ended without closing the record, or be about to reopen it.
func (g getter) sight(ctx context.Context, run result.Result) (sighting, error) {
	if run.Status == result.Complete {
		return sighting{run: run}, nil
	}
	workflow, err := g.cluster.FindWorkflow(ctx, run.Workflow, run.WorkflowUID)
	switch going := workflow != nil && !workflow.Ended; {
	case err != nil:
		return sighting{}, err
	case going && run.Status == result.Running:
		now, err := g.store().Progress(ctx, run)
		return sighting{run, &now}, err
	case going:
		// A scale-out never comes back to a size that it has left.
		others, _, err := g.store().List(ctx, run.WorkflowUID)
		if err != nil || slices.ContainsFunc(others, func(other result.Result) bool { return other.Plan.Deployment.Nodes > run.Plan.Deployment.Nodes }) {
			return sighting{run: run}, err
		}
		return sighting{run, &progress.Progress{Stage: "Cut short; waiting to see whether the workflow goes on with it"}}, nil
	}

	// The workflow may have closed the record, or another resumed the run, since it was read.
	latest, err := g.store().Get(ctx, run.Run)
	switch {
	case err != nil:
		return sighting{}, err
	case latest.WorkflowUID != run.WorkflowUID:
		return g.sight(ctx, latest)
	case latest.Status == result.Running:
		latest.Status = result.Incomplete
		latest.Interruption = g.cluster.WhyEnded(ctx, run.Workflow, run.WorkflowUID) + "; it has had no tear-down, which `kneepoint cleanup` does"
	}
	return sighting{run: latest}, nil
}
