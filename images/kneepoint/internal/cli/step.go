package cli

import (
	"os"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/workflow"
)

// Kubernetes copies this file into the pod's status, from which Argo shows it on the failed step.
const terminationLog = "/dev/termination-log"

// stepCommand returns `kneepoint step`.
func stepCommand() *cobra.Command {
	var request workflow.Request
	var outputs string
	command := &cobra.Command{Use: "step", Short: "Run one step of a workflow, inside its pod"}
	flags := command.PersistentFlags()
	flags.StringVar(&request.Workflow, "workflow", "", "name of the workflow (check, check-nodes)")
	flags.StringVar(&request.WorkflowUID, "workflow-uid", "", "UID of the workflow (finish, gate, and with --run)")
	flags.StringVar(&request.Template, "template", "", "benchmark, study or scale-out (check)")
	flags.StringVar(&request.Hostname, "hostname", "", "host name of the pod's node (survey)")
	flags.StringVar(&request.Node, "node", "", "name of the measured node (serve)")
	flags.StringVar(&request.Test, "test", "", "name of a node benchmark (serve)")
	flags.StringVar(&request.Run, "run", "", "id of the run (every other step)")
	flags.IntVar(&request.Lane, "lane", 0, "lane of a run that has several (the steps of one deployment)")
	flags.IntVar(&request.Round, "round", 0, "number of the round (record)")
	flags.BoolVar(&request.Try, "try", false, "only have your own requests tried (await-clients)")
	flags.StringVar(&outputs, "outputs", "/tmp/outputs", "folder for output parameters")

	for _, step := range workflow.All() {
		command.AddCommand(&cobra.Command{Use: step.Name, Short: step.Summary, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := cluster.Connect("")
			if err == nil {
				s := workflow.New(client, cmd.OutOrStdout())
				s.Hooks, s.OutputFolder, s.Version = hook.Call, outputs, cmd.Root().Version
				err = step.Do(cmd.Context(), s, request)
			}
			showInArgo(err)
			return err
		}})
	}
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
