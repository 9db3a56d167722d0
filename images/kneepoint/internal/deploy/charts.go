package deploy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/spec"
)

const helmProgram = "helm"

// prepareCharts gives each chart entry beneath root the values that can't be changed once it has been rendered,
// because the chart writes them into host names.
func prepareCharts(root string, o spec.Deployment, manifests spec.Manifests) error {
	if _, err := exec.LookPath(helmProgram); err != nil {
		return fmt.Errorf("stores=%s needs the helm program: %w", o.Stores, err)
	}
	disk := filesys.MakeFsOnDisk()
	for _, folder := range manifests.Charts {
		dir := filepath.Join(root, manifests.Folder, folder)
		file := filepath.Join(dir, "kustomization.yaml")
		k, err := readKustomization(disk, file)
		if err != nil {
			return err
		}
		for i := range k.HelmCharts {
			if err := prepareChart(&k.HelmCharts[i], dir, o, manifests); err != nil {
				return fmt.Errorf("charts: %w", err)
			}
		}
		if err := writeKustomization(disk, file, k); err != nil {
			return err
		}
	}
	return nil
}

func prepareChart(chart *types.HelmChart, dir string, o spec.Deployment, manifests spec.Manifests) error {
	chart.Namespace = o.Namespace
	for key, text := range valuesFor("Chart/"+chart.Name, o, manifests, nil) {
		chart.ValuesInline[key] = text
		if number, err := strconv.Atoi(text); err == nil {
			chart.ValuesInline[key] = number
		}
	}
	switch {
	case o.Charts == "":
		return nil
	case spec.IsURL(o.Charts):
		chart.Repo = o.Charts
		return nil
	}
	local := filepath.Join(o.Charts, chart.Name)
	if err := checkChartVersion(local, chart.Version); err != nil {
		return err
	}
	// kustomize doesn't pull a chart that is already where it would unpack it.
	return CopyTree(filesys.MakeFsOnDisk(), filepath.Join(dir, "charts", chart.Name+"-"+chart.Version, chart.Name), os.DirFS(local))
}

func checkChartVersion(dir, want string) error {
	var chart struct {
		Version string `json:"version"`
	}
	data, err := os.ReadFile(filepath.Join(dir, "Chart.yaml"))
	if err == nil {
		err = yaml.Unmarshal(data, &chart)
	}
	if err != nil {
		return fmt.Errorf("%s is not an unpacked chart: %w", dir, err)
	}
	if chart.Version != want {
		return fmt.Errorf("%s is version %s, but the manifests are pinned to %s", dir, chart.Version, want)
	}
	return nil
}
