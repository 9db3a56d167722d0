package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/progress"
)

const (
	watchPoll     = 2 * time.Second
	watchPatience = 2 * time.Minute
)

// hopeless is a failure that looking again won't mend.
type hopeless struct{ error }

func (h hopeless) Unwrap() error { return h.error }

// watched is a saved run, or the workflow that has yet to save it.
type watched struct {
	run      record.Result
	workflow *cluster.ListedWorkflow
	// variant is the run's id, where the workflow is a study that has it among several.
	variant string
}

// follow prints each change in a run until it ends.
func (g getter) follow(ctx context.Context, name string) (sighting, error) {
	target, err := g.resolve(ctx, name)
	if err != nil {
		return sighting{}, err
	}
	changes := g.out
	if g.format != "text" {
		changes = g.log
	}
	var stage string
	var awaySince time.Time
	for trials := len(target.run.Trials); ; {
		seen, err := g.look(ctx, &target)
		switch {
		case err == nil && seen.progress == nil && stage == "":
			return seen, nil
		case err == nil:
			awaySince = time.Time{}
			var news strings.Builder
			for saved := seen.run.Common().Trials; trials < len(saved); trials++ {
				t := saved[trials]
				news.WriteString(escape.Line(fmt.Sprintf("Trial %d (%s): %s", t.Number, t.Phase, t.Summary())) + "\n")
			}
			if seen.progress == nil {
				_, err := fmt.Fprintln(changes, news.String())
				return seen, err
			}
			// The time left changes by itself, which is no news.
			if seen.progress.Stage != stage {
				stage = seen.progress.Stage
				news.WriteString("Now: " + strings.Join(seen.progress.Lines(), ". ") + "\n")
			}
			if _, err := fmt.Fprint(changes, news.String()); err != nil {
				return seen, err
			}
		case isHopeless(err):
			return seen, err
		case awaySince.IsZero():
			awaySince = time.Now()
			_, _ = fmt.Fprintf(g.log, "Warning: %v; trying again for %s\n", err, g.patience)
		case time.Since(awaySince) > g.patience:
			return seen, fmt.Errorf("the watch gave up after %s, which doesn't stop the run: %w", g.patience, err)
		}
		select {
		case <-ctx.Done():
			return seen, context.Cause(ctx)
		case <-time.After(g.poll):
		}
	}
}

func isHopeless(err error) bool {
	return errors.As(err, new(hopeless)) || errors.As(err, new(cluster.Unsaved)) || errors.As(err, new(cluster.Damaged))
}

// resolve prefers a workflow that is going to a saved run of its name, which may be an earlier workflow's.
func (g getter) resolve(ctx context.Context, name string) (target watched, err error) {
	target.workflow, err = g.cluster.FindWorkflow(ctx, name, "")
	if err != nil {
		return target, err
	}
	run, err := g.store().Get(ctx, name)
	// A variant's id is the name of its study's workflow, and then its own.
	for end := len(name) - 1; end > 0 && target.workflow == nil && (err != nil || run.Study != nil); end-- {
		if name[end] == '-' {
			target.variant = name
			target.workflow, _ = g.cluster.FindWorkflow(ctx, name[:end], "") // The same call has just worked.
		}
	}
	switch workflow := target.workflow; {
	case workflow != nil && errors.As(err, new(cluster.Unsaved)):
		return target, nil
	case workflow != nil && err == nil && !workflow.Ended && workflow.UID != run.WorkflowUID && run.Status != record.Running:
		return target, nil
	}
	return watched{run: run}, err
}

func (g getter) look(ctx context.Context, target *watched) (sighting, error) {
	if target.run.Run == "" {
		if err := g.findRun(ctx, target); err != nil || target.run.Run == "" {
			return sighting{run: record.Result{}, progress: &progress.Progress{Stage: "Waiting for workflow " + target.workflow.Name + " to check and save the run"}}, err
		}
	}
	run, err := g.store().Reread(ctx, target.run)
	if err != nil {
		return sighting{}, err
	}
	target.run = run.Common()
	return g.sight(ctx, run)
}

// findRun sets the target's run once its workflow has saved it, and fails if the workflow never will.
func (g getter) findRun(ctx context.Context, target *watched) error {
	name, uid := target.workflow.Name, target.workflow.UID
	// The workflow is read first, so that one that has ended has saved all that it ever will.
	workflow, err := g.cluster.FindWorkflow(ctx, name, uid)
	if err != nil {
		return err
	}
	started, damaged, err := g.store().List(ctx, uid)
	if err != nil {
		return err
	}
	for _, saved := range started {
		switch run := saved.Common(); {
		case target.variant == "" && run.InStudy():
			return hopeless{namesAStudy{run.Study.ID}}
		case target.variant == "" || target.variant == run.Run:
			target.run = run
			return nil
		}
	}
	// A workflow claims its nodes only after it has saved all its runs.
	if len(started) > 0 && (!started[0].Common().InStudy() || started[0].Common().Round.Number > 0) {
		return hopeless{process.Invalid.Errorf("workflow %s has no run %s: `kneepoint runs list` shows those that it has", name, target.variant)}
	}
	switch {
	case len(damaged) > 0:
		return damaged[0]
	case workflow == nil || workflow.Ended:
		return hopeless{process.Invalid.Errorf("workflow %s has ended, and no such run of it is saved: %s", name, g.cluster.WhyEnded(ctx, name, uid))}
	}
	return nil
}
