// Package image packs programs into container images, with no base image and no daemon.
// The same files always give the same digest.
package image

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Spec describes an image.
type Spec struct {
	// Programs are packed with the shared libraries that they load. The first is the entry point.
	Programs []Program
	// Arches are Go's names for the architectures to pack.
	Arches []string
	// Debian is a folder of unpacked packages that supplies the libraries, in place of this machine. It may hold "{arch}".
	Debian string
	// User runs the entry point. Kubernetes can only check runAsNonRoot against a number.
	User string
	// Account is NAME:ID, a user and group to add to those that every image has.
	Account string
	// Env holds NAME=VALUE pairs, besides PATH.
	Env []string
	// WorkingDir and StopSignal are the runtime's defaults if empty.
	WorkingDir, StopSignal string
	// Compress suits registries. A local runtime imports an uncompressed layer sooner.
	Compress bool
}

// Program is a Linux executable and its place in the image.
type Program struct {
	// Source is its path on this machine, where "{arch}" stands for the architecture.
	Source string
	// Target is its absolute path in the image.
	Target string
}

// ParseProgram reads "SOURCE:/TARGET".
func ParseProgram(text string) (Program, error) {
	split := strings.LastIndex(text, ":/")
	if split < 1 || strings.HasSuffix(text, "/") {
		return Program{}, fmt.Errorf("%q is not SOURCE:/TARGET, such as bin/server:/usr/local/bin/server", text)
	}
	return Program{Source: text[:split], Target: text[split+1:]}, nil
}

// Build returns an index of one image for each architecture.
func Build(spec Spec) (v1.ImageIndex, error) {
	if len(spec.Programs) == 0 || len(spec.Arches) == 0 {
		return nil, errors.New("an image needs a program and an architecture")
	}
	var index v1.ImageIndex = empty.Index
	for _, arch := range spec.Arches {
		img, err := buildOne(spec, arch)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add:        img,
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	return index, nil
}

func buildOne(spec Spec, arch string) (v1.Image, error) {
	files, err := collect(spec, arch)
	if err != nil {
		return nil, err
	}
	archive, err := files.archive()
	if err != nil {
		return nil, err
	}
	layer, err := newLayer(archive, spec.Compress)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	img, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{spec.Programs[0].Target},
			Env:        append([]string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}, spec.Env...),
			User:       spec.User,
			WorkingDir: spec.WorkingDir,
			StopSignal: spec.StopSignal,
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(img, layer)
}

func collect(spec Spec, arch string) (tree, error) {
	files, err := systemFiles(spec.Account)
	if err != nil {
		return nil, err
	}
	root := strings.ReplaceAll(spec.Debian, "{arch}", arch)
	if root != "" {
		if err := files.addLicences(root); err != nil {
			return nil, err
		}
	}
	for _, program := range spec.Programs {
		source := strings.ReplaceAll(program.Source, "{arch}", arch)
		needs, err := runtimeFiles(root, source, arch)
		if err != nil {
			return nil, err
		}
		needs[program.Target] = source
		for target, path := range needs {
			if err := files.addExecutable(target, path); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func newLayer(archive []byte, compress bool) (v1.Layer, error) {
	if !compress {
		return static.NewLayer(archive, types.OCIUncompressedLayer), nil
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
