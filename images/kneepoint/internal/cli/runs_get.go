package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/report/progress"
)

var runFormats = map[string]func(record.Saved) ([]byte, error){
	"text": func(run record.Saved) ([]byte, error) { return []byte(report.Table(run)), nil },
	"json": record.JSON,
	"csv":  report.CSV,
}

// getter is `kneepoint runs get`.
type getter struct {
	cluster        *cluster.Cluster
	out, log       io.Writer
	format, folder string
	watch          bool
	// poll is how often a watch looks, and patience how long it bears with an API server that is away.
	poll, patience time.Duration
}

// sighting is a run at one moment.
type sighting struct {
	run record.Saved
	// progress is nil once the run has ended.
	progress *progress.Progress
}

func (g getter) store() cluster.Runs { return cluster.NewRuns(g.cluster.Client, g.cluster.Home) }

func (g getter) get(ctx context.Context, name string) error {
	encode, known := runFormats[g.format]
	if !known {
		return fmt.Errorf("--output must be text, json or csv, not %q", g.format)
	}
	find := g.glance
	if g.watch {
		find = g.follow
	}
	seen, err := find(ctx, name)
	if study, isStudy := errors.AsType[namesAStudy](err); isStudy {
		return g.getStudy(ctx, study.id, err)
	} else if errors.As(err, new(cluster.Unsaved)) {
		return g.getStudy(ctx, name, err)
	}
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
	_, err = g.out.Write(content)
	if run := seen.run.Common(); err == nil && g.watch && run.Status != record.Complete {
		err = process.Invalid.Errorf("run %s is incomplete: %s", run.Run, run.Interruption)
	}
	return err
}

// glance gives the saved run even to someone who may not read workflows.
func (g getter) glance(ctx context.Context, id string) (sighting, error) {
	run, err := g.store().Load(ctx, id)
	if err != nil || run.Common().Status != record.Running {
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
func (g getter) sight(ctx context.Context, saved record.Saved) (sighting, error) {
	run := saved.Common()
	if run.Status == record.Complete {
		return sighting{run: saved}, nil
	}
	workflow, err := g.cluster.FindWorkflow(ctx, run.Workflow, run.WorkflowUID)
	switch going := workflow != nil && !workflow.Ended; {
	case err != nil:
		return sighting{}, err
	case going && run.Status == record.Running:
		now, err := g.store().Progress(ctx, saved)
		return sighting{saved, &now}, err
	case going:
		// A study that goes on with other variants doesn't come back to one that has failed.
		others, _, err := g.store().List(ctx, run.WorkflowUID)
		if err != nil || slices.ContainsFunc(others, func(other record.Saved) bool { return other.Common().Status != record.Incomplete }) {
			return sighting{run: saved}, err
		}
		return sighting{saved, &progress.Progress{Stage: "Cut short; waiting to see whether the workflow goes on with it"}}, nil
	}

	// The workflow may have closed the record, or another resumed the run, since it was read.
	saved, err = g.store().Load(ctx, run.Run)
	if err != nil {
		return sighting{}, err
	}
	latest := saved.Common()
	switch {
	case latest.WorkflowUID != run.WorkflowUID:
		return g.sight(ctx, saved)
	case latest.Status == record.Running:
		latest.Status = record.Incomplete
		latest.Interruption = g.cluster.WhyEnded(ctx, run.Workflow, run.WorkflowUID) + "; it has had no tear-down, which `kneepoint cleanup` does"
	}
	return sighting{run: saved.With(latest)}, nil
}
