package spec

import (
	"errors"
	"net/url"
	"path"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
)

// GitSource is a directory of a repository at a branch, tag or commit.
type GitSource struct{ Repository, Dir, Ref string }

// IsURL tells a URL from a local path.
func IsURL(text string) bool { return strings.Contains(text, "://") }

// ParseGitURL reads kustomize's form of a remote directory: https://host/repo.git//dir?ref=REF.
func ParseGitURL(text string) (GitSource, error) {
	parsed, err := endpoint.Download(text)
	if err != nil {
		return GitSource{}, err
	}
	query := parsed.Query()
	source := GitSource{Ref: query.Get("ref")}
	if query.Del("ref"); len(query) > 0 {
		return GitSource{}, errors.New("the only setting after the ? is ref")
	}
	repository, dir, _ := strings.Cut(parsed.Path, "//")
	source.Repository = (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: repository}).String()
	source.Dir = path.Clean("/" + dir)
	return source, nil
}
