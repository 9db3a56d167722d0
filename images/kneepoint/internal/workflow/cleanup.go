package workflow

import (
	"context"
	"errors"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// CleanupOptions are the flags of `kneepoint cleanup`.
type CleanupOptions struct {
	// Kept removes the namespaces of runs with keep=true too.
	Kept   bool
	DryRun bool
}

// Cleanup does the tear-down of each run whose workflow has ended or gone without it. Results stay.
func (s Steps) Cleanup(ctx context.Context, options CleanupOptions) error {
	saved, damaged, failure := s.store().List(ctx, "")
	found := false
	for _, record := range damaged {
		s.say("Warning: %v; `kneepoint runs delete %s` removes it", record, record.Run)
		namespace := spec.NamespaceOf(record.Run)
		abandoned, err := s.Cluster.NamespaceIsAbandoned(ctx, record.WorkflowUID, namespace)
		kept := false
		if abandoned && !options.Kept {
			kept, err = s.Cluster.NamespaceIsKept(ctx, record.WorkflowUID, namespace)
		}
		if failure = errors.Join(failure, err); !abandoned || kept || err != nil {
			continue
		}
		found = true
		s.say("Run %s: delete namespace %s", record.Run, namespace)
		if !options.DryRun {
			failure = errors.Join(failure, s.tearDownDamaged(ctx, options.Kept, record))
		}
	}
	for _, run := range saved {
		removable, err := s.Cluster.HasNamespace(ctx, run.WorkflowUID, run.Plan.Deployment.Namespace)
		removable = removable && (options.Kept || !run.Plan.Keep)
		if err == nil && !removable && run.Status != record.Running {
			continue
		}
		alive := false
		if err == nil {
			alive, err = s.Cluster.WorkflowRuns(ctx, run.Workflow, run.WorkflowUID)
		}
		if failure = errors.Join(failure, err); alive || err != nil {
			continue
		}

		found = true
		if run.Status == record.Running {
			s.say("Run %s: mark it as incomplete, keeping its trials", run.Run)
		}
		if removable {
			s.say("Run %s: delete namespace %s", run.Run, run.Plan.Deployment.Namespace)
		}
		if !options.DryRun {
			failure = errors.Join(failure, s.tearDown(ctx, []record.Result{run}, options.Kept))
		}
	}
	switch {
	case failure != nil:
	case !found:
		s.say("Nothing is left over")
	case options.DryRun:
		s.say("Nothing was changed, as this is a dry run")
	default:
		s.say("Done")
	}
	return failure
}
