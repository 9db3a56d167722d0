package deploy

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/kustomize"
)

// buildTree builds the application's kustomization with its components, and leaves out the Namespace.
func buildTree(o spec.Deployment, manifests spec.Manifests) (objects []*unstructured.Unstructured, err error) {
	if len(manifests.Charts) == 0 {
		return buildTreeIn(filesys.MakeFsInMemory(), "/kustomize", o, manifests)
	}
	// helm is another process, so it needs real files.
	err = inTemporaryFolder(func(dir string) (err error) {
		objects, err = buildTreeIn(filesys.MakeFsOnDisk(), dir, o, manifests)
		return err
	})
	return objects, err
}

func buildTreeIn(files filesys.FileSystem, root string, o spec.Deployment, manifests spec.Manifests) ([]*unstructured.Unstructured, error) {
	if err := CopyTree(files, root, kustomize.Files); err != nil {
		return nil, err
	}

	options := krusty.MakeDefaultOptions()
	if len(manifests.Charts) > 0 {
		if err := prepareCharts(root, o, manifests); err != nil {
			return nil, err
		}
		options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: true, Command: helmProgram}
	}

	run := types.Kustomization{Namespace: o.Namespace, Resources: []string{path.Join("..", manifests.Folder, manifests.Kustomize)}}
	for _, component := range manifests.Components {
		run.Components = append(run.Components, path.Join("..", manifests.Folder, component))
	}
	if o.Barrier {
		run.Components = append(run.Components, "../barrier")
	}
	objects, err := build(files, path.Join(root, "run"), run, options)
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool { return object.GetKind() == "Namespace" }), err
}

// kustomizeLock guards the schema that kustomize keeps in package variables.
var kustomizeLock sync.Mutex

// build writes a kustomization into dir and builds it.
func build(files filesys.FileSystem, dir string, k types.Kustomization, options *krusty.Options) ([]*unstructured.Unstructured, error) {
	if err := writeKustomization(files, path.Join(dir, konfig.DefaultKustomizationFileName()), k); err != nil {
		return nil, err
	}
	return buildIn(files, dir, options)
}

// buildIn builds the kustomization that dir holds.
func buildIn(files filesys.FileSystem, dir string, options *krusty.Options) ([]*unstructured.Unstructured, error) {
	kustomizeLock.Lock()
	defer kustomizeLock.Unlock()
	options.Reorder = krusty.ReorderOptionLegacy
	built, err := krusty.MakeKustomizer(options).Run(files, dir)
	if err != nil {
		return nil, fmt.Errorf("kustomize: %w", err)
	}
	var objects []*unstructured.Unstructured
	for _, resource := range built.Resources() {
		object := &unstructured.Unstructured{}
		data, err := resource.MarshalJSON()
		if err == nil {
			err = object.UnmarshalJSON(data)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", resource.CurId(), err)
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func readKustomization(files filesys.FileSystem, file string) (types.Kustomization, error) {
	var k types.Kustomization
	data, err := files.ReadFile(file)
	if err == nil {
		err = k.Unmarshal(data)
	}
	return k, err
}

func writeKustomization(files filesys.FileSystem, file string, k types.Kustomization) error {
	data, err := yaml.Marshal(k)
	if err != nil {
		return err
	}
	return writeFile(files, file, data)
}

func writeFile(files filesys.FileSystem, file string, data []byte) error {
	if err := files.MkdirAll(path.Dir(file)); err != nil {
		return err
	}
	return files.WriteFile(file, data)
}

// CopyTree copies regular files into dir. It leaves out links, which could lead outside the tree.
func CopyTree(files filesys.FileSystem, dir string, tree fs.FS) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		return writeFile(files, path.Join(dir, name), data)
	})
}
