package cli

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/observe/perf"
)

// profilerMemory has garbage collected well before the limit in kustomize/profiler/pod.yaml is reached.
const profilerMemory = 600 << 20

// profilerCommand returns the command of the privileged pod that flame-graph=true puts on each measured node.
func profilerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "profiler DIR",
		Short: "Record this node with perf into DIR, and save the profile of the window that a step then gives",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			debug.SetMemoryLimit(profilerMemory)
			pod, err := os.Hostname()
			if err != nil {
				return err
			}
			client, err := cluster.Connect(cluster.ProfilerNamespace)
			if err != nil {
				return err
			}
			return profileNode(cmd.Context(), client.ProfilerMailbox(pod), args[0])
		},
	}
}

func profileNode(ctx context.Context, mailbox cluster.ProfilerMailbox, folder string) error {
	order, err := mailbox.Order(ctx)
	if err != nil {
		return err
	}
	recorder, err := perf.Start(ctx, perf.Options{Program: "perf", Folder: folder, Longest: order.Longest, Window: order.Window})
	if err != nil {
		return err
	}
	defer func() { _ = recorder.Stop() }()
	window, err := mailbox.AwaitWindow(ctx)
	if err != nil {
		return err
	}
	profile, err := recorder.Profile(order.Nodes[0], perf.Window(window))
	if err != nil {
		return err
	}
	return mailbox.Answer(ctx, profile)
}
