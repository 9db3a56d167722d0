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
	"os"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/spec"
)

// maxArchivedBytes bounds the files that are taken from an archive.
const maxArchivedBytes = 4 << 20

// archivedFiles holds the contents of files by their paths from the repository's root.
type archivedFiles map[string][]byte

// fetchArchive reads the wanted files from a URL, a .tar.gz or a checkout, and refuses any but the pinned ones.
func fetchArchive(ctx context.Context, source string, wanted spec.Archive) (archivedFiles, error) {
	source = cmp.Or(source, wanted.URL)
	files, err := readSource(ctx, source, wanted)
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

func readSource(ctx context.Context, source string, wanted spec.Archive) (_ archivedFiles, err error) {
	var archive io.ReadCloser
	if spec.IsURL(source) {
		archive, err = endpoint.Fetch(ctx, source)
	} else if info, _ := os.Stat(source); info != nil && info.IsDir() {
		return readCheckout(os.DirFS(source), wanted)
	} else {
		archive, err = os.Open(source)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	return readTar(archive, wanted)
}

func readCheckout(checkout fs.FS, wanted spec.Archive) (archivedFiles, error) {
	files := archivedFiles{}
	return files, fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && isWanted(name, wanted) {
			files[name], err = fs.ReadFile(checkout, name)
		}
		return err
	})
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
