package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// readOwn reads the user's application that a workflow names. Both results are nil for a built-in one.
func (s Steps) readOwn(ctx context.Context, workflow cluster.Workflow) (own *spec.Own, packed []byte, problems params.Problems) {
	app := strings.TrimSpace(workflow.Parameters["app"])
	if !spec.IsOwn(app) || params.CheckApp(app) != nil {
		return nil, nil, nil
	}
	if !spec.IsURL(app) && !strings.HasPrefix(app, spec.ConfigMapPrefix) {
		return nil, nil, params.Problems{fmt.Errorf("app: the cluster can't read your computer's files: run `kneepoint app push %.200s`, "+
			"and give the %sNAME that it prints", app, spec.ConfigMapPrefix)}
	}
	read, err := deploy.ReadOwn(ctx, app, s.Inputs.Files)
	if err != nil {
		return nil, nil, params.Problems{fmt.Errorf("app: %w", err)}
	}
	return &read.Own, read.Packed, nil
}

// checkOwn refuses what deploy and the load pods would, as far as that can be told without Helm.
func (s Steps) checkOwn(ctx context.Context, run *record.Result, packed []byte) (problems params.Problems) {
	d := run.Plan.Deployment
	for _, wanted := range d.Own.Secrets {
		if keys, err := s.Inputs.Secret(ctx, wanted.Secret); err != nil {
			problems = append(problems, fmt.Errorf("app: values: %w", err))
		} else if len(strings.TrimSpace(string(keys[wanted.Key]))) == 0 {
			problems = append(problems, fmt.Errorf("app: values: the Secret %s has nothing under the key %s", wanted.Secret, wanted.Key))
		}
	}
	if d.Own.Helm {
		return problems
	}
	rendered, err := deploy.RenderOwn(ctx, s.fitted(run.Plan), packed)
	if err != nil {
		return append(problems, fmt.Errorf("app: %w", err))
	}
	run.Note(record.NoteApplication, rendered.Notes...)
	return problems
}

// renderOwn renders the run's copy of a user's application, and saves what that shows.
func (s Steps) renderOwn(ctx context.Context, run record.Result) (deploy.Rendered, error) {
	keys, err := s.Inputs.Files(ctx, cluster.FolderName(run.Plan.Deployment))
	if err != nil {
		return deploy.Rendered{}, fmt.Errorf("reading the run's copy of the application: %w", err)
	}
	rendered, err := deploy.RenderOwn(ctx, s.fitted(run.Plan), keys[folder.PackedKey])
	if err != nil {
		return rendered, err
	}
	for _, note := range rendered.Notes {
		if !slices.Contains(run.Notes, note) {
			s.say("Note: %s", note)
		}
	}
	return rendered, s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
		saved.Note(record.NoteApplication, rendered.Notes...)
		saved.Plan.Deployment.Own.KeepsData, saved.Plan.Deployment.Own.TraceService = rendered.KeepsData, rendered.TraceService
	})
}

// runJobs runs each stage's Jobs to their end, one stage after another.
func (s Steps) runJobs(ctx context.Context, run record.Result, stages ...spec.Stage) error {
	d := run.Plan.Deployment
	for i := 0; i < len(stages) && !d.AlreadyRuns(); i++ {
		if err := s.Workloads.StartJobs(ctx, d.Namespace, stages[i]); err != nil {
			return err
		}
		if err := s.Workloads.AwaitReady(ctx, d.Namespace); err != nil {
			return err
		}
	}
	return nil
}

// verifyOwn reads what the load pod of the task try found, which it saved as trial 0.
func (s Steps) verifyOwn(ctx context.Context, run record.Result) error {
	p := run.Plan
	parts, err := s.Runs.In(p.Deployment.Namespace).Parts(ctx, 0)
	switch {
	case err != nil:
		return err
	case len(parts) == 0 && run.Failure != "":
		return errors.New(run.Failure)
	case len(parts) == 0:
		run.Plan.Load.Pods = 1
		return fmt.Errorf("the pod that tries the requests left no result: %s", strings.Join(s.loadPodTroubles(ctx, run, 0), "; "))
	case len(parts[0].Problems) > 0:
		failure := errors.New("no load was sent, as " + strings.Join(parts[0].Problems, "; "))
		if names := s.Causes.PoliciesAgainst(ctx, s.Home, p.Load.TargetURL); len(names) > 0 && !p.Outside {
			return fmt.Errorf("%w; the NetworkPolicy %s keeps the namespace %s from it", failure, strings.Join(names, " and "), s.Home)
		}
		return failure
	}
	s.say("With no load, %s answers the requests rightly", p.Deployment.Own.Name)
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) { saved.Plan.Load.Iteration = parts[0].Iteration })
}

// resetOwn gives a user's application its fresh start. Without volume claims, new pods have lost what the Jobs wrote.
func (s Steps) resetOwn(ctx context.Context, run record.Result) error {
	d := run.Plan.Deployment
	var stages []spec.Stage
	if resetReplacesPods(run) {
		rollout, cancel := context.WithTimeout(ctx, spec.Seconds(run.Plan.RolloutTimeoutS))
		defer cancel()
		err := s.replacePods(rollout, run)
		if err == nil && !d.Own.KeepsData {
			// A pod may not become ready until these have run.
			err, stages = s.Workloads.StartJobs(rollout, d.Namespace, spec.DeployStage), []spec.Stage{spec.PrepareStage}
		}
		if err == nil {
			err = s.awaitNewPods(rollout, run)
		}
		if err != nil {
			return s.blameNodes(ctx, run, err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
	defer cancel()
	return s.runJobs(ctx, run, append(stages, spec.ResetStage)...)
}

// fitToIterations gives later trials the VUs that a k6 script turned out to need, if this one ran out of them.
func (s Steps) fitToIterations(ctx context.Context, run *record.Result, t record.Trial, parts []record.Part) error {
	if t.NoRoom == 0 || run.Plan.Load.Workload != spec.K6Script {
		return nil
	}
	known := &run.Plan.Load.Iteration
	for _, part := range parts {
		known.LengthS, known.MeanS = max(known.LengthS, part.Iteration.LengthS), max(known.MeanS, part.Iteration.MeanS)
	}
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) { saved.Plan.Load.Iteration = *known })
}
