package workflow

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
)

const longestRunID = 48

var notInLabel = regexp.MustCompile(`[^a-z0-9-]`)

func (s Steps) newRun(workflow cluster.Workflow) record.Result {
	return record.Result{
		SchemaVersion: record.SchemaVersion,
		Workflow:      workflow.Name,
		WorkflowUID:   workflow.UID,
		Version:       s.Version,
		Status:        record.Running,
		Started:       time.Now().UTC(),
	}
}

// runIDs returns the ids to try. A workflow's name may be used again while an earlier run's result is still saved.
func runIDs(workflow cluster.Workflow, longest int) []string {
	id := notInLabel.ReplaceAllString(workflow.Name, "-")
	unique := strings.TrimRight(id[:min(len(id), longest-8)], "-") + "-" + workflow.UID[:5]
	if len(id) > longest {
		return []string{unique}
	}
	return []string{id, unique}
}

// create saves the run under the first id that is free. After `argo retry` the workflow's own earlier record stands.
func create[Run record.Saved](ctx context.Context, runs cluster.Runs, run Run, ids []string) (Run, error) {
	common := run.Common()
	for _, common.Run = range ids {
		common.Plan.Assign(common.Run)
		run = run.With(common).(Run)
		if err := runs.Create(ctx, run); !apierrors.IsAlreadyExists(err) {
			return run, err
		}
		if earlier, err := runs.Get(ctx, common.Run); err == nil && earlier.WorkflowUID == common.WorkflowUID && len(earlier.Trials) == 0 {
			return run, runs.Replace(ctx, run)
		}
	}
	return run, fmt.Errorf("a run named %s is already saved: submit the workflow under another name", common.Run)
}
