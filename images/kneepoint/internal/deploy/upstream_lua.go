package deploy

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	upstreamCommit  = "6ecb09706140f8730b5385c08f1386c654c3c526"
	upstreamArchive = "https://github.com/delimitrou/DeathStarBench/archive/" + upstreamCommit + ".tar.gz"

	// upstreamChecksum covers the files used rather than the archive, whose bytes GitHub doesn't keep stable. It is
	// the SHA-256 of what sha256sum prints for them, in byte order of their paths from the repository's root.
	upstreamChecksum = "77d16eb37ecfbcee7b2814ec061e54da93d1baa8a844cc47d88b3613c0a5895e"

	downloadTimeout = 5 * time.Minute
	// maxLuaBytes is over ten times what the pinned commit holds.
	maxLuaBytes = 4 << 20
)

// luaDirectories maps each ConfigMap to the directory of upstream's repository whose Lua it carries.
var luaDirectories = map[string]string{
	"upstream-gen-lua":     "socialNetwork/gen-lua/",
	"upstream-lua-scripts": "socialNetwork/nginx-web-server/lua-scripts/",
	"upstream-lua-thrift":  "socialNetwork/docker/openresty-thrift/lua-thrift/",
	"upstream-media-lua":   "socialNetwork/media-frontend/lua-scripts/",
}

// luaFiles holds the contents of files by their paths from the repository's root.
type luaFiles map[string][]byte

// fetchLua reads the Lua from a URL, an archive or a checkout, and refuses any but the pinned commit's.
func fetchLua(ctx context.Context, source, want string) (luaFiles, error) {
	source = cmp.Or(source, upstreamArchive)
	read := readLocalLua
	if isURL(source) {
		read = func(url string) (luaFiles, error) { return downloadLua(ctx, url) }
	}
	files, err := read(source)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", source, err)
	}
	if got := files.checksum(); got != want {
		return nil, fmt.Errorf("%s is not DeathStarBench at commit %s: its %d Lua files have checksum %s, not %s",
			source, upstreamCommit, len(files), got, want)
	}
	return files, nil
}

func (f luaFiles) checksum() string {
	var list []byte
	for _, name := range sortedKeys(f) {
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(f[name]), name)
	}
	return fmt.Sprintf("%x", sha256.Sum256(list))
}

func isUsedLua(name string) bool {
	for _, dir := range luaDirectories {
		if strings.HasPrefix(name, dir) && strings.HasSuffix(name, ".lua") {
			return true
		}
	}
	return false
}

func downloadLua(ctx context.Context, url string) (luaFiles, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; on a closed network, serve a copy of the archive and give its URL", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	return readArchiveLua(response.Body)
}

func readLocalLua(source string) (luaFiles, error) {
	file, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readArchiveLua(file)
	}
	files, checkout := luaFiles{}, os.DirFS(source)
	err = fs.WalkDir(checkout, "socialNetwork", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && isUsedLua(name) {
			files[name], err = fs.ReadFile(checkout, name)
		}
		return err
	})
	return files, err
}

func readArchiveLua(compressed io.Reader) (luaFiles, error) {
	unzipped, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, fmt.Errorf("not a .tar.gz: %w", err)
	}
	files, room := luaFiles{}, int64(maxLuaBytes)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
		name := header.Name
		if !isUsedLua(name) {
			// GitHub puts everything beneath one directory; git archive doesn't.
			_, name, _ = strings.Cut(name, "/")
		}
		if header.Typeflag != tar.TypeReg || !isUsedLua(name) {
			continue
		}
		if room -= header.Size; room < 0 {
			return nil, fmt.Errorf("the archive holds over %d MiB of Lua", maxLuaBytes>>20)
		}
		if files[name], err = io.ReadAll(archive); err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
	}
}
