package workflow

import (
	"cmp"
	"context"
	"errors"

	"kneepoint/images/kneepoint/internal/record"
)

// CleanupOptions are the flags of `kneepoint cleanup`.
type CleanupOptions struct {
	// Kept removes the namespaces of runs with keep=true too.
	Kept   bool
	DryRun bool
}

// Cleanup does the tear-down of each run whose workflow has ended or gone without it. Results stay.
func (s Steps) Cleanup(ctx context.Context, options CleanupOptions) error {
	runs, failure := s.runsOf(ctx, "")
	found := false
	for _, saved := range runs {
		run := saved.Common()
		namespace, name, err := s.anyNamespace(ctx, run)
		kept := run.Plan.Keep || (isStandIn(run) && namespace.Keep)
		removable := namespace.Exists && (options.Kept || !kept)
		exposed := namespace.Exists && s.isOpenToClients(ctx, run)
		if err == nil && !removable && !exposed && run.Status != record.Running {
			continue
		}
		alive := false
		if err == nil {
			alive, err = s.Workflows.WorkflowRuns(ctx, cmp.Or(run.Workflow, namespace.Workflow), run.WorkflowUID)
		}
		if failure = errors.Join(failure, err); alive || err != nil {
			continue
		}
		found = true
		if run.Status == record.Running {
			s.say("Run %s: mark it as incomplete, keeping its trials", run.Run)
		}
		if removable {
			s.say("Run %s: delete namespace %s", run.Run, name)
		} else if exposed {
			s.say("Run %s: close its node ports", run.Run)
		}
		if !options.DryRun {
			failure = errors.Join(failure, s.tearDown(ctx, options.Kept, saved))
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
