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

const (
	longestRunID = 48
	// sizeMark stands between a scale-out's name and a size, in that size's id.
	sizeMark = "-n"
)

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
func runIDs(id, nodes string, workflow cluster.Workflow) []string {
	id = notInLabel.ReplaceAllString(id, "-")
	unique := strings.TrimRight(id[:min(len(id), longestRunID-8)], "-") + "-" + workflow.UID[:5] + nodes
	if len(id) > longestRunID {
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
