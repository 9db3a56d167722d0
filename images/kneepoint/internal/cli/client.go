package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/load/outside"
	"kneepoint/images/kneepoint/internal/plumbing/process"
)

// clientCommand returns `kneepoint client`.
func clientCommand() *cobra.Command {
	var given []string
	command := &cobra.Command{
		Use: "client RUN", Short: "Send the load of a run with load-from=outside, from this machine", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			addresses, err := parseAddresses(given)
			if err != nil {
				return err
			}
			connection, err := cluster.Connect("")
			machine, nameErr := os.Hostname()
			if err = errors.Join(err, nameErr); err != nil {
				return err
			}
			// A client that is interrupted first saves why its trial is invalid.
			defer process.HoldSignals()()
			client := outside.Client{
				Cluster: connection, Save: savePart, Pattern: strings.TrimSpace(args[0]), Addresses: addresses, Log: cmd.OutOrStdout(),
				Version: cmd.Root().Version,
				Machine: machine, Holder: fmt.Sprintf("%s (process %d, %s)", machine, os.Getpid(), rand.String(5)),
			}
			return client.Serve(cmd.Context())
		},
	}
	command.Flags().StringSliceVar(&given, "address", nil, "HOST or NODE=HOST: how this machine reaches a node (default: by the node's own address)")
	command.AddCommand(clientKubeconfigCommand())
	return command
}

// parseAddresses gives each host by its node's name, which may be empty.
func parseAddresses(given []string) (map[string]string, error) {
	addresses := map[string]string{}
	for _, text := range given {
		node, host, isNamed := strings.Cut(text, "=")
		if !isNamed {
			node, host = "", text
		}
		node, host = strings.TrimSpace(node), strings.TrimSpace(host)
		if net.ParseIP(host) == nil && len(validation.IsDNS1123Subdomain(strings.ToLower(host))) > 0 {
			return nil, fmt.Errorf("--address: give an IP address or a host name, with no scheme or port, not %q", host)
		}
		if addresses[node] != "" {
			return nil, fmt.Errorf("--address: give one HOST, or one NODE=HOST for each node, not both %s and %s", addresses[node], host)
		}
		addresses[node] = host
	}
	return addresses, nil
}

func clientKubeconfigCommand() *cobra.Command {
	var namespace, server string
	var lifetime time.Duration
	command := &cobra.Command{
		Use: "kubeconfig FILE", Short: "Write a kubeconfig with no more rights than a client needs", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			connection, err := cluster.Connect(namespace)
			if err != nil {
				return err
			}
			content, expires, err := connection.ClientKubeconfig(cmd.Context(), server, lifetime)
			if err != nil {
				return err
			}
			// It holds a token, and must never take the place of the user's own kubeconfig.
			file, err := os.OpenFile(args[0], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return err
			}
			_, err = file.Write(content)
			if err = errors.Join(err, file.Close()); err == nil {
				_, _ = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s, which is valid until %s\n", args[0], expires.UTC().Format(time.RFC3339))
			}
			return err
		},
	}
	command.Flags().StringVarP(&namespace, "namespace", "n", "kneepoint", "namespace of the workflows")
	command.Flags().StringVar(&server, "server", "", "URL by which the client reaches the API server (default: the one that you use)")
	command.Flags().DurationVar(&lifetime, "lifetime", 48*time.Hour, "how long the token is to be valid; the cluster may grant less")
	return command
}
