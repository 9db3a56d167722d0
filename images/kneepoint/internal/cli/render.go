package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func renderCommand() *cobra.Command {
	var target spec.Deployment
	var check bool
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Print the manifests that a run would apply",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			given := map[string]string{}
			for _, name := range params.OfDeployment {
				if value := cmd.Flag(name).Value.String(); strings.TrimSpace(value) != "" {
					given[name] = value
				}
			}
			own, err := readOwn(cmd.Context(), given["app"])
			if err != nil {
				return err
			}
			d, problems := params.ParseDeployment(summaryOf(own), given)
			d.Namespace, d.RunID, d.NodeNames, d.LoadNodeNames = target.Namespace, target.RunID, target.NodeNames, target.LoadNodeNames
			if problems = append(problems, params.CheckTarget(d)...); len(problems) > 0 {
				return errors.Join(append(problems, deploy.CheckWorkloads(d)...)...)
			}
			objects, err := renderObjects(cmd, d, own, check)
			if err != nil {
				return err
			}
			return printer(cmd)(deploy.YAML(objects))
		},
	}
	flags := cmd.Flags()
	for _, parameter := range params.Parameters() {
		if slices.Contains(params.OfDeployment, parameter.Name) {
			flags.String(parameter.Name, "", strings.ReplaceAll(parameter.Description, "`", ""))
		}
	}
	flags.StringVar(&target.Namespace, "namespace", "socialnetwork", "Namespace of the objects")
	flags.StringVar(&target.RunID, "run", "", "Run ID, which traces carry")
	flags.StringSliceVar(&target.NodeNames, "node-names", nil, "Host names of the measured nodes")
	flags.StringSliceVar(&target.LoadNodeNames, "load-node-names", nil, "Host names of the nodes that unmeasured pods may use")
	flags.BoolVar(&check, "check", true, "Fail if the manifests break a policy, as the deploy step would")
	return cmd
}

func renderObjects(cmd *cobra.Command, d spec.Deployment, own *deploy.Own, check bool) ([]*unstructured.Unstructured, error) {
	switch {
	case own != nil:
		rendered, err := deploy.RenderOwn(cmd.Context(), d, own.Packed)
		for _, note := range rendered.Notes {
			cmd.PrintErrln("Note: " + note)
		}
		return rendered.Objects, err
	case d.Own != nil:
		return nil, errors.New("app: only the cluster has that ConfigMap: give the folder")
	}
	objects, err := deploy.Render(cmd.Context(), d)
	if err == nil && check {
		err = deploy.CheckPolicies(cmd.Context(), objects)
	}
	return objects, err
}
