// Package cli is the kneepoint command, with a file for each subcommand.
package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/plumbing/process"
)

// Run runs the program's command line. All that it prints may hold text from a file, so none of it can steer a terminal.
func Run(version string) process.ExitCode {
	command := NewCommand(version)
	command.SetOut(escape.Terminal{Out: os.Stdout})
	command.SetErr(escape.Terminal{Out: os.Stderr})
	command.SilenceErrors = true
	failed, err := command.ExecuteContextC(process.WatchSignals())
	if err != nil {
		_, _ = fmt.Fprintln(os.Stderr, "Error:", escape.Message(err.Error()))
		if failed == command {
			_, _ = fmt.Fprintln(os.Stderr, "Run 'kneepoint --help' for usage.")
		}
	}
	return process.ExitCodeOf(err)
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
		runsCommand(), reportCommand(), compareCommand(), analyzeCommand(), publishCommand(), trialCommand(), searchCommand(),
		appCommand(), clientCommand(), planCommand(), renderCommand(), manifestsCommand(), cleanupCommand())
	addGroup(command, "pods", "For the workflow's pods:",
		stepCommand(), loadCommand(savePart), nodeTestCommand(), barrierCommand(), calibrationCommand(), cpuExporterCommand(),
		launchCommand(), profilerCommand())
	for _, pod := range command.Commands() {
		if pod.GroupID == "pods" {
			// These stop their programs and save what they have when their context is cancelled, and then end by themselves.
			pod.PersistentPreRun = func(*cobra.Command, []string) { process.HoldSignals() }
		}
	}
	addHelp(command)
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
	client, err := cluster.Connect(namespace)
	if err != nil {
		return err
	}
	return cluster.NewRuns(client.Client, namespace).SavePart(ctx, trialNumber, part, content)
}
