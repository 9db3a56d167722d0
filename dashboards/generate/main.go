// Command generate writes the Grafana dashboards, and the kustomization that lists them, to a folder.
// It reads them from the YAML files in that folder's source, whose README describes them.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
)

const kustomization = `# Written by ` + "`make dashboards`" + `. Grafana reads the ConfigMap from a mount, or through a sidecar that watches its label.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
generatorOptions:
  disableNameSuffixHash: true
  labels:
    grafana_dashboard: "1"
configMapGenerator:
  - name: kneepoint-dashboards
    files:
`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	files, err := generate(os.DirFS(filepath.Join(os.Args[1], "source")))
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns each file's content by name.
func generate(source fs.FS) (map[string][]byte, error) {
	var b builder
	names, err := fs.Glob(source, "*.yaml")
	err = errors.Join(err, read(source, "shared/grafana.yaml", &b.fixed), read(source, "shared/fragments.yaml", &b.fragments))
	if err != nil {
		return nil, err
	}
	files, listing := map[string][]byte{}, kustomization
	for _, name := range names {
		if b.board, err = readBoard(source, name); err != nil {
			return nil, err
		}
		content, err := json.MarshalIndent(b.dashboard(), "", "  ")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		// A sidecar puts every ConfigMap's files in one folder, so the names must be ours alone.
		file := b.UID + ".json"
		b.require(files[file] == nil, "two dashboards have this uid")
		files[file] = append(content, '\n')
		listing += "      - " + file + "\n"
	}
	files["kustomization.yaml"] = []byte(listing)
	return files, errors.Join(b.faults...)
}
