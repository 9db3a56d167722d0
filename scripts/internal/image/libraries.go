package image

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// libraryDir is searched by every distribution's loader.
const libraryDir = "/usr/lib/"

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// runtimeFiles returns the loader and shared libraries of a program, as sources by target.
// They come from the Debian packages unpacked in root, or from this machine if root is "".
func runtimeFiles(root, program, arch string) (map[string]string, error) {
	loader, err := loaderOf(program, arch)
	if err != nil || loader == "" {
		return map[string]string{}, err
	}
	if root != "" {
		return debianFiles(root, program, loader, arch)
	}
	if arch != runtime.GOARCH {
		return nil, fmt.Errorf("%s is linked dynamically, so it can only be packed on %s", program, arch)
	}
	// A program finds libraries relative to its real place, not to a link.
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil, err
	}
	listing, err := exec.Command("ldd", resolved).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("ldd %s: %w: %s", program, err, listing)
	}
	files, err := parseLibraries(string(listing))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	files[loader] = loader
	addNameServices(files)
	return files, nil
}

// loaderOf checks a program's architecture and returns its loader, or nothing if it is static.
func loaderOf(program, arch string) (string, error) {
	machine, known := machines[arch]
	if !known {
		return "", fmt.Errorf("unknown architecture %q: use amd64 or arm64", arch)
	}
	file, err := elf.Open(program)
	if err != nil {
		return "", fmt.Errorf("%s is not a compiled Linux program: %w", program, err)
	}
	defer func() { _ = file.Close() }()
	if file.Machine != machine {
		return "", fmt.Errorf("%s is built for %s, not for %s", program, file.Machine, arch)
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(loader), "\x00"), err
		}
	}
	return "", nil
}

// parseLibraries reads ldd's lines, such as "libc.so.6 => /lib/libc.so.6 (0x7f00)".
func parseLibraries(listing string) (map[string]string, error) {
	files := map[string]string{}
	for line := range strings.Lines(listing) {
		name, place, found := strings.Cut(strings.TrimSpace(line), " => ")
		if !found {
			continue
		}
		if place == "not found" {
			return nil, fmt.Errorf("the library %s is missing; LD_LIBRARY_PATH can say where it is", name)
		}
		source, _, _ := strings.Cut(place, " (0x")
		files[libraryDir+filepath.Base(name)] = source
	}
	return files, nil
}

// addNameServices adds the libraries that glibc before 2.34 opens to resolve names, which ldd does not list.
func addNameServices(files map[string]string) {
	libc, linked := files[libraryDir+"libc.so.6"]
	if !linked {
		return
	}
	for _, name := range []string{"libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2"} {
		source := filepath.Join(filepath.Dir(libc), name)
		if _, err := os.Stat(source); err == nil {
			files[libraryDir+name] = source
		}
	}
}
