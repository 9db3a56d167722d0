// Package step is the command that the workflow's pods run.
package step

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/escape"
	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/runs"
	"kneepoint/images/kneepoint/internal/step"
)

// Kubernetes copies this file into the pod's status, from which Argo shows it on the failed step.
const terminationLog = "/dev/termination-log"

// NewCommand returns `kneepoint step`.
func NewCommand() *cobra.Command {
	var workflow, workflowUID, nodes, hostname, node, test, runID, outputs string
	var trialNumber int
	command := &cobra.Command{Use: "step", Short: "Run one step of a workflow, inside its pod"}
	flags := command.PersistentFlags()
	flags.StringVar(&workflow, "workflow", "", "name of the workflow (check, check-nodes, sizes, scaling)")
	flags.StringVar(&workflowUID, "workflow-uid", "", "UID of the workflow (finish, gate, and with --run)")
	flags.StringVar(&nodes, "nodes", "", "one size of a scale-out (check)")
	flags.StringVar(&hostname, "hostname", "", "host name of the pod's node (survey)")
	flags.StringVar(&node, "node", "", "name of the measured node (serve)")
	flags.StringVar(&test, "test", "", "name of a node benchmark (serve)")
	flags.StringVar(&runID, "run", "", "id of the run (every other step)")
	flags.IntVar(&trialNumber, "trial", 0, "number of the trial (record)")
	flags.StringVar(&outputs, "outputs", "/tmp/outputs", "folder for output parameters")

	add := func(name, short string, do func(context.Context, step.Steps) error) {
		command.AddCommand(&cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := kube.Connect("")
			if err == nil {
				err = do(cmd.Context(), step.Steps{Cluster: cluster, Log: cmd.OutOrStdout(), OutputFolder: outputs, Version: cmd.Root().Version})
			}
			showInArgo(err)
			return err
		}})
	}
	addForRun := func(name, short string, do func(step.Steps, context.Context, result.Result) error) {
		add(name, short, func(ctx context.Context, s step.Steps) error {
			run, err := runs.NewStore(s.Cluster.Client, s.Cluster.Home).Get(ctx, runID)
			if err == nil {
				err = step.CheckOwner(run, workflowUID)
			}
			if err != nil {
				return err
			}
			return do(s, ctx, run)
		})
	}
	// These use the measured nodes, which only an open run holds.
	addForOpenRun := func(name, short string, do func(step.Steps, context.Context, result.Result) error) {
		addForRun(name, short, func(s step.Steps, ctx context.Context, run result.Result) error { //nolint:revive // the shape of a method expression
			return s.WhileOpen(ctx, run, func() error { return do(s, ctx, run) })
		})
	}

	add("check", "Validate the parameters and the cluster, and save the plan",
		func(ctx context.Context, s step.Steps) error { return s.Check(ctx, workflow, nodes) })
	addForRun("claim", "Wait until no other run uses the nodes", step.Steps.Claim)
	addForOpenRun("survey", "Save the hardware of the pod's node",
		func(s step.Steps, ctx context.Context, run result.Result) error { //nolint:revive // the shape of a method expression
			return s.Survey(ctx, run, hostname, os.DirFS("/"))
		})
	addForOpenRun("deploy", "Render, check and apply the application", step.Steps.Deploy)
	addForOpenRun("seed", "Register users, follows and posts", step.Steps.Seed)
	addForOpenRun("verify", "Read the seeded data back, and take its snapshot", step.Steps.Verify)
	addForOpenRun("idle", "Read the power of the idle nodes", step.Steps.Idle)
	addForOpenRun("reset", "Replace the measured pods, and restore the snapshot", step.TryTwice(step.Steps.Reset))
	addForOpenRun("record", "Judge and save a trial, and choose the next",
		step.TryTwice(func(s step.Steps, ctx context.Context, run result.Result) error { //nolint:revive // the shape of a method expression
			return s.Record(ctx, run, trialNumber)
		}))
	addForRun("reopen", "Open a run again after argo retry or a lost pod, or else say why it stopped", step.Steps.Reopen)
	addForRun("knee", "Compute the knee from Prometheus", step.TryTwice(step.Steps.Knee))
	addForRun("annotate", "Push Grafana annotations", step.Steps.Annotate)
	addForRun("report", "Write the report, result and traces for Argo's artifact repository", step.Steps.Report)
	add("gate", "Fail if a knee is below min-knee",
		func(ctx context.Context, s step.Steps) error { return s.Gate(ctx, workflowUID) })
	add("finish", "Close the workflow's runs, and tear them down",
		func(ctx context.Context, s step.Steps) error { return s.Finish(ctx, workflowUID) })
	add("sizes", "Validate a scale-out's parameters",
		func(ctx context.Context, s step.Steps) error { return s.Sizes(ctx, workflow) })
	add("scaling", "Report a scale-out's speed-up and efficiency",
		func(ctx context.Context, s step.Steps) error { return s.Scaling(ctx, workflow) })
	add("check-nodes", "Validate the parameters of node benchmarks and the cluster, and save the plan",
		func(ctx context.Context, s step.Steps) error { return s.CheckNodes(ctx, workflow) })
	addForOpenRun("schedule", "List the node benchmarks whose images have started", step.Steps.Schedule)
	addForOpenRun("serve", "Start a node benchmark's servers, in place of the last one's",
		func(s step.Steps, ctx context.Context, run result.Result) error { //nolint:revive // the shape of a method expression
			return s.Serve(ctx, run, test, node)
		})
	addForRun("score", "Save and publish the scores, and flag slow nodes", step.Steps.Score)
	return command
}

func showInArgo(failure error) {
	if failure == nil {
		return
	}
	// Outside a pod the file doesn't exist, and must not be made.
	if file, err := os.OpenFile(terminationLog, os.O_WRONLY, 0); err == nil {
		_, _ = file.WriteString(escape.Message(failure.Error()))
		_ = file.Close()
	}
}
