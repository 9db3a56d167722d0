package workflow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// inspect checks the plan against the cluster, and fills in the run's nodes. It changes nothing outside.
// reserved are the host names that other variants measure.
func (s Steps) inspect(ctx context.Context, workflow cluster.Workflow, run *record.Result, reserved ...string) []error {
	p := &run.Plan
	// Reaching monitoring can take a timeout, which shouldn't add to the others.
	monitoring := make(chan []error, 1)
	go func(m spec.Monitoring) { monitoring <- s.checkMonitoring(ctx, m) }(p.Monitoring)

	problems := slices.Concat(s.chooseNodes(ctx, run, reserved...), s.checkPullSecret(ctx, *p), checkArtifacts(workflow, run), s.checkLoadPods(ctx, *p),
		s.checkExposed(ctx, *p), s.checkProfiler(ctx, *p),
		deploy.CheckAddressFamily(p.Deployment, os.Getenv("KUBERNETES_SERVICE_HOST")), deploy.CheckWorkloads(p.Deployment))
	if p.Deployment.Application().HasData() {
		run.Data = &record.Data{}
		if _, err := s.hookFile(ctx, *p); err != nil {
			problems = append(problems, err)
		}
	}
	unreachable := <-monitoring
	if len(unreachable) == 0 && len(run.Nodes.Measured) > 0 {
		problems = append(problems, s.checkSeries(ctx, run)...)
	}
	return append(problems, unreachable...)
}

func (s Steps) checkPullSecret(ctx context.Context, p spec.Plan) []error {
	if name := p.Deployment.PullSecret; name != "" {
		if _, err := s.Inputs.Secret(ctx, name); err != nil {
			return []error{fmt.Errorf("pull-secret: %w", err)}
		}
	}
	return nil
}

// checkOverlay ties a sound plan's overlay to one commit, and refuses what it renders as deploy would.
func (s Steps) checkOverlay(ctx context.Context, p *spec.Plan) error {
	// Only deploy's image has Helm, and checkOwn renders a user's application.
	if err := deploy.PinOverlay(ctx, &p.Deployment); err != nil || p.Deployment.Overlay == "" || p.Deployment.NeedsHelm() || p.Deployment.Own != nil {
		return err
	}
	_, err := s.manifests(ctx, *p)
	return err
}

// checkArtifacts lets a run go on without artifacts, unless Argo would have every pod wait for the repository's Secret.
func checkArtifacts(workflow cluster.Workflow, run *record.Result) []error {
	switch repository := workflow.Artifacts; {
	case repository.Problem != nil && repository.ArchivesLogs:
		return []error{fmt.Errorf("no step could start, as Argo archives logs: %w", repository.Problem)}
	case repository.Problem != nil:
		run.Notef(record.NoteNoArtifacts, "The workflow has no artifacts, and `kneepoint runs get` has the same files. %v.", repository.Problem)
	}
	return nil
}

func (s Steps) checkLoadPods(ctx context.Context, p spec.Plan) (problems []error) {
	if p.Outside {
		return nil
	}
	highest, _ := p.HighestKnownRate()
	refusals, err := s.Causes.LimitsAgainst(ctx, p.Load.Pods*p.Search.LaneCount(), loadRequests(p, highest))
	if err != nil {
		s.say("Warning: whether a quota would refuse the load pods is unknown: %v", err)
	}
	for _, refusal := range refusals {
		problems = append(problems, errors.New("load-pods: they would be refused, as "+refusal))
	}
	return problems
}
