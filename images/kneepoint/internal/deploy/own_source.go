package deploy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// Own is a user's application, with every file that it needs in memory.
type Own struct {
	spec.Own
	// Packed is for a ConfigMap, and Files names what it holds.
	Packed []byte
	Files  []string
}

// ConfigMaps returns the keys of a ConfigMap in the workflows' namespace.
type ConfigMaps func(ctx context.Context, name string) (map[string][]byte, error)

// ReadOwn reads the folder that a value of app names: a ConfigMap, a git URL or a local path. It uses no Helm.
func ReadOwn(ctx context.Context, app string, configMaps ConfigMaps) (own Own, err error) {
	if err := params.CheckApp(app); err != nil {
		return own, err
	}
	var commit string
	err = inTemporaryFolder(func(root string) (err error) {
		var f *folder.Folder
		switch name, isConfigMap := strings.CutPrefix(app, spec.ConfigMapPrefix); {
		case isConfigMap:
			keys, err := configMaps(ctx, name)
			if err != nil {
				return fmt.Errorf("%w; `kneepoint app push FOLDER` makes it", err)
			}
			if f, err = folder.Unpack(keys, root); err != nil {
				return err
			}
		case spec.IsURL(app):
			source, _ := spec.ParseGitURL(app) // CheckApp has read it.
			if commit, err = (gitSource{GitSource: source}).checkOut(ctx, filesys.MakeFsOnDisk(), root); err == nil {
				f, err = folder.Open(root, filepath.Join(root, source.Dir))
			}
		default:
			f, err = folder.Open("/", strings.TrimSuffix(app, folder.DocumentName))
		}
		if err == nil {
			own, err = gather(f)
		}
		return err
	})
	own.Commit = commit
	return own, err
}

// gather reads the files that the manifests need, and packs them with the rest.
func gather(f *folder.Folder) (own Own, err error) {
	if _, err := readJobs(f); err != nil {
		return own, err
	}
	switch deploy := f.Document.Deploy; {
	case deploy == nil:
	case deploy.Helm != nil:
		err = gatherChart(f)
	default:
		_, err = readObjects(context.Background(), f, "")
	}
	if err != nil {
		return own, err
	}
	own = Own{Own: f.Own(), Files: f.Names()}
	own.Packed, err = f.Pack()
	return own, err
}

func inTemporaryFolder(use func(dir string) error) error {
	defer process.HoldSignals()()
	dir, err := os.MkdirTemp("", "kneepoint-render-")
	if err != nil {
		return fmt.Errorf("rendering needs a writable temporary directory: %w", err)
	}
	return errors.Join(use(dir), os.RemoveAll(dir))
}
