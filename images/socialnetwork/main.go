// Command socialnetwork runs one server of the socialNetwork application.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"kneepoint/images/socialnetwork/internal/app"
)

// version is set by the linker.
var version = "dev"

//go:embed help.txt
var help string

func main() {
	// A server's live heap is a few megabytes, so the collector would run many times a second.
	// Untouched ballast spaces it out; a higher GOGC would also multiply an overload's memory.
	ballast := make([]byte, 16<<20)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	runtime.KeepAlive(ballast)
	if err != nil {
		fmt.Fprintln(os.Stderr, "socialnetwork:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "socialnetwork",
		Short:             "Run one server of the socialNetwork application",
		Long:              help,
		Version:           version,
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	for _, server := range app.Servers() {
		root.AddCommand(&cobra.Command{
			Use:   server.Name,
			Short: server.Summary,
			Args:  cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
				process, err := server.Open(os.Getenv, version, log)
				if err != nil {
					return err
				}
				return process.Run(cmd.Context())
			},
		})
	}
	root.AddCommand(hookCommands()...)
	return root
}
