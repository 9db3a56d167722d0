package deploy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/spec"
)

const helmProgram = "helm"

// prepareCharts gives each chart entry beneath root the values that can't be changed once it has been rendered,
// because the chart writes them into host names.
func prepareCharts(root string, o spec.Deployment) error {
	if _, err := exec.LookPath(helmProgram); err != nil {
		return fmt.Errorf("stores=bitnami needs the helm program: %w", err)
	}
	disk := filesys.MakeFsOnDisk()
	for _, component := range components(o) {
		// A component's charts are in the workload directory of the same name.
		dir := filepath.Join(root, "socialnetwork", "workloads", component)
		file := filepath.Join(dir, "kustomization.yaml")
		if !disk.Exists(file) {
			continue
		}
		k, err := readKustomization(disk, file)
		if err != nil {
			return err
		}
		for i := range k.HelmCharts {
			if err := prepareChart(&k.HelmCharts[i], dir, o); err != nil {
				return fmt.Errorf("charts: %w", err)
			}
		}
		if err := writeKustomization(disk, file, k); err != nil {
			return err
		}
	}
	return nil
}

func prepareChart(chart *types.HelmChart, dir string, o spec.Deployment) error {
	chart.Namespace = o.Namespace
	chart.ValuesInline["clusterDomain"] = o.ClusterDomain
	if _, sharded := chart.ValuesInline["shards"]; sharded {
		chart.ValuesInline["shards"] = o.Nodes
	}
	switch {
	case o.Charts == "":
		return nil
	case isURL(o.Charts):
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
