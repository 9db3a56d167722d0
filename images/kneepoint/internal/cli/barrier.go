package cli

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/load/barrier"
)

func barrierCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "barrier",
		Short: "Serve the start barrier, at which a trial's load pods wait for each other",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			routes := http.NewServeMux()
			routes.Handle("/", barrier.NewHandler())
			routes.Handle(barrier.ClockPath, barrier.NewClock(os.Getenv("POD_NAMESPACE"), time.Now))
			return serve(cmd.Context(), ":8080", routes)
		},
	}
}

// serve answers HTTP until ctx ends.
func serve(ctx context.Context, address string, handler http.Handler) error {
	server := &http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
