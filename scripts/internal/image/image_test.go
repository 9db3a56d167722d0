package image

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// staticSpec writes a file with a static program's header for each architecture.
func staticSpec(t *testing.T, body string) Spec {
	t.Helper()
	dir := t.TempDir()
	for arch, machine := range machines {
		header := elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1}
		copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
		data := must(binary.Append(nil, binary.LittleEndian, header))(t)
		check(t, os.WriteFile(filepath.Join(dir, arch), append(data, body+arch...), 0o600))
	}
	return Spec{
		Programs: []Program{{Source: filepath.Join(dir, "{arch}"), Target: "/usr/local/bin/server"}},
		Arches:   []string{"amd64", "arm64"},
		User:     "65532",
		Compress: true,
	}
}

func imageFor(t *testing.T, index v1.ImageIndex, arch string) v1.Image {
	t.Helper()
	for _, manifest := range must(index.IndexManifest())(t).Manifests {
		if manifest.Platform.Architecture == arch {
			return must(index.Image(manifest.Digest))(t)
		}
	}
	t.Fatalf("no image for %s", arch)
	return nil
}

func unpack(t *testing.T, img v1.Image) map[string]entry {
	t.Helper()
	files := map[string]entry{}
	stream := mutate.Extract(img)
	defer func() { _ = stream.Close() }()
	reader := tar.NewReader(stream)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		check(t, err)
		files[filepath.Join("/", header.Name)] = entry{
			dir: header.Typeflag == tar.TypeDir, mode: header.Mode, data: must(io.ReadAll(reader))(t),
		}
	}
}

func TestAnImageCarriesTheEnvironmentAndUserThatItIsGiven(t *testing.T) {
	spec := staticSpec(t, "")
	spec.User, spec.Account = "memcache", "memcache:11211"
	spec.Env, spec.WorkingDir, spec.StopSignal = []string{"TUNABLES=rseq=0"}, "/data", "SIGQUIT"
	img := imageFor(t, must(Build(spec))(t), "amd64")

	config := must(img.ConfigFile())(t).Config
	if len(config.Env) != 2 || config.Env[1] != "TUNABLES=rseq=0" || config.User != "memcache" ||
		config.WorkingDir != "/data" || config.StopSignal != "SIGQUIT" {
		t.Errorf("the config is %+v", config)
	}
	files := unpack(t, img)
	for path, want := range map[string]string{"/etc/passwd": "\nmemcache:x:11211:11211:", "/etc/group": "\nmemcache:x:11211:"} {
		if got := string(files[path].data); !strings.Contains(got, want) {
			t.Errorf("%s lacks the account:\n%s", path, got)
		}
	}
}

func TestEachArchitectureGetsItsProgramAndTheSystemFiles(t *testing.T) {
	index := must(Build(staticSpec(t, "")))(t)
	for arch := range machines {
		img := imageFor(t, index, arch)
		config := must(img.ConfigFile())(t)
		if config.Architecture != arch || config.Config.User != "65532" || config.Config.Entrypoint[0] != "/usr/local/bin/server" {
			t.Errorf("%s: config is %+v", arch, config)
		}
		files := unpack(t, img)
		if program := files["/usr/local/bin/server"]; !bytes.HasSuffix(program.data, []byte(arch)) || program.mode != 0o755 {
			t.Errorf("%s: the program is %q with mode %o", arch, program.data, program.mode)
		}
		if tmp := files["/tmp"]; !tmp.dir || tmp.mode != 0o1777 {
			t.Errorf("%s: /tmp is %+v", arch, tmp)
		}
		if !x509.NewCertPool().AppendCertsFromPEM(files["/etc/ssl/certs/ca-certificates.crt"].data) {
			t.Errorf("%s: no usable CA certificate", arch)
		}
	}
}

func TestTheDigestDependsOnContentsAlone(t *testing.T) {
	digest := func(spec Spec) v1.Hash { return must(must(Build(spec))(t).Digest())(t) }
	first, elsewhere := staticSpec(t, "one"), staticSpec(t, "one")
	older := strings.ReplaceAll(elsewhere.Programs[0].Source, "{arch}", "amd64")
	check(t, os.Chtimes(older, time.Unix(1e9, 0), time.Unix(1e9, 0)))
	check(t, os.Chmod(older, 0o700))
	if digest(first) != digest(elsewhere) {
		t.Error("the path, time or mode of a program changed the digest")
	}
	if digest(first) == digest(staticSpec(t, "two")) {
		t.Error("a different program has the same digest")
	}
}

