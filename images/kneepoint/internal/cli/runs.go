package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/workflow"
)

// runsCommand returns `kneepoint runs`.
func runsCommand() *cobra.Command {
	var namespace string
	command := &cobra.Command{Use: "runs", Short: "List, fetch and delete the results saved in a cluster"}
	command.PersistentFlags().StringVarP(&namespace, "namespace", "n", "kneepoint", "namespace of the workflows")

	g := getter{poll: watchPoll, patience: watchPatience}
	get := &cobra.Command{
		Use: "get RUN", Short: "Print a run's trials and its knee or its progress, or a study's comparison", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if g.cluster, err = cluster.Connect(namespace); err != nil {
				return err
			}
			g.out, g.log = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return g.get(cmd.Context(), args[0])
		},
	}
	get.Flags().StringVar(&g.folder, "out", "", "also write result.json, trials.csv, the reports, the traces and the generator's output to this folder")
	get.Flags().StringVarP(&g.format, "output", "o", "text", "text, json or csv")
	get.Flags().BoolVarP(&g.watch, "watch", "w", false, "print each change until the run ends, and exit with 4 if it is incomplete; RUN may be a workflow's name")
	command.AddCommand(get,
		&cobra.Command{
			Use: "list", Short: "List the saved runs", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return listRuns(cmd, namespace) },
		},
		&cobra.Command{
			Use: "delete RUN", Short: "Delete a run's result for good, with its series and pods", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return deleteRuns(cmd, namespace, args[0]) },
		})
	return command
}

func deleteRuns(cmd *cobra.Command, namespace, id string) error {
	cluster, err := cluster.ConnectFromOutside(namespace)
	if err != nil {
		return err
	}
	return workflow.New(cluster, cmd.ErrOrStderr()).Delete(cmd.Context(), id)
}

func listRuns(cmd *cobra.Command, namespace string) error {
	client, err := cluster.Connect(namespace)
	if err != nil {
		return err
	}
	saved, damaged, err := cluster.NewRuns(client.Client, client.Home).List(cmd.Context(), "")
	if err != nil {
		return err
	}
	rows := [][]string{{"RUN", "STARTED", "STATUS", "APP", "WORKLOAD", "NODES", "KNEE"}}
	for _, listed := range saved {
		run, knee := listed.Common(), "-"
		if run.Knee != nil {
			knee = run.Knee.String()
		}
		if nodes, is := listed.(nodebench.Result); is && run.Status == record.Incomplete {
			cmd.PrintErrf("Run %s is incomplete. %s\n", run.Run, nodes.HowToGoOn())
		}
		// Only node benchmarks have no application.
		rows = append(rows, []string{run.Run, run.Started.Format(time.RFC3339), string(run.Status),
			cmp.Or(run.Plan.Deployment.AppName(), "-"), cmp.Or(run.Plan.Load.Workload, nodeBenchmarks), strconv.Itoa(run.Plan.Deployment.Nodes), knee})
	}
	for _, unreadable := range damaged {
		rows = append(rows, []string{unreadable.Run, "-", "unreadable", "-", "-", "-", "-"})
		cmd.PrintErrf("Warning: %v\n", unreadable)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), page.Aligned(rows))
	return err
}
