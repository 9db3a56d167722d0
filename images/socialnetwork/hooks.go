package main

import (
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/socialnetwork/internal/keeper"
	"kneepoint/images/socialnetwork/internal/storeadmin"
	"kneepoint/images/socialnetwork/internal/upstream"
	"kneepoint/images/socialnetwork/internal/web"
)

// hookCommands are those that a run uses around the application's servers.
func hookCommands() []*cobra.Command {
	var dir string
	serve := &cobra.Command{
		Use:   "keeper",
		Short: "Serve a run's hooks on port 8080, for the stores that the variables of the ConfigMap \"stores\" name",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stores, err := storeadmin.FromEnv(os.Getenv)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", ":8080")
			if err != nil {
				return err
			}
			// The keeper can stop at once, as callers repeat their requests and a snapshot is never left half written.
			return web.ServeUntil(cmd.Context(), listener, keeper.NewHandler(stores, dir, slog.New(slog.NewTextHandler(cmd.OutOrStdout(), nil))))
		},
	}
	serve.Flags().StringVar(&dir, "dir", "/snapshot", "folder for the snapshot")
	return []*cobra.Command{serve, {
		Use:   "await-clusters URL",
		Short: "Wait until the keeper at URL finds every Redis cluster whole",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := hook.Call(cmd.Context(), args[0], keeper.AwaitClusters, hook.Request{}, cmd.OutOrStdout())
			return err
		},
	}, {
		Use:   "upstream-config FOLDER",
		Short: "Write the settings of DeathStarBench's published programs, from this program's own variables",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return upstream.Write(args[0], os.Getenv) },
	}}
}
