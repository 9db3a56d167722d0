package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// ErrNoHelm means that a chart can't be rendered here.
var ErrNoHelm = errors.New("the helm program is not on the PATH")

// gatherChart reads a chart's files, as far as they are in the folder.
func gatherChart(f *folder.Folder) error {
	chart := f.Document.Deploy.Helm
	for _, values := range chart.Values {
		if !values.IsJSON {
			if _, err := f.Read(values.Text); err != nil {
				return fmt.Errorf("deploy.helm.values: %w", err)
			}
		}
	}
	if chart.IsRemote() {
		return nil
	}
	err := f.ReadAll(chart.Chart)
	if err == nil && !strings.HasSuffix(chart.Chart, ".tgz") {
		_, err = f.Read(chart.Chart + "/Chart.yaml")
	}
	if err != nil {
		return fmt.Errorf("deploy.helm.chart: %w", err)
	}
	return nil
}

// renderChart returns the objects that `helm install` would make. Its tests, and its hooks for upgrades and deletion, are left out.
func renderChart(ctx context.Context, f *folder.Folder, namespace string) (objects []*unstructured.Unstructured, err error) {
	if _, err := exec.LookPath(helmProgram); err != nil {
		return nil, ErrNoHelm
	}
	chart := f.Document.Deploy.Helm
	release := cmp.Or(chart.Release, spec.ObjectName(f.Document.Name))
	args, source := []string{"template", "--namespace=" + namespace, "--skip-tests", "--dependency-update"}, f.Path(chart.Chart)
	if chart.IsRemote() {
		args, source = append(args, "--repo="+chart.Repo, "--version="+chart.Version), chart.Chart
	}
	var rendered []byte
	err = inTemporaryFolder(func(dir string) error {
		for i, values := range chart.Values {
			file := f.Path(values.Text)
			if values.IsJSON {
				file = filepath.Join(dir, fmt.Sprint(i))
				if err := os.WriteFile(file, []byte(values.Text), 0o600); err != nil {
					return err
				}
			}
			args = append(args, "--values="+file)
		}
		helm := exec.CommandContext(ctx, helmProgram, append(args, "--", release, source)...)
		helm.Dir = dir
		rendered, err = helm.Output()
		if failure, ran := errors.AsType[*exec.ExitError](err); ran {
			complaint, _, _ := strings.Cut(string(failure.Stderr), "Use --debug")
			return errors.New(strings.TrimSpace(strings.ReplaceAll(complaint, f.Dir+"/", "")))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// What Helm says of its downloads comes before the first document.
	_, documents, _ := strings.Cut("\n"+string(rendered), "\n---\n")
	objects, err = decodeObjects([]byte(documents))
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		hooks := object.GetAnnotations()["helm.sh/hook"]
		if isJob(object) && strings.Contains(hooks, "post-install") {
			setLabel(object, spec.StageLabel, string(spec.InstalledStage))
		}
		return hooks != "" && !strings.Contains(hooks, "-install")
	}), err
}
