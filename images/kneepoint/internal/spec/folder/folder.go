// Package folder reads a user's own application: its application.yaml, and the files that this leads to.
//
// A Folder remembers each file that is read through it. Only those are packed for the cluster and go into the digest,
// so the folder may lie in a large repository, and nothing else in it is uploaded.
package folder

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/gzipjson"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
)

const (
	// DocumentName is the file that makes a folder an application.
	DocumentName = "application.yaml"
	// PackedKey is the key of a ConfigMap that holds a packed folder.
	PackedKey = "folder.json.gz"
	// maxPackedBytes is what a ConfigMap holds, less room for its metadata.
	maxPackedBytes = 1000 << 10
	maxBytes       = 16 << 20
)

// textSuffixes mark the files that are read as text, so that their encoding and line ends make no difference.
var textSuffixes = []string{".yaml", ".yml", ".json", ".tpl", ".js", ".mjs", ".ts", ".lua", ".csv", ".tsv", ".txt", ".env"}

// Folder is an application on disk.
type Folder struct {
	Document Document
	// Notes are what a reader of the results should know about the load.
	Notes []string
	// Dir holds the document. No file outside root is read.
	Dir, root string
	// files are those that have been read, by absolute path.
	files map[string][]byte
	size  int
}

// Open reads and checks the document in dir, and the files of its load. It reads nothing outside root.
func Open(root, dir string) (*Folder, error) {
	f := &Folder{files: map[string][]byte{}}
	var rootErr, dirErr error
	f.root, rootErr = realPath(root)
	f.Dir, dirErr = realPath(dir)
	if _, err := os.Stat(filepath.Join(dir, DocumentName)); cmp.Or(rootErr, dirErr, err) != nil {
		return nil, fmt.Errorf("there is no folder with an %s there", DocumentName)
	}
	text, err := f.Read(DocumentName)
	if err == nil {
		f.Document, err = parseDocument(text)
	}
	if err == nil {
		err = f.readLoad()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", DocumentName, err)
	}
	return f, nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Path returns where a file that the document names is on disk.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Name is the inverse of Path.
func (f *Folder) Name(path string) string {
	name, _ := filepath.Rel(f.Dir, path) // Both are absolute.
	return filepath.ToSlash(name)
}

// Read returns a file, by its path from the document.
func (f *Folder) Read(name string) ([]byte, error) {
	path := f.Path(name)
	if content, known := f.files[path]; known {
		return content, nil
	}
	switch info, err := os.Stat(path); {
	case !within(f.root, path) || filepath.IsAbs(name):
		return nil, fmt.Errorf("%s lies outside the application's files: give a path from %s", name, DocumentName)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", name)
	case int64(f.size)+info.Size() > maxBytes:
		return nil, fmt.Errorf("with %s the application's files are over %d MiB, which is the limit", name, maxBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err == nil && slices.Contains(textSuffixes, strings.ToLower(filepath.Ext(name))) {
		var text string
		text, err = textfile.DecodeUpTo(content, maxBytes)
		content = []byte(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f.files[path], f.size = content, f.size+len(content)
	return content, nil
}

func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// List returns a file's own name, or the names of the files beneath a folder, apart from hidden ones.
func (f *Folder) List(name string) (names []string, err error) {
	top := f.Path(name)
	if info, err := os.Stat(top); err != nil || !info.IsDir() || !within(f.root, top) || filepath.IsAbs(name) {
		_, err := f.Read(name)
		return []string{name}, err
	}
	err = fs.WalkDir(os.DirFS(top), ".", func(below string, entry fs.DirEntry, err error) error {
		hidden := err == nil && below != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir():
			names = append(names, f.Name(filepath.Join(top, below)))
		}
		return err
	})
	return names, err
}

// ReadAll reads what List lists.
func (f *Folder) ReadAll(name string) error {
	names, err := f.List(name)
	for i := 0; i < len(names) && err == nil; i++ {
		_, err = f.Read(names[i])
	}
	return err
}

// Names lists the files that have been read.
func (f *Folder) Names() (names []string) {
	for path := range f.files {
		names = append(names, f.Name(path))
	}
	slices.Sort(names)
	return names
}

// digest leaves out the document's comments and layout.
func (f *Folder) digest() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(f.Document) // It holds only strings and numbers.
	for _, name := range f.Names() {
		if name != DocumentName {
			_, _ = fmt.Fprintf(hash, "%x  %s\n", sha256.Sum256(f.files[f.Path(name)]), name)
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// packed is a folder as a ConfigMap holds it. Its paths start at the lowest folder that holds every file.
type packed struct {
	Dir   string            `json:"dir"`
	Files map[string][]byte `json:"files"`
}

// Pack returns the files that have been read, for a ConfigMap.
func (f *Folder) Pack() ([]byte, error) {
	top, paths := f.Dir, slices.Collect(maps.Keys(f.files))
	for slices.ContainsFunc(paths, func(path string) bool { return !within(top, path) }) {
		top = filepath.Dir(top)
	}
	fromTop := (&Folder{Dir: top}).Name
	content := packed{Dir: fromTop(f.Dir), Files: map[string][]byte{}}
	for path, file := range f.files {
		content.Files[fromTop(path)] = file
	}
	zipped, err := gzipjson.Pack(content)
	if err != nil {
		return nil, err
	}
	if len(zipped) > maxPackedBytes {
		largest := slices.MaxFunc(paths, func(a, b string) int { return len(f.files[a]) - len(f.files[b]) })
		return nil, fmt.Errorf("packed, the application's files take %d KiB, and a ConfigMap holds %d; the largest is %s",
			len(zipped)>>10, maxPackedBytes>>10, f.Name(largest))
	}
	return zipped, nil
}

// Unpack writes the keys of a ConfigMap beneath an empty folder, and opens them. They are either what Pack returned,
// under PackedKey, or the files themselves, as `kubectl create configmap --from-file` leaves them.
func Unpack(keys map[string][]byte, root string) (*Folder, error) {
	content := packed{Files: keys}
	if zipped, isPacked := keys[PackedKey]; isPacked {
		content = packed{}
		if err := gzipjson.Unpack(zipped, 2*maxBytes, &content); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", PackedKey, err)
		}
	}
	disk, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = disk.Close() }()
	for name, file := range content.Files {
		if err := cmp.Or(disk.MkdirAll(filepath.Dir(name), 0o755), disk.WriteFile(name, file, 0o644)); err != nil {
			return nil, err
		}
	}
	return Open(root, filepath.Join(root, content.Dir))
}
