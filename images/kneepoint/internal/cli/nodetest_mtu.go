package cli

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/nodebench/pathmtu"
)

// pathMTUCommands returns the two ends of the path-mtu test.
func pathMTUCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "echo PORT", Short: "Return the probes of path-mtu, until stopped", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			socket, err := pathmtu.Listen(cmd.Context(), ":"+args[0])
			if err != nil {
				return err
			}
			// A test's server shows that it is ready by taking TCP connections.
			ready, err := net.Listen("tcp", ":"+args[0])
			if err != nil {
				return err
			}
			defer func() { _ = ready.Close() }()
			go func() {
				for connection, err := ready.Accept(); err == nil; connection, err = ready.Accept() {
					_ = connection.Close()
				}
			}()
			return pathmtu.Echo(socket)
		},
	}, {
		Use: "path-mtu IP:PORT", Short: "Print the largest packet that gets to an echo server and back unfragmented", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := netip.ParseAddrPort(args[0])
			if err != nil {
				return fmt.Errorf("%q is not an IP address and a port: %w", args[0], err)
			}
			socket, err := pathmtu.Listen(cmd.Context(), ":0")
			if err != nil {
				return err
			}
			mtu, err := pathmtu.Measure(socket, server)
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "path MTU: %d bytes\n", mtu)
			}
			return err
		},
	}}
}
