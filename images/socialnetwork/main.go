// Command socialnetwork runs one server of the socialNetwork application.
package main

import (
	"context"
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

const help = `Run one server of the socialNetwork application.

Settings are environment variables, with these defaults:
  LISTEN_ADDR                  :9090; 127.0.0.1:8081 for the gateway, :8080 for media-frontend
  METRICS_ADDR, PROFILE_ADDR   :9464 and 127.0.0.1:6060
  POST_STORAGE_SERVICE_ADDR    post-storage-service:9090, and so on for each peer
  JWT_SECRET                   required by the gateway and user-service
  REQUEST_TIMEOUT              10s
  MAX_REQUESTS                 16384 held by the gateway at once
  PEER_CONNECTIONS             512 to each peer
  STORE_CONNECTIONS            64 to each address of a store
  CONNECTION_MAX_AGE           30s
  MACHINE_ID                   derived from the pod's address
  OTEL_EXPORTER_OTLP_ENDPOINT  no tracing; with tracing, OTEL_RESOURCE_ATTRIBUTES is read too
  OTEL_TRACES_SAMPLER_ARG      0.1

A server needs the variables of the stores that it uses:
  *_MONGODB_URI                USER, SOCIAL_GRAPH, POST_STORAGE, USER_TIMELINE, URL_SHORTEN, MEDIA
  *_REDIS_URL                  HOME_TIMELINE, USER_TIMELINE, SOCIAL_GRAPH; each may have *_REDIS_REPLICAS
  *_MEMCACHED_ADDR             USER, POST_STORAGE`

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
