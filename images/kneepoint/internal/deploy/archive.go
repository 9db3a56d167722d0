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

	"kneepoint/images/kneepoint/internal/spec"
)

const (
	downloadTimeout = 5 * time.Minute
	// maxArchivedBytes bounds the files that are taken from an archive.
	maxArchivedBytes = 4 << 20
)

// archivedFiles holds the contents of files by their paths from the repository's root.
type archivedFiles map[string][]byte

// fetchArchive reads the wanted files from a URL, a .tar.gz or a checkout, and refuses any but the pinned ones.
func fetchArchive(ctx context.Context, source string, wanted spec.Archive) (archivedFiles, error) {
	source = cmp.Or(source, wanted.URL)
	read := readLocal
	if spec.IsURL(source) {
		read = func(url string, wanted spec.Archive) (archivedFiles, error) { return downloadArchive(ctx, url, wanted) }
	}
	files, err := read(source, wanted)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", source, err)
	}
	if got := files.checksum(); got != wanted.Checksum {
		return nil, fmt.Errorf("%s is not %s: its %d %s files have checksum %s, not %s",
			source, wanted.Name, len(files), wanted.Suffix, got, wanted.Checksum)
	}
	return files, nil
}

func (f archivedFiles) checksum() string {
	var list []byte
	for _, name := range sortedKeys(f) {
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(f[name]), name)
	}
	return fmt.Sprintf("%x", sha256.Sum256(list))
}

func downloadArchive(ctx context.Context, url string, wanted spec.Archive) (archivedFiles, error) {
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
	return readTar(response.Body, wanted)
}

func readLocal(source string, wanted spec.Archive) (archivedFiles, error) {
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
		return readTar(file, wanted)
	}
	files, checkout := archivedFiles{}, os.DirFS(source)
	err = fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && isWanted(name, wanted) {
			files[name], err = fs.ReadFile(checkout, name)
		}
		return err
	})
	return files, err
}

func readTar(compressed io.Reader, wanted spec.Archive) (archivedFiles, error) {
	unzipped, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, fmt.Errorf("not a .tar.gz: %w", err)
	}
	files, room := archivedFiles{}, int64(maxArchivedBytes)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
		name := header.Name
		if !isWanted(name, wanted) {
			// GitHub puts everything beneath one directory; git archive doesn't.
			_, name, _ = strings.Cut(name, "/")
		}
		if header.Typeflag != tar.TypeReg || !isWanted(name, wanted) {
			continue
		}
		if room -= header.Size; room < 0 {
			return nil, fmt.Errorf("the archive holds over %d MiB of %s files", maxArchivedBytes>>20, wanted.Suffix)
		}
		if files[name], err = io.ReadAll(archive); err != nil {
			return nil, fmt.Errorf("the archive is damaged: %w", err)
		}
	}
}

func isWanted(name string, wanted spec.Archive) bool {
	for _, folder := range wanted.ConfigMaps {
		if strings.HasPrefix(name, folder) && strings.HasSuffix(name, wanted.Suffix) {
			return true
		}
	}
	return false
}
