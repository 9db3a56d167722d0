package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/runner"
	"kneepoint/images/kneepoint/internal/observe/hardware"
	"kneepoint/images/kneepoint/internal/plumbing/process"
)

const (
	jobVariable = "KNEEPOINT_TEST"
	// startUpTime keeps the start of the pod's other containers out of the first iteration.
	startUpTime = time.Second
)

// nodeTestCommand returns the command.
func nodeTestCommand() *cobra.Command {
	var node, workDir string
	var serve bool
	command := &cobra.Command{
		Use:   "node-test",
		Short: "Run one node benchmark inside its tool's image, and save its scores",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := process.RaiseFileLimit(); err != nil {
				return err
			}
			pod := runner.Pod{Node: node, Log: cmd.OutOrStdout(), Topology: runner.TopologyOf(hardware.Read(os.DirFS("/")), runtime.NumCPU())}
			if os.Getenv(jobVariable) == "" {
				return fmt.Errorf("%s holds no job, as in a pod that `argo retry` repeats before the step reopen", jobVariable)
			}
			if err := json.Unmarshal([]byte(os.Getenv(jobVariable)), &pod.Job); err != nil {
				return fmt.Errorf("%s holds no job: %w", jobVariable, err)
			}
			if pod.Kneepoint, err = os.Executable(); err != nil {
				return err
			}
			if pod.Folder, err = os.MkdirTemp(workDir, "test-"); err != nil {
				return err
			}
			// A finished pod's memory-backed volume is freed only some time later.
			defer func() { _ = os.RemoveAll(pod.Folder) }()
			ctx := cmd.Context()
			if serve {
				return pod.Serve(ctx)
			}
			return runNodeTest(ctx, pod)
		},
	}
	command.Flags().StringVar(&node, "node", "", "the measured node; empty for a test of all together")
	command.Flags().StringVar(&workDir, "work-dir", os.TempDir(), "a writable folder for the test's files")
	command.Flags().BoolVar(&serve, "serve", false, "run the servers that share the test's pod, until it is stopped")
	command.AddCommand(pathMTUCommands()...)
	return command
}

// runNodeTest fails if a mode did, so that Argo shows which test it was.
func runNodeTest(ctx context.Context, pod runner.Pod) (failure error) {
	client, err := cluster.Connect(pod.Job.Namespace)
	if err != nil {
		return err
	}
	time.Sleep(startUpTime)
	scores := pod.Run(ctx)
	for _, s := range scores {
		if s.Status == nodebench.Failed {
			failure = errors.Join(failure, fmt.Errorf("%s: %s", s.Title(), s.Reason))
		}
	}
	if failure != nil && ctx.Err() != nil {
		// A pod that was stopped says nothing about its node. Without scores, its test is run again.
		return failure
	}
	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), cluster.SaveLimit)
	defer cancel()
	return errors.Join(failure, cluster.NewRuns(client.Client, pod.Job.Namespace).SaveScores(saving, pod.Job.Run, scores))
}
