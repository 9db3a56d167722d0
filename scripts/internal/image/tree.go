package image

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"testing/fstest"
	"time"
)

// tree is an image's files, by their paths without the first slash.
type tree fstest.MapFS

// add gives every file the same time, and no owner, so that an archive's bytes depend on the contents alone.
func (t tree) add(target string, mode fs.FileMode, data []byte) {
	t[target[1:]] = &fstest.MapFile{Mode: mode, Data: data, ModTime: time.Unix(0, 0)}
	if parent := path.Dir(target); parent != "/" && t[parent[1:]] == nil {
		t.add(parent, fs.ModeDir|0o755, nil)
	}
}

func (t tree) addExecutable(target, source string) error {
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	target = path.Clean(target)
	if old, exists := t[target[1:]]; exists && !bytes.Equal(old.Data, data) {
		return fmt.Errorf("%s would replace a different file at %s", source, target)
	}
	t.add(target, 0o755, data)
	return nil
}

func (t tree) archive() ([]byte, error) {
	const overhead = 2048 // More than an entry's header and padding.
	size := overhead
	for _, file := range t {
		size += len(file.Data) + overhead
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size))
	writer := tar.NewWriter(buffer)
	err := errors.Join(writer.AddFS(fstest.MapFS(t)), writer.Close())
	return buffer.Bytes(), err
}
