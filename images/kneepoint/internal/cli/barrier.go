package cli

import (
	"context"
	"errors"
	"net/http"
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
			server := &http.Server{Addr: ":8080", Handler: barrier.NewHandler(), ReadHeaderTimeout: 10 * time.Second}
			context.AfterFunc(cmd.Context(), func() { _ = server.Close() })
			if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		},
	}
}
