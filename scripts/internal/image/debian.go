package image

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

var triplets = map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}

// debianFiles finds a program's libraries among unpacked Debian packages. It reads the program where ldd would
// run it, so it serves any architecture.
func debianFiles(root, program, loader, arch string) (files map[string]string, err error) {
	files = map[string]string{}
	if files[loader], err = findLibrary(root, arch, filepath.Base(loader)); err != nil {
		return nil, err
	}
	// glibc opens libgcc_s when a thread is cancelled, and no program lists it for that.
	wanted := []string{"libgcc_s.so.1"}
	for pending := []string{program}; len(pending) > 0; pending, wanted = pending[1:], nil {
		needed, err := importedLibraries(pending[0])
		if err != nil {
			return nil, err
		}
		for _, name := range append(wanted, needed...) {
			if files[libraryDir+name] != "" {
				continue
			}
			if files[libraryDir+name], err = findLibrary(root, arch, name); err != nil {
				return nil, fmt.Errorf("%s: %w", program, err)
			}
			pending = append(pending, files[libraryDir+name])
		}
	}
	addNameServices(files)
	return files, nil
}

func importedLibraries(path string) ([]string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return file.ImportedLibraries()
}

// findLibrary refuses a link that leads out of root, and so to this machine's own library.
func findLibrary(root, arch, name string) (string, error) {
	for _, folder := range []string{"usr/lib/" + triplets[arch], "lib/" + triplets[arch], "usr/lib", "lib"} {
		if file, err := os.OpenInRoot(root, filepath.Join(folder, name)); err == nil {
			_ = file.Close()
			return filepath.Join(root, folder, name), nil
		}
	}
	return "", fmt.Errorf("the library %s is not in %s", name, root)
}

// addLicences adds the packages' copyright files, which must go wherever their programs do.
func (t tree) addLicences(root string) error {
	sources, err := filepath.Glob(filepath.Join(root, "usr/share/doc/*/copyright"))
	for _, source := range sources {
		// Some are links to a package that wasn't needed.
		if data, err := os.ReadFile(source); err == nil {
			t.add(strings.TrimPrefix(source, filepath.Clean(root)), 0o644, data)
		}
	}
	return err
}
