package cli

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/load/calibration"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// calibrationCommand returns the command that runs the calibration server.
func calibrationCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "calibration",
		Short: "Serve HTTP with a known capacity, to check a knee against",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags := flagReader{Command: cmd}
			capacity := readFlag(&flags, "capacity", params.ParseCapacity)
			if flags.Err != nil {
				return flags.Err
			}
			ctx := cmd.Context()
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "serving %d requests/s on %s\n", capacity, listener.Addr())
			return calibration.Serve(ctx, listener, float64(capacity))
		},
	}
	cmd.Flags().String("capacity", "200", "requests served each second")
	cmd.Flags().StringVar(&address, "listen", ":8080", "address to listen on")
	return cmd
}