func TestADynamicProgramRunsOnItsPackedLibraries(t *testing.T) {
	spec := Spec{Programs: []Program{{Source: "/bin/bash", Target: "/bin/bash"}}, Arches: []string{runtime.GOARCH}}
	root := t.TempDir()
	for target, e := range unpack(t, imageFor(t, must(Build(spec))(t), runtime.GOARCH)) {
		if !e.dir {
			check(t, os.MkdirAll(filepath.Dir(root+target), 0o700))
			check(t, os.WriteFile(root+target, e.data, 0o700))
		}
	}
	loader := must(loaderOf("/bin/bash", runtime.GOARCH))(t)
	loaded := must(exec.Command(root+loader, "--library-path", root+libraryDir, root+"/bin/bash", "-c",
		`while read -r line; do echo "$line"; done </proc/$$/maps`).Output())(t)
	if !bytes.Contains(loaded, []byte("libc.so")) {
		t.Fatalf("the program loaded no C library:\n%s", loaded)
	}
	for line := range strings.Lines(string(loaded)) {
		if strings.Contains(line, ".so") && !strings.Contains(line, root) {
			t.Errorf("a library came from the host: %s", line)
		}
	}
}

func TestParseLibraries(t *testing.T) {
	got := must(parseLibraries(`	linux-vdso.so.1 (0x00007ffd)
	libssl.so.3 => /my tools/bin/../lib/libssl.so.3 (0x00007f01)
	/lib64/ld-linux-x86-64.so.2 (0x00007f02)
`))(t)
	if want := map[string]string{"/usr/lib/libssl.so.3": "/my tools/bin/../lib/libssl.so.3"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := parseLibraries("\tlibluajit.so.2 => not found\n"); err == nil || !strings.Contains(err.Error(), "libluajit.so.2") {
		t.Errorf("a missing library gave %v", err)
	}
}

func TestBadSpecsNameTheCause(t *testing.T) {
	script := filepath.Join(t.TempDir(), "script")
	check(t, os.WriteFile(script, []byte("#!/bin/sh\nexec something else\n"), 0o600))
	for want, spoil := range map[string]func(*Spec){
		"needs a program":      func(s *Spec) { s.Programs = nil },
		"unknown architecture": func(s *Spec) { s.Arches = []string{"x86"} },
		"no such file":         func(s *Spec) { s.Programs[0].Source = script + "-absent" },
		"not a compiled Linux": func(s *Spec) { s.Programs[0].Source = script },
		"not for arm64":        func(s *Spec) { s.Programs[0].Source = strings.ReplaceAll(s.Programs[0].Source, "{arch}", "amd64") },
		"would replace":        func(s *Spec) { s.Programs[0].Target = "/etc/passwd" },
	} {
		spec := staticSpec(t, "")
		spoil(&spec)
		if _, err := Build(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestParseProgram(t *testing.T) {
	if got := must(ParseProgram("odd:name:/bin/x"))(t); got != (Program{Source: "odd:name", Target: "/bin/x"}) {
		t.Errorf("got %+v", got)
	}
	for _, text := range []string{"", "server", "server:bin/x", ":/bin/x", "server:/bin/"} {
		if _, err := ParseProgram(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestSaveReplacesALayoutAndNothingElse(t *testing.T) {
	tag := must(name.NewTag("docker.io/library/redis:8"))(t)
	dir := filepath.Join(t.TempDir(), "image")
	check(t, Save(must(Build(staticSpec(t, "old")))(t), tag, dir))
	index := must(Build(staticSpec(t, "new")))(t)
	check(t, Save(index, tag, dir))

	saved := must(layout.ImageIndexFromPath(dir))(t)
	check(t, validate.Index(saved))
	manifests := must(saved.IndexManifest())(t).Manifests
	if len(manifests) != 1 || manifests[0].Digest != must(index.Digest())(t) {
		t.Fatalf("the layout holds %+v", manifests)
	}
	// The library's own spelling, index.docker.io, is not the one that a kubelet asks for.
	if got := manifests[0].Annotations["io.containerd.image.name"]; got != "docker.io/library/redis:8" {
		t.Errorf("it is named %q", got)
	}
	if err := Save(index, tag, filepath.Dir(dir)); err == nil {
		t.Error("a folder of other files was replaced")
	}
	must(os.Stat(dir))(t)
}

func TestPushedImagesCanBePulled(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag := must(name.NewTag(server.Listener.Addr().String() + "/team/server:1.0"))(t)
	index := must(Build(staticSpec(t, "")))(t)
	check(t, Push(t.Context(), index, tag))

	pulled := must(remote.Index(tag))(t)
	check(t, validate.Index(pulled))
	if must(pulled.Digest())(t) != must(index.Digest())(t) {
		t.Error("the registry holds a different index")
	}
	arm := must(remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: "arm64"})))(t)
	if !bytes.HasSuffix(unpack(t, arm)["/usr/local/bin/server"].data, []byte("arm64")) {
		t.Error("an arm64 node would not get the arm64 program")
	}
}

// entry is a file as an archive holds it.
type entry struct {
	dir  bool
	mode int64
	data []byte
}
