package deploy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kneepoint/images/kneepoint/internal/spec"
)

// applyOverlay applies the user's component to the finished objects, so that it can change anything in them. The
// build is in memory and without plugins, so the component can't read the step's own files.
func applyOverlay(ctx context.Context, objects []*unstructured.Unstructured, o spec.Deployment) ([]*unstructured.Unstructured, error) {
	const checkout = "/overlay"
	files := filesys.MakeFsInMemory()
	dir := checkout
	if spec.IsURL(o.Overlay) {
		source, err := spec.ParseGitURL(o.Overlay)
		if err != nil {
			return nil, err
		}
		if _, err := (gitSource{source, o.OverlayCommit}).checkOut(ctx, files, checkout); err != nil {
			return nil, err
		}
		dir = path.Join(checkout, source.Dir)
	} else if err := CopyTree(files, checkout, os.DirFS(o.Overlay)); err != nil {
		return nil, fmt.Errorf("reading %s: %w", o.Overlay, err)
	}
	if err := makeComponent(files, dir); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Overlay, err)
	}

	// The component can't know the run's namespace, so it names objects without one. The build puts it back.
	for _, object := range objects {
		object.SetNamespace("")
	}
	rendered, err := YAML(objects)
	if err != nil {
		return nil, err
	}
	if err := writeFile(files, "/run/rendered.yaml", rendered); err != nil {
		return nil, err
	}
	run := types.Kustomization{Namespace: o.Namespace, Resources: []string{"rendered.yaml"}, Components: []string{".." + dir}}
	return build(files, "/run", run, krusty.MakeDefaultOptions())
}

// makeComponent turns the kustomization in dir into a component, as only a component can patch its parent's objects.
func makeComponent(files filesys.FileSystem, dir string) error {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file := path.Join(dir, name)
		if !files.Exists(file) {
			continue
		}
		k, err := readKustomization(files, file)
		if err != nil {
			return err
		}
		if k.NamePrefix != "" || k.NameSuffix != "" {
			return errors.New("namePrefix and nameSuffix would break the host names that the services call")
		}
		k.APIVersion, k.Kind = types.ComponentVersion, types.ComponentKind
		return writeKustomization(files, file, k)
	}
	return errors.New("there is no kustomization.yaml there")
}
