// Package snapshot copies a run's MongoDB documents and Redis keys to files, and back into stores of any topology.
package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrNone means that a folder holds no complete snapshot.
var ErrNone = errors.New("no snapshot has been saved")

const (
	manifestName = "snapshot.json"
	dataPattern  = "snapshot-data-*"
)

// Totals is the size of a snapshot.
type Totals struct{ Documents, Keys, Bytes int64 }

// manifest lists a snapshot's files. Renaming it into place is what makes a snapshot exist.
type manifest struct {
	Folder      string            `json:"folder"`
	Collections []savedCollection `json:"collections"`
	Redis       []savedRedis      `json:"redis"`
}

type savedCollection struct {
	Name    string   `json:"name"`
	Indexes [][]byte `json:"indexes"`
	dataFile
}

type savedRedis struct {
	Keyspaces []string `json:"keyspaces"`
	dataFile
}

func (m manifest) totals() Totals {
	var t Totals
	for _, saved := range m.Collections {
		t.Documents += saved.Records
		t.Bytes += saved.Bytes
	}
	for _, saved := range m.Redis {
		t.Keys += saved.Records
		t.Bytes += saved.Bytes
	}
	return t
}

func (m manifest) files() []dataFile {
	var files []dataFile
	for _, saved := range m.Collections {
		files = append(files, saved.dataFile)
	}
	for _, saved := range m.Redis {
		files = append(files, saved.dataFile)
	}
	return files
}

// publish makes this the folder's snapshot in one step.
func (m manifest) publish(dir string) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	draft := filepath.Join(dir, m.Folder, manifestName)
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(dir, manifestName))
}

func readManifest(dir string) (manifest, error) {
	var m manifest
	data, err := os.ReadFile(filepath.Join(dir, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return m, ErrNone
	}
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil {
		return m, fmt.Errorf("reading the snapshot's %s: %w", manifestName, err)
	}
	return m, nil
}

// Exists reports whether a snapshot has been saved in a folder.
func Exists(dir string) bool {
	_, err := readManifest(dir)
	return !errors.Is(err, ErrNone)
}
