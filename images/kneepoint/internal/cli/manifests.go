package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/install"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// manifestsCommand returns `kneepoint manifests`.
func manifestsCommand() *cobra.Command {
	var options install.Options
	var defaults []string
	var beside, prometheus string
	command := &cobra.Command{
		Use:   "manifests",
		Short: "Print the templates, settings, RBAC and monitors to install",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			slices.Reverse(defaults) // Here the last value of a name wins.
			if options.Defaults, err = params.ParseAssignments(defaults); err != nil {
				return err
			}
			if options.Site, err = findSite(cmd.InOrStdin(), beside, prometheus); err != nil {
				return err
			}
			for _, warning := range options.Site.Warnings {
				cmd.PrintErrln("Warning:", warning)
			}
			return printer(cmd)(install.Manifests(options))
		},
	}
	command.Flags().StringArrayVar(&defaults, "default", nil, "NAME=VALUE: a setting of this cluster, or its default for any other parameter")
	command.Flags().BoolVar(&options.Monitoring, "monitoring", true, "include the Pushgateway, Jaeger and the monitors")
	command.Flags().BoolVar(&options.Profiler, "profiler", false, "include the privileged namespace and the rights that flame-graph=true needs")
	command.Flags().StringVar(&beside, "beside", "", "fit the cluster's Prometheus, given a `FILE` (or -) from: "+
		"kubectl get prometheuses,namespaces,services,deployments,networkpolicies -A -o yaml")
	command.Flags().StringVar(&prometheus, "prometheus", "", "`NAMESPACE/NAME` of the Prometheus to fit, if there are several")
	command.Flags().StringVar(&options.PowerSysfs, "power-sysfs", "", "a `folder` of each node that the power exporter reads in place of /sys")
	return command
}

func findSite(stdin io.Reader, file, prometheus string) (site install.Site, err error) {
	switch {
	case file == "" && prometheus != "":
		return site, errors.New("--prometheus needs --beside")
	case file == "":
		return site, nil
	}
	objects, err := textfile.ReadFrom(file, stdin)
	if err != nil {
		return site, fmt.Errorf("--beside: %w", err)
	}
	return install.FindSite([]byte(objects), prometheus)
}
