// Package runs is the command that reads and removes the results saved in a cluster.
package runs

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/runs"
	"kneepoint/images/kneepoint/internal/step"
)

// NewCommand returns `kneepoint runs`.
func NewCommand() *cobra.Command {
	var namespace, folder, format string
	command := &cobra.Command{Use: "runs", Short: "List, fetch and delete the results saved in a cluster"}
	command.PersistentFlags().StringVarP(&namespace, "namespace", "n", "kneepoint", "namespace of the workflows")
	withStore := func(do func(*cobra.Command, runs.Store, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			cluster, err := kube.Connect(namespace)
			if err != nil {
				return err
			}
			return do(cmd, runs.NewStore(cluster.Client, cluster.Home), args)
		}
	}

	get := &cobra.Command{
		Use: "get RUN", Short: "Print a run's trials and knee", Args: cobra.ExactArgs(1),
		RunE: withStore(func(cmd *cobra.Command, store runs.Store, args []string) error {
			return printRun(cmd, store, args[0], format, folder)
		}),
	}
	get.Flags().StringVar(&folder, "out", "", "also write result.json, trials.csv, the reports, the traces and the generator's output to this folder")
	get.Flags().StringVarP(&format, "output", "o", "text", "text, json or csv")
	command.AddCommand(get,
		&cobra.Command{Use: "list", Short: "List the saved runs", Args: cobra.NoArgs, RunE: withStore(list)},
		&cobra.Command{
			Use: "delete RUN", Short: "Delete a run's result for good, with its series and pods", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return remove(cmd, namespace, args[0]) },
		})
	return command
}

func remove(cmd *cobra.Command, namespace, id string) error {
	cluster, err := kube.ConnectFromOutside(namespace)
	if err != nil {
		return err
	}
	return step.Steps{Cluster: cluster, Log: cmd.ErrOrStderr()}.Delete(cmd.Context(), id)
}

func list(cmd *cobra.Command, store runs.Store, _ []string) error {
	saved, damaged, err := store.List(cmd.Context(), "")
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "RUN\tSTARTED\tSTATUS\tAPP\tWORKLOAD\tNODES\tKNEE")
	for _, run := range saved {
		knee := "-"
		if run.Knee != nil {
			knee = run.Knee.String()
		}
		app, workload := run.Plan.Deployment.App, run.Plan.Load.Workload
		if run.IsNodeBenchmarks() {
			app, workload = "-", "node-benchmarks"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%d\t%s\n", run.Run, run.Started.Format(time.RFC3339), run.Status,
			app, workload, run.Plan.Deployment.Nodes, knee)
	}
	for _, record := range damaged {
		_, _ = fmt.Fprintf(table, "%s\t-\tunreadable\t-\t-\t-\t-\n", record.Run)
		cmd.PrintErrf("Warning: %v\n", record)
	}
	return table.Flush()
}

func printRun(cmd *cobra.Command, store runs.Store, id, format, folder string) error {
	run, err := store.Get(cmd.Context(), id)
	if err != nil {
		return err
	}
	var content []byte
	switch format {
	case "text":
		content = []byte(run.Table())
	case "json":
		content, err = run.JSON()
	case "csv":
		content, err = run.CSV()
	default:
		err = fmt.Errorf("--output must be text, json or csv, not %q", format)
	}
	if err == nil && folder != "" {
		err = store.Export(cmd.Context(), run, folder)
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(content)
	}
	return err
}
