package cli

import (
	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/workflow"
)

// cleanupCommand returns `kneepoint cleanup`.
func cleanupCommand() *cobra.Command {
	var namespace string
	var options workflow.CleanupOptions
	command := &cobra.Command{
		Use:   "cleanup",
		Short: "Remove what terminated or deleted workflows left, and keep their results",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := cluster.ConnectFromOutside(namespace)
			if err != nil {
				return err
			}
			return workflow.New(cluster, cmd.OutOrStdout()).Cleanup(cmd.Context(), options)
		},
	}
	command.Flags().StringVarP(&namespace, "namespace", "n", "kneepoint", "namespace of the workflows")
	command.Flags().BoolVar(&options.Kept, "kept", false, "also delete the namespaces of ended runs with keep=true")
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "only list what would be done")
	return command
}
