package workflow

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	longestRunID = 48
	// sizeMark stands between a scale-out's name and a size, in that size's id.
	sizeMark = "-n"
)

var notInLabel = regexp.MustCompile(`[^a-z0-9-]`)

// Check validates the parameters and the cluster, naming every problem, and saves the run's plan.
// A request with Nodes that isn't empty is one size of a scale-out.
func (s Steps) Check(ctx context.Context, r Request) error {
	workflow, err := s.submission(ctx, r.Workflow)
	if err != nil {
		return err
	}
	var run record.Result
	if id := strings.TrimSpace(workflow.Parameters["resume"]); id != "" {
		run, err = s.resume(ctx, workflow, id)
	} else {
		run, err = s.begin(ctx, workflow, r.Nodes)
	}
	if err != nil {
		return err
	}
	s.say("Run          %s\n%s", run.Run, run.Plan.Describe())
	s.say("Measured     %s\nLoad from    %s", listNodes(run.Nodes.Measured), listNodes(run.Nodes.Load))
	handover, err := setupOf(run, workflow)
	if r.Nodes != "" {
		handover.Suffix = sizeMark + r.Nodes
	}
	return cmp.Or(err, s.announce(ctx, workflow, run, map[string]any{"setup": handover}))
}

// announce ends a check: it gives the run's notes, shows that its series reach Prometheus, and hands it to the templates.
func (s Steps) announce(ctx context.Context, workflow cluster.Workflow, saved record.Saved, outputs map[string]any) error {
	run := saved.Common()
	for _, note := range slices.Concat(workflow.Arguments.Notes(run.Plan), run.Notes) {
		s.say("Note: %s", note)
	}
	// A result that can't be queried must come to light before hours of load.
	if err := s.publishAndAwait(ctx, saved); err != nil {
		return err
	}
	s.say("Dashboard    %s", publish.RunLink(saved))
	outputs["surveys"] = record.Hostnames(surveyedNodes(run.Nodes))
	return s.output(outputs)
}

// submission reads a workflow for its first step, and refuses it if no template could take its arguments.
func (s Steps) submission(ctx context.Context, workflowName string) (cluster.Workflow, error) {
	workflow, err := s.Workflows.Workflow(ctx, workflowName)
	if err != nil {
		return workflow, err
	}
	// `argo resubmit` copies the earlier workflow's knee.
	s.retitle(ctx, workflow.Name, workflow.UID)
	return s.admit(ctx, workflow)
}

func (s Steps) begin(ctx context.Context, workflow cluster.Workflow, nodes string) (record.Result, error) {
	id := workflow.Name
	if nodes != "" {
		workflow.Parameters["nodes"] = nodes
		id += sizeMark + nodes
	}
	run := s.newRun(workflow)
	var problems params.Problems
	run.Plan, problems = params.Parse(workflow.Parameters)
	if problems = append(problems, s.inspect(ctx, workflow, &run)...); len(problems) > 0 {
		return run, problems
	}
	if err := s.checkOverlay(ctx, &run.Plan); err != nil {
		return run, params.Problems{err}
	}
	run.AddNotes(knee.Caveats(run.Plan)...)
	return create(ctx, s.Runs, run, runIDs(id, nodes, workflow))
}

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

func listNodes(nodes []record.Node) string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.String())
	}
	return strings.Join(names, ", ")
}
