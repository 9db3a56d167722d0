package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/keeper"
	"kneepoint/images/kneepoint/internal/keeper/server"
	"kneepoint/images/kneepoint/internal/stores"
)

// keeperCommand returns the command that the keeper's pod runs.
func keeperCommand() *cobra.Command {
	var dir, listen string
	cmd := &cobra.Command{
		Use:   "keeper",
		Short: "Form a run's stores, hold their snapshot and serve the start gate",
		Long: "Serves the keeper's HTTP API in a run's namespace. The stores are named by the variables of\n" +
			"the ConfigMap \"stores\"; without any, there is nothing to form, save or restore.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := stores.FromEnv(os.Getenv)
			if err != nil {
				return err
			}
			if err := os.MkdirAll(dir, 0o750); err != nil {
				return fmt.Errorf("--dir: %w", err)
			}
			log := slog.New(slog.NewTextHandler(cmd.OutOrStdout(), nil))
			return serve(cmd.Context(), listen, server.NewHandler(config, dir, log), log)
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "/snapshot", "folder for the snapshot")
	cmd.Flags().StringVar(&listen, "listen", ":8080", "address to serve on")
	cmd.AddCommand(&cobra.Command{
		Use:   "await-clusters URL",
		Short: "Wait until the keeper at URL finds every Redis cluster whole",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return keeper.Client{BaseURL: args[0]}.AwaitClusters(cmd.Context())
		},
	})
	return cmd
}

// serve stops at once when told to: callers repeat their requests, and a snapshot is never left half written.
func serve(ctx context.Context, address string, handler http.Handler, log *slog.Logger) error {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	log.Info("listening", "address", listener.Addr().String())
	httpServer := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = httpServer.Close() })
	if err := httpServer.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
