package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/workflow"
)

// Kubernetes copies this file into the pod's status, from which Argo shows it on the failed step.
const terminationLog = "/dev/termination-log"

// stepCommand returns `kneepoint step`.
func stepCommand() *cobra.Command {
	var submitted, workflowUID, nodes, hostname, node, test, runID, outputs string
	var trialNumber int
	command := &cobra.Command{Use: "step", Short: "Run one step of a workflow, inside its pod"}
	flags := command.PersistentFlags()
	flags.StringVar(&submitted, "workflow", "", "name of the workflow (check, check-nodes, sizes, scaling)")
	flags.StringVar(&workflowUID, "workflow-uid", "", "UID of the workflow (finish, gate, and with --run)")
	flags.StringVar(&nodes, "nodes", "", "one size of a scale-out (check)")
	flags.StringVar(&hostname, "hostname", "", "host name of the pod's node (survey)")
	flags.StringVar(&node, "node", "", "name of the measured node (serve)")
	flags.StringVar(&test, "test", "", "name of a node benchmark (serve)")
	flags.StringVar(&runID, "run", "", "id of the run (every other step)")
	flags.IntVar(&trialNumber, "trial", 0, "number of the trial (record)")
	flags.StringVar(&outputs, "outputs", "/tmp/outputs", "folder for output parameters")

	add := func(name, short string, do func(context.Context, workflow.Steps) error) {
		command.AddCommand(&cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := cluster.Connect("")
			if err == nil {
				err = do(cmd.Context(), workflow.Steps{Hooks: hook.Call, Cluster: cluster, Log: cmd.OutOrStdout(), OutputFolder: outputs, Version: cmd.Root().Version})
			}
			showInArgo(err)
			return err
		}})
	}
	addForRun := func(name, short string, do func(workflow.Steps, context.Context, record.Result) error) {
		add(name, short, func(ctx context.Context, s workflow.Steps) error {
			run, err := cluster.NewRuns(s.Cluster.Client, s.Cluster.Home).Get(ctx, runID)
			if err == nil {
				err = workflow.CheckOwner(run, workflowUID)
			}
			if err != nil {
				return err
			}
			return do(s, ctx, run)
		})
	}
	// These use the measured nodes, which only an open run holds.
	addForOpenRun := func(name, short string, do func(workflow.Steps, context.Context, record.Result) error) {
		addForRun(name, short, func(s workflow.Steps, ctx context.Context, run record.Result) error { //nolint:revive // the shape of a method expression
			return s.WhileOpen(ctx, run, func() error { return do(s, ctx, run) })
		})
	}

	add("check", "Validate the parameters and the cluster, and save the plan",
		func(ctx context.Context, s workflow.Steps) error { return s.Check(ctx, submitted, nodes) })
	addForRun("claim", "Wait until no other run uses the nodes", workflow.Steps.Claim)
	addForOpenRun("survey", "Save the hardware of the pod's node",
		func(s workflow.Steps, ctx context.Context, run record.Result) error { //nolint:revive // the shape of a method expression
			return s.Survey(ctx, run, hostname, os.DirFS("/"))
		})
	addForOpenRun("deploy", "Render, check and apply the application", workflow.Steps.Deploy)
	addForOpenRun("prepare", "Have the application write its data", workflow.Steps.Prepare)
	addForOpenRun("verify", "Read the seeded data back, and take its snapshot", workflow.Steps.Verify)
	addForOpenRun("idle", "Read the power of the idle nodes", workflow.Steps.Idle)
	addForOpenRun("reset", "Replace the measured pods, and restore the snapshot", workflow.TryTwice(workflow.Steps.Reset))
	addForOpenRun("record", "Judge and save a trial, and choose the next",
		workflow.TryTwice(func(s workflow.Steps, ctx context.Context, run record.Result) error { //nolint:revive // the shape of a method expression
			return s.Record(ctx, run, trialNumber)
		}))
	addForRun("reopen", "Open a run again after argo retry or a lost pod, or else say why it stopped", workflow.Steps.Reopen)
	addForRun("knee", "Compute the knee from Prometheus", workflow.TryTwice(workflow.Steps.Knee))
	addForRun("annotate", "Push Grafana annotations", workflow.Steps.Annotate)
	addForRun("report", "Write the report, result and traces for Argo's artifact repository", workflow.Steps.Report)
	add("gate", "Fail if a knee is below min-knee",
		func(ctx context.Context, s workflow.Steps) error { return s.Gate(ctx, workflowUID) })
	add("finish", "Close the workflow's runs, and tear them down",
		func(ctx context.Context, s workflow.Steps) error { return s.Finish(ctx, workflowUID) })
	add("sizes", "Validate a scale-out's parameters",
		func(ctx context.Context, s workflow.Steps) error { return s.Sizes(ctx, submitted) })
	add("scaling", "Report a scale-out's speed-up and efficiency",
		func(ctx context.Context, s workflow.Steps) error { return s.Scaling(ctx, submitted) })
	add("check-nodes", "Validate the parameters of node benchmarks and the cluster, and save the plan",
		func(ctx context.Context, s workflow.Steps) error { return s.CheckNodes(ctx, submitted) })
	addForOpenRun("schedule", "List the node benchmarks whose images have started", workflow.Steps.Schedule)
	addForOpenRun("serve", "Start a node benchmark's servers, in place of the last one's",
		func(s workflow.Steps, ctx context.Context, run record.Result) error { //nolint:revive // the shape of a method expression
			return s.Serve(ctx, run, test, node)
		})
	addForRun("score", "Save and publish the scores, and flag slow nodes", workflow.Steps.Score)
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
