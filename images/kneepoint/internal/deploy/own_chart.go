package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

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
	if err := readLocalChart(f, chart.Chart); err != nil {
		return fmt.Errorf("deploy.helm.chart: %w", err)
	}
	return nil
}

// readLocalChart reads what Helm would: the files that .helmignore leaves, and the charts that it needs from other folders.
func readLocalChart(f *folder.Folder, dir string) error {
	if strings.HasSuffix(dir, ".tgz") {
		return f.ReadAll(dir)
	}
	if slices.Contains(f.Names(), path.Join(dir, "Chart.yaml")) {
		return nil
	}
	var chart struct{ Dependencies []struct{ Repository string } }
	description, err := f.Read(path.Join(dir, "Chart.yaml"))
	if err != nil {
		return err
	}
	ignoreFile, _ := f.Read(path.Join(dir, ".helmignore")) // Most charts have none.
	var patterns []gitignore.Pattern
	for line := range strings.Lines(string(ignoreFile)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	names, err := f.List(dir)
	for _, name := range names {
		below, _ := filepath.Rel(f.Path(dir), f.Path(name))
		if err == nil && !gitignore.NewMatcher(patterns).Match(strings.Split(below, "/"), false) {
			_, err = f.Read(name)
		}
	}
	_ = yaml.Unmarshal(description, &chart) // Helm says what is wrong with it.
	for _, dependency := range chart.Dependencies {
		if other, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal && err == nil {
			if other = path.Join(dir, other); !strings.HasPrefix(other, path.Join(dir, "charts")+"/") {
				err = readLocalChart(f, other)
			}
		}
	}
	return err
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
		return hooks != "" && !strings.Contains(hooks, "-install")
	}), err
}
