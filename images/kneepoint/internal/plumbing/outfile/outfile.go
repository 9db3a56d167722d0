// Package outfile writes files whole or not at all, and never over anything but an earlier copy of the same thing.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
)

// mostOpen keeps a run with thousands of attachments inside the limit on open files.
const mostOpen = 200

// File is one file to write.
type File struct {
	Path    string
	Content []byte
	// MayReplace says why the text that is already at Path must be kept, or returns nil for an earlier copy.
	// Without it, only Content itself, or the start of it, is replaced.
	MayReplace func(earlier string) error
	// Binary files are compared byte for byte, and not as text.
	Binary bool
	// Obsolete files are removed, once the others have been written. MayReplace must allow that.
	Obsolete bool
}

// Write checks every file before it writes any, and has the new ones on disk before it replaces the old.
// Two commands that write to one folder aren't kept apart, and an edit in the middle of a generated page goes unnoticed.
func Write(files ...File) error {
	var problems []error
	for _, file := range files {
		problems = append(problems, file.Check())
	}
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("%w\nNothing was written: choose another --out, or move away what is there", err)
	}
	defer process.HoldSignals()()
	obsolete, current := lo.FilterReject(files, func(file File, _ int) bool { return file.Obsolete })
	for batch := range slices.Chunk(current, mostOpen) {
		if err := replace(batch); err != nil {
			return err
		}
	}
	for _, file := range obsolete {
		if err := os.Remove(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Check says why the file can't be written without losing what is at its path.
func (f File) Check() error {
	if _, err := os.Lstat(f.Path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("it is a link to a missing file")
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		err = errors.New("it is a folder or a device")
	case info.Mode().Perm()&0o200 == 0:
		err = errors.New("it is read-only")
	default:
		err = f.checkEarlier()
	}
	if err != nil {
		return fmt.Errorf("won't replace %s: %w", f.Path, err)
	}
	return nil
}

// contents returns what is at the path and what is to be written, in a form in which they can be compared.
func (f File) contents() (earlier, content string, err error) {
	if !f.Binary {
		content, _ = textfile.Decode(f.Content)
		earlier, err = textfile.Read(f.Path)
		return earlier, content, err
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return "", "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, textfile.MaxBytes))
	return string(data), string(f.Content), err
}

func (f File) checkEarlier() error {
	earlier, content, err := f.contents()
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(content, earlier):
		// Nothing is lost with an empty file, an equal one, or one that was cut short.
		return nil
	case f.MayReplace == nil:
		return errors.New("it holds something else")
	}
	return f.MayReplace(earlier)
}

func replace(files []File) error {
	var drafts []*renameio.PendingFile
	for _, file := range files {
		draft, err := newDraft(file.Path)
		if err == nil {
			defer func() { _ = draft.Cleanup() }()
			_, err = draft.Write(file.Content)
		}
		if err == nil {
			// Some file systems report a full disk only now.
			err = draft.Sync()
		}
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err // Its path is the draft's.
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", file.Path, err)
		}
		drafts = append(drafts, draft)
	}
	for _, draft := range drafts {
		if err := draft.CloseAtomicallyReplace(); err != nil {
			return err
		}
	}
	return nil
}

// newDraft starts the file that will replace path or, if that is a link, its target.
func newDraft(path string) (*renameio.PendingFile, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	return renameio.NewPendingFile(path, renameio.WithTempDir(folder), renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
}

// Input is a file that a command has been given: a path, or "-" and what was read from standard input.
type Input struct{ Path, Text string }

// Is reports whether the input is the file at path, by whatever link or pipe it came.
func (in Input) Is(path string) bool {
	file, err := os.Stat(path)
	if err != nil || !file.Mode().IsRegular() {
		return false
	}
	if in.Path == "-" {
		text, _ := textfile.Read(path)
		return text != "" && text == in.Text
	}
	input, err := os.Stat(in.Path)
	return err == nil && os.SameFile(input, file)
}
