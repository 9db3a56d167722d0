// Package root assembles the kneepoint command.
package root

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cmd/analyze"
	"kneepoint/images/kneepoint/internal/cmd/calibration"
	"kneepoint/images/kneepoint/internal/cmd/cleanup"
	"kneepoint/images/kneepoint/internal/cmd/compare"
	"kneepoint/images/kneepoint/internal/cmd/cpuexporter"
	"kneepoint/images/kneepoint/internal/cmd/keeper"
	"kneepoint/images/kneepoint/internal/cmd/launch"
	"kneepoint/images/kneepoint/internal/cmd/load"
	"kneepoint/images/kneepoint/internal/cmd/manifests"
	"kneepoint/images/kneepoint/internal/cmd/nodetest"
	"kneepoint/images/kneepoint/internal/cmd/plan"
	"kneepoint/images/kneepoint/internal/cmd/publish"
	"kneepoint/images/kneepoint/internal/cmd/render"
	"kneepoint/images/kneepoint/internal/cmd/report"
	runscmd "kneepoint/images/kneepoint/internal/cmd/runs"
	"kneepoint/images/kneepoint/internal/cmd/search"
	"kneepoint/images/kneepoint/internal/cmd/step"
	"kneepoint/images/kneepoint/internal/cmd/trial"
	"kneepoint/images/kneepoint/internal/escape"
	"kneepoint/images/kneepoint/internal/exit"
	"kneepoint/images/kneepoint/internal/interrupt"
	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/runs"
)

// Run runs the program's command line. All that it prints may hold text from a file, so none of it can steer a terminal.
func Run(version string) exit.Code {
	command := NewCommand(version)
	command.SetOut(escape.Terminal{Out: os.Stdout})
	command.SetErr(escape.Terminal{Out: os.Stderr})
	command.SilenceErrors = true
	failed, err := command.ExecuteContextC(interrupt.Watch())
	if err != nil {
		_, _ = fmt.Fprintln(os.Stderr, "Error:", escape.Message(err.Error()))
		if failed == command {
			_, _ = fmt.Fprintln(os.Stderr, "Run 'kneepoint --help' for usage.")
		}
	}
	return exit.CodeOf(err)
}

// NewCommand returns `kneepoint`.
func NewCommand(version string) *cobra.Command {
	command := &cobra.Command{
		Use:          "kneepoint",
		Short:        "Find the request rate at which a Kubernetes cluster starts to miss a latency SLA",
		Version:      version,
		SilenceUsage: true,
	}
	addGroup(command, "results", "For people:",
		runscmd.NewCommand(), report.NewCommand(), compare.NewCommand(), analyze.NewCommand(), publish.NewCommand(), trial.NewCommand(), search.NewCommand(),
		plan.NewCommand(), render.NewCommand(), manifests.NewCommand(), cleanup.NewCommand())
	addGroup(command, "pods", "For the workflow's pods:",
		step.NewCommand(), load.NewCommand(savePart), nodetest.NewCommand(), keeper.NewCommand(), calibration.NewCommand(), cpuexporter.NewCommand(),
		launch.NewCommand())
	for _, pod := range command.Commands() {
		if pod.GroupID == "pods" {
			// These stop their programs and save what they have when their context is cancelled, and then end by themselves.
			pod.PersistentPreRun = func(*cobra.Command, []string) { interrupt.Hold() }
		}
	}
	return command
}

func addGroup(parent *cobra.Command, id, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, command := range commands {
		command.GroupID = id
		if !command.Runnable() {
			// Cobra would answer a mistyped subcommand with help, and exit 0.
			command.Args = cobra.NoArgs
			command.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		parent.AddCommand(command)
	}
}

func savePart(ctx context.Context, namespace string, trialNumber, part int, content []byte) error {
	cluster, err := kube.Connect(namespace)
	if err != nil {
		return err
	}
	return runs.NewStore(cluster.Client, namespace).SavePart(ctx, trialNumber, part, content)
}
