package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/spec"
)

// renderCommand returns `kneepoint render`.
func renderCommand() *cobra.Command {
	var (
		run        = spec.DefaultDeployment()
		parameters = map[string]*string{}
		check      bool
	)
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Print the manifests that a run would apply",
		Long: "Print the application, its stores and the keeper as YAML. The flags are named after the workflow's " +
			"parameters. The namespace itself is left out.",
		Example: "  kneepoint render --nodes 3 --mongodb sharded --redis cluster",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			values := map[string]string{}
			for name, value := range parameters {
				values[name] = *value
			}
			options, problems := deploy.FromParameters(values)
			options.Namespace, options.RunID = run.Namespace, run.RunID
			options.NodeNames, options.LoadNodeNames = run.NodeNames, run.LoadNodeNames
			options.KneepointImage, options.SocialNetworkImage = run.KneepointImage, run.SocialNetworkImage
			if err := errors.Join(append(problems, deploy.Validate(options)...)...); err != nil {
				return err
			}
			objects, err := deploy.Render(cmd.Context(), options)
			if err != nil {
				return err
			}
			if check {
				if err := deploy.CheckPolicies(cmd.Context(), objects); err != nil {
					return err
				}
			}
			manifests, err := deploy.YAML(objects)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(manifests)
			return err
		},
	}
	flags := cmd.Flags()
	for _, parameter := range deploy.Parameters() {
		parameters[parameter.Name] = flags.String(parameter.Name, "", parameter.Description)
	}
	flags.StringVar(&run.Namespace, "namespace", run.Namespace, "Namespace of the objects")
	flags.StringVar(&run.RunID, "run", "", "Run ID, which traces carry")
	flags.StringSliceVar(&run.NodeNames, "node-names", nil, "Host names of the measured nodes")
	flags.StringSliceVar(&run.LoadNodeNames, "load-node-names", nil, "Host names of the nodes that the keeper may use")
	flags.StringVar(&run.KneepointImage, "kneepoint-image", "", "Image of the keeper and the calibration server")
	flags.StringVar(&run.SocialNetworkImage, "socialnetwork-image", "", "Image of the builtin application")
	flags.BoolVar(&check, "check", true, "Fail if the manifests break a policy, as the deploy step would")
	return cmd
}
