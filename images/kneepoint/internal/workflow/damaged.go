package workflow

import (
	"context"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// runsOf returns the runs of a workflow, or of all if its UID is empty, with a stand-in for each whose record is damaged.
func (s Steps) runsOf(ctx context.Context, workflowUID string) ([]record.Saved, error) {
	runs, damaged, err := s.Runs.List(ctx, workflowUID)
	for _, unreadable := range damaged {
		s.say("Warning: %v; `kneepoint runs delete %s` removes it", unreadable, unreadable.Run)
		runs = append(runs, standIn(unreadable))
	}
	return runs, err
}

// standIn has what tearing down a run needs, from the labels of its damaged record.
func standIn(damaged cluster.Damaged) record.Result {
	run := record.Result{Run: damaged.Run, WorkflowUID: damaged.WorkflowUID}
	run.Plan.Assign(run.Run)
	run.Plan.Monitoring.PushgatewayURL = params.Defaults()["pushgateway-url"]
	return run
}

// isStandIn relies on every record that can be read having a schema version.
func isStandIn(run record.Saved) bool { return run.Common().SchemaVersion == 0 }
