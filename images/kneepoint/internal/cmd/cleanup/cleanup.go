// Package cleanup is the command that removes what a terminated or deleted workflow leaves.
package cleanup

import (
	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/kube"
	"kneepoint/images/kneepoint/internal/step"
)

// NewCommand returns `kneepoint cleanup`.
func NewCommand() *cobra.Command {
	var namespace string
	var options step.CleanupOptions
	command := &cobra.Command{
		Use:   "cleanup",
		Short: "Remove what terminated or deleted workflows left, and keep their results",
		Long: "Deletes the namespace of each run whose workflow has ended or gone, and marks the run as incomplete.\n" +
			"A run that is still going is left alone, and so is any namespace that a run didn't make.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := kube.ConnectFromOutside(namespace)
			if err != nil {
				return err
			}
			return step.Steps{Cluster: cluster, Log: cmd.OutOrStdout()}.Cleanup(cmd.Context(), options)
		},
	}
	command.Flags().StringVarP(&namespace, "namespace", "n", "kneepoint", "namespace of the workflows")
	command.Flags().BoolVar(&options.Kept, "kept", false, "also delete the namespaces of ended runs with keep=true")
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "only list what would be done")
	return command
}
