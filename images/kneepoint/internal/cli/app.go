package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// appCommand returns `kneepoint app`.
func appCommand() *cobra.Command {
	var namespace, name string
	push := &cobra.Command{
		Use: "push FOLDER", Short: "Check your own application, and put it into a ConfigMap", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return pushApp(cmd, args[0], namespace, name) },
	}
	push.Flags().StringVarP(&namespace, "namespace", "n", "kneepoint", "namespace of the workflows")
	push.Flags().StringVar(&name, "name", "", "name of the ConfigMap (default: the application's)")
	command := &cobra.Command{Use: "app", Short: "Bring your own application"}
	command.AddCommand(push)
	return command
}

func pushApp(cmd *cobra.Command, source, namespace, name string) error {
	if !spec.IsOwn(source) {
		source = "./" + source
	}
	own, err := readOwn(cmd.Context(), source)
	if own == nil {
		return cmp.Or(err, errors.New("give a folder or a git URL"))
	}
	d, problems := params.ParseDeployment(&own.Own, map[string]string{"app": source})
	d.Namespace = spec.NamespaceOf("run")
	rendered, err := renderForPlan(cmd.Context(), d, own)
	name = cmp.Or(name, spec.ObjectName(own.Name))
	if nameErr := params.CheckApp(spec.ConfigMapPrefix + name); nameErr != nil {
		problems = append(problems, fmt.Errorf("--name: %w", nameErr))
	}
	if err := errors.Join(append(problems, err)...); err != nil {
		return err
	}
	client, err := cluster.Connect(namespace)
	if err == nil {
		err = client.PushFolder(cmd.Context(), name, own.Packed)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rendered.Objects, func(object *unstructured.Unstructured) bool { return object.GetKind() == "Secret" }) {
		rendered.Notes = append(rendered.Notes, "The manifests hold a Secret, which whoever reads the ConfigMap can see. deploy.secrets keeps one out of it.")
	}
	pushed := fmt.Sprintf("Pushed %s, digest %s:\n  %s", own.Name, own.ShortDigest(), strings.Join(own.Files, "\n  "))
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\nMeasure it with: argo submit -n %s --from workflowtemplate/benchmark -p app=%s%s\n",
		strings.Join(append([]string{pushed}, rendered.Notes...), "\nNote: "), namespace, spec.ConfigMapPrefix, name)
	return err
}

// readOwn reads the folder or git URL that a value of app names. It returns nil for any other value.
func readOwn(ctx context.Context, app string) (*deploy.Own, error) {
	if app = strings.TrimSpace(app); !spec.IsOwn(app) || strings.HasPrefix(app, spec.ConfigMapPrefix) || params.CheckApp(app) != nil {
		return nil, nil
	}
	own, err := deploy.ReadOwn(ctx, app, nil)
	if err != nil {
		return nil, fmt.Errorf("app: %w", err)
	}
	return &own, nil
}

// renderForPlan renders an application to check it. Without Helm, a chart is left for the run to check.
func renderForPlan(ctx context.Context, d spec.Deployment, own *deploy.Own) (deploy.Rendered, error) {
	rendered, err := deploy.RenderOwn(ctx, d, own.Packed)
	if errors.Is(err, deploy.ErrNoHelm) {
		return deploy.Rendered{Notes: []string{"The chart was not checked, as " + deploy.ErrNoHelm.Error() + ". The run's step deploy checks it."}}, nil
	} else if err != nil {
		return rendered, fmt.Errorf("app: %w", err)
	}
	return rendered, nil
}

// summaryOf is nil for a built-in application, and for a folder that only the cluster has.
func summaryOf(own *deploy.Own) *spec.Own {
	if own == nil {
		return nil
	}
	return &own.Own
}
