// Package install renders what Kneepoint needs on a cluster: its templates, their rights, and the monitors.
package install

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"kneepoint/alerts"
	"kneepoint/dashboards"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/kustomize"
	"kneepoint/workflows"
)

// Options choose what is installed.
type Options struct {
	// Defaults gives the cluster's settings, and replaces the defaults of the templates' other parameters.
	Defaults map[string]string
	// Monitoring adds the Pushgateway, Jaeger and the monitors, which need the Prometheus Operator.
	Monitoring bool
	// Profiler adds the privileged namespace and the rights that flame-graph=true needs.
	Profiler bool
	Site     Site
	// PowerSysfs is a folder of each node that the power exporter reads in place of /sys.
	PowerSysfs string
}

// Manifests returns the objects to apply, as YAML.
func Manifests(options Options) ([]byte, error) {
	defaults := options.Site.defaults()
	maps.Copy(defaults, options.Defaults)
	shared, nodesOnly := params.SplitDefaults(defaults)
	p, problems := params.Parse(shared)
	_, _, nodeProblems := suite.ParsePlan(nodesOnly, nil)
	if problems = slices.Concat(problems, deploy.CheckWorkloads(p.Deployment), nodeProblems); len(problems) > 0 {
		return nil, fmt.Errorf("with these defaults %w", problems)
	}
	if options.PowerSysfs != "" && !path.IsAbs(options.PowerSysfs) {
		return nil, fmt.Errorf("the power exporter's sysfs, %q, must be an absolute path", options.PowerSysfs)
	}
	tree := filesys.MakeFsInMemory()
	for root, files := range map[string]fs.FS{
		"/kustomize": kustomize.Files, "/workflows": workflows.Files, "/alerts": alerts.Files, "/dashboards": dashboards.Files,
	} {
		if err := deploy.CopyTree(tree, root, files); err != nil {
			return nil, err
		}
	}
	objects, err := build(tree, "/kustomize/install")
	if err != nil {
		return nil, err
	}
	if err := setDefaults(objects, defaults); err != nil {
		return nil, err
	}
	if options.Monitoring {
		monitoring, err := addOn(tree, options)
		if err != nil {
			return nil, err
		}
		if err := objects.AppendAll(monitoring); err != nil {
			return nil, err
		}
	}
	if options.Profiler {
		optional, err := profiler(tree, defaults)
		if err != nil {
			return nil, err
		}
		if err := objects.AppendAll(optional); err != nil {
			return nil, err
		}
	}
	return objects.AsYaml()
}

func build(tree filesys.FileSystem, root string) (resmap.ResMap, error) {
	return krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(tree, root)
}

func quoted(text string) *yaml.RNode {
	value := yaml.NewStringRNode(text)
	value.YNode().Style = yaml.DoubleQuotedStyle
	return value
}

func setDefaults(objects resmap.ResMap, defaults map[string]string) error {
	for _, object := range objects.Resources() {
		for _, name := range slices.Sorted(maps.Keys(defaults)) {
			parent, field := yaml.Lookup("spec", "arguments", "parameters", "[name="+name+"]"), "value"
			if object.GetName() == params.SettingsName && params.IsSetting(name) {
				parent, field = yaml.Lookup("data"), name
			}
			if err := object.PipeE(parent, yaml.SetField(field, quoted(defaults[name]))); err != nil {
				return err
			}
		}
	}
	return nil
}
