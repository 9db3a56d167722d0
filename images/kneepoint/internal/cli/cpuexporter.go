package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/procfs"
	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/observe/cpuexporter"
)

// cpuExporterCommand returns the command that the add-on runs on each node.
func cpuExporterCommand() *cobra.Command {
	var sys, address string
	cmd := &cobra.Command{
		Use:   "cpu-exporter",
		Short: "Serve a node's and its pods' CPU counters to Prometheus",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := os.Stat(filepath.Join(sys, "fs/cgroup")); err != nil {
				return fmt.Errorf("--sys must be where the host's /sys is mounted: %w", err)
			}
			proc, err := procfs.NewDefaultFS()
			if err != nil {
				return err
			}
			registry := prometheus.NewRegistry()
			registry.MustRegister(cpuexporter.Collector{Sys: os.DirFS(sys), Proc: proc})
			// Compressing would take more of the measured node's CPU than reading does.
			return serve(cmd.Context(), address, promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}))
		},
	}
	cmd.Flags().StringVar(&sys, "sys", "/sys", "where the host's /sys is mounted")
	cmd.Flags().StringVar(&address, "listen", ":9100", "address to listen on")
	return cmd
}
