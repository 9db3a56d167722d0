package deploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// readObjects returns what the document's deploy section makes, as its author wrote it. Only a chart is told the namespace.
func readObjects(ctx context.Context, f *folder.Folder, namespace string) (objects []*unstructured.Unstructured, err error) {
	field := "manifests"
	switch deploy := f.Document.Deploy; {
	case deploy.Helm != nil:
		field = "helm"
		objects, err = renderChart(ctx, f, namespace)
	case deploy.Kustomize != "":
		field = "kustomize"
		objects, err = readKustomized(f, deploy.Kustomize)
	default:
		objects, err = readManifests(f, deploy.Manifests)
	}
	if err != nil {
		return nil, fmt.Errorf("deploy.%s: %w", field, err)
	}
	return objects, nil
}

// readManifests reads files, and the YAML and JSON files beneath folders but for those that the document has another use for.
func readManifests(f *folder.Folder, paths []string) (objects []*unstructured.Unstructured, err error) {
	taken := []string{folder.DocumentName, path.Clean(f.Document.Prepare), path.Clean(f.Document.ResetJob())}
	for _, given := range paths {
		names, err := f.List(given)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			isManifest := name == given || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
			if name = path.Clean(name); !isManifest || slices.Contains(taken, name) {
				continue
			}
			if taken = append(taken, name); isKustomization(name) {
				return nil, fmt.Errorf("%s is a kustomization: write kustomize: %s", name, path.Dir(name))
			}
			more, err := readFile(f, name)
			if err != nil {
				return nil, err
			}
			objects = append(objects, more...)
		}
	}
	return objects, nil
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}

func readFile(f *folder.Folder, name string) ([]*unstructured.Unstructured, error) {
	content, err := f.Read(name)
	if err != nil {
		return nil, err
	}
	objects, err := decodeObjects(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return objects, nil
}

// decodeObjects reads a stream of YAML or JSON documents, as kubectl does.
func decodeObjects(content []byte) (objects []*unstructured.Unstructured, err error) {
	add := func(item runtime.Object) error {
		object := item.(*unstructured.Unstructured)
		if object.GetName() == "" {
			object.SetName(strings.TrimSuffix(object.GetGenerateName(), "-"))
		}
		if objects = append(objects, object); object.GetName() == "" || object.GetAPIVersion() == "" {
			return fmt.Errorf("a %s lacks its apiVersion, or a metadata.name that YAML reads as text", object.GetKind())
		}
		return nil
	}
	for documents := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(content), 4096); ; {
		var document runtime.RawExtension
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if document.Raw == nil {
			continue
		}
		// The library's own error would print the document, which may be a Secret.
		decoded, _, err := unstructured.UnstructuredJSONScheme.Decode(document.Raw, nil, nil)
		if err != nil {
			return nil, errors.New("this holds something other than Kubernetes objects, each with a kind")
		}
		if list, isList := decoded.(*unstructured.UnstructuredList); isList {
			err = list.EachListItem(add)
		} else {
			err = add(decoded)
		}
		if err != nil {
			return nil, err
		}
	}
}

// readJobs returns the objects in the files of prepare and reset, with each Job marked for its stage.
func readJobs(f *folder.Folder) (all []*unstructured.Unstructured, err error) {
	for _, stage := range []struct {
		spec.Stage
		file string
	}{{spec.PrepareStage, f.Document.Prepare}, {spec.ResetStage, f.Document.ResetJob()}} {
		if stage.file == "" {
			continue
		}
		objects, err := readFile(f, stage.file)
		if err == nil && !slices.ContainsFunc(objects, isJob) {
			err = fmt.Errorf("%s holds no Job", stage.file)
		}
		if err != nil && stage.Stage == spec.ResetStage {
			return nil, fmt.Errorf("reset: must be pods, none or the file of a Job: %w", err)
		} else if err != nil {
			return nil, fmt.Errorf("prepare: %w", err)
		}
		for _, object := range objects {
			if isJob(object) {
				// One Job may serve both stages.
				object.SetName(fmt.Sprintf("%.50s-%s", object.GetName(), stage.Stage))
				setLabel(object, spec.StageLabel, string(stage.Stage))
			} else if slices.ContainsFunc(all, sameObject(object)) {
				continue
			}
			all = append(all, object)
		}
	}
	return all, nil
}

func readKustomized(f *folder.Folder, dir string) ([]*unstructured.Unstructured, error) {
	if isKustomization(dir) {
		dir = path.Dir(dir)
	}
	if names, err := f.List(dir); err != nil || !slices.ContainsFunc(names, isKustomization) {
		return nil, errors.Join(err, fmt.Errorf("there is no kustomization.yaml in %s", dir))
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // The folder has its own bounds.
	files := &folderFiles{FileSystem: filesys.MakeFsOnDisk(), folder: f}
	objects, err := buildIn(files, f.Path(dir), options)
	if files.refusal != nil {
		return nil, files.refusal
	} else if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), f.Dir+"/", ""))
	}
	return objects, nil
}

// folderFiles has kustomize read through a Folder, which thereby learns the files that it needs.
type folderFiles struct {
	filesys.FileSystem
	folder *folder.Folder
	// refusal is kept, as kustomize takes any error for a file that is absent.
	refusal error
}

var remotePath = regexp.MustCompile(`://|^git@|^github\.com[/:]`)

func (d *folderFiles) ReadFile(file string) ([]byte, error) {
	name := d.folder.Name(file)
	content, err := d.folder.Read(name)
	var k types.Kustomization
	if err != nil || !isKustomization(name) || k.Unmarshal(content) != nil {
		return content, err
	}
	k.FixKustomization()
	// What is fetched could change from one run to the next, under the same digest.
	if slices.ContainsFunc(slices.Concat(k.Resources, k.Components), remotePath.MatchString) {
		d.refusal = fmt.Errorf("%s has a remote resource: copy it in, as `kustomize localize` does", name)
	} else if len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0 {
		d.refusal = fmt.Errorf("%s has a Helm chart: use deploy.helm, or save what kustomize builds and use deploy.manifests", name)
	}
	return content, d.refusal
}
