package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"kneepoint/images/kneepoint/internal/spec"
)

// maxOverlayFile is far more than any object that the API server accepts. Larger files aren't checked out.
const maxOverlayFile = 8 << 20

var commitHash = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// gitSource is fetched by library, since the step's image has no git program.
type gitSource struct {
	spec.GitSource
	// commit, if set, is what the ref named when it was pinned.
	commit string
}

// PinOverlay sets OverlayCommit to the commit that a git overlay's ref names now. Any other overlay has none.
func PinOverlay(ctx context.Context, o *spec.Deployment) error {
	o.OverlayCommit = ""
	if !spec.IsURL(o.Overlay) {
		return nil
	}
	source, err := spec.ParseGitURL(o.Overlay)
	if err != nil {
		return fmt.Errorf("overlay: %w", err)
	}
	commit, err := gitSource{GitSource: source}.fetch(ctx)
	if err != nil {
		return fmt.Errorf("overlay: %w", err)
	}
	o.OverlayCommit = commit.Hash.String()
	return nil
}

// checkOut writes the whole repository beneath dir, as a component may refer to its neighbours.
func (s gitSource) checkOut(ctx context.Context, files filesys.FileSystem, dir string) (hash string, err error) {
	commit, err := s.fetch(ctx)
	if err != nil {
		return "", err
	}
	tree, err := commit.Files()
	if err != nil {
		return "", err
	}
	return commit.Hash.String(), tree.ForEach(func(file *object.File) error {
		if file.Mode == filemode.Symlink || file.Size > maxOverlayFile {
			return nil
		}
		contents, err := file.Contents()
		if err != nil {
			return err
		}
		return writeFile(files, path.Join(dir, path.Clean("/"+file.Name)), []byte(contents))
	})
}

// fetch gets the ref's commit, or else the pinned one from the whole history.
func (s gitSource) fetch(ctx context.Context) (*object.Commit, error) {
	wanted := cmp.Or(s.Ref, "the default branch")
	commit, err := s.fetchRef(ctx)
	if s.commit != "" && (err != nil || commit.Hash.String() != s.commit) {
		wanted = "the run's commit " + s.commit
		commit, err = clone(ctx, &git.CloneOptions{URL: s.Repository}, s.commit)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching %s of %s: %w", wanted, s.Repository, err)
	}
	return commit, nil
}

// fetchRef tries the ref as a branch, then as a tag, then as a commit, which alone needs the whole history.
func (s gitSource) fetchRef(ctx context.Context) (*object.Commit, error) {
	names := []plumbing.ReferenceName{plumbing.HEAD}
	if s.Ref != "" {
		names = []plumbing.ReferenceName{plumbing.NewBranchReferenceName(s.Ref), plumbing.NewTagReferenceName(s.Ref)}
	}
	for _, name := range names {
		commit, err := clone(ctx, &git.CloneOptions{URL: s.Repository, ReferenceName: name, SingleBranch: true, Depth: 1, Tags: git.NoTags}, "HEAD")
		if !errors.Is(err, git.NoMatchingRefSpecError{}) {
			return commit, err
		}
	}
	if !commitHash.MatchString(s.Ref) {
		return nil, errors.New("no such branch or tag")
	}
	return clone(ctx, &git.CloneOptions{URL: s.Repository}, s.Ref)
}

func clone(ctx context.Context, options *git.CloneOptions, revision string) (*object.Commit, error) {
	repository, err := git.CloneContext(ctx, memory.NewStorage(), nil, options)
	if err != nil {
		return nil, err
	}
	hash, err := repository.ResolveRevision(plumbing.Revision(revision))
	if err != nil {
		return nil, err
	}
	return repository.CommitObject(*hash)
}
