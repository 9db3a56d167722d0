package workflow

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// lowestArgo is the release on which the templates are tested.
const lowestArgo = "v4.0.5"

// executor is where Argo puts its own program in every pod.
var executor = "/var/run/argo/argoexec"

// admit refuses a workflow that no template could run, and completes its parameters with the cluster's settings.
func (s Steps) admit(ctx context.Context, workflow cluster.Workflow) (cluster.Workflow, error) {
	if err := s.checkArgo(ctx); err != nil {
		return workflow, params.Problems{err}
	}
	if err := workflow.Arguments.Check(); err != nil {
		return workflow, err
	}
	if workflow.Template != "" && workflow.Arguments.FillForm() {
		defaults, err := s.Workflows.TemplateDefaults(ctx, workflow.Template)
		if err != nil {
			s.say("Warning: this cluster's own defaults can't be told from the form's changed fields: %v", err)
		}
		workflow.Arguments = workflow.Arguments.Without(defaults)
	}
	settings, err := s.Inputs.Settings(ctx)
	if err != nil {
		return workflow, params.Problems{err}
	}
	var problems params.Problems
	if workflow.Parameters, problems = params.WithSettings(workflow.Parameters, settings); len(problems) > 0 {
		return workflow, problems
	}
	return workflow, nil
}

// checkArgo refuses only a release that is known to be too old.
func (s Steps) checkArgo(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, executor, "version", "--short").Output()
	printed := strings.TrimSpace(strings.TrimPrefix(string(output), "argoexec:"))
	var found *version.Version
	if err == nil {
		found, err = version.ParseGeneric(printed)
	}
	switch {
	case err != nil:
		s.say("Warning: Argo's version is unknown, and the templates need %s or later: %v", lowestArgo, err)
	case found.Major() == 0: // A development build calls itself v0.0.0.
	case found.LessThan(version.MustParseGeneric(lowestArgo)):
		return fmt.Errorf("this cluster has Argo Workflows %s, and the templates need %s or later: upgrade Argo's controller and executor", printed, lowestArgo)
	}
	return nil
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
