package params

import (
	"errors"
	"fmt"
	"strings"

	"github.com/distribution/reference"
)

// parseImage refuses all but an image's name, which has nothing that Argo or Kubernetes would expand.
func parseImage(image string) (reference.Named, error) {
	named, err := reference.ParseNormalizedNamed(image)
	switch {
	case err == nil:
		return named, nil
	case strings.Contains(strings.ReplaceAll(image, "@sha256:", ""), "@"):
		return nil, errors.New("an image name must not hold credentials: name a Secret with pull-secret")
	}
	return nil, fmt.Errorf("%q is not an image name: %w", image, err)
}

// CheckPinned refuses early what the policy on images would refuse at deployment.
func CheckPinned(image string) error {
	named, err := parseImage(image)
	if err != nil {
		return err
	}
	if _, ok := named.(reference.Digested); ok {
		return nil
	}
	if tagged, ok := named.(reference.Tagged); ok &&
		strings.ContainsAny(tagged.Tag(), "0123456789") && !strings.Contains(tagged.Tag(), "latest") {
		return nil
	}
	return fmt.Errorf("%q is not pinned; give a numbered tag or an @sha256 digest", image)
}

func checkRegistry(registry string) error {
	registry = strings.TrimSuffix(registry, "/")
	named, err := reference.ParseNormalizedNamed(registry + "/library/image")
	if host, _, _ := strings.Cut(registry, "/"); err != nil || reference.Domain(named) != host {
		return errors.New("write a host and an optional path, with no scheme, as in registry.example.com/mirror")
	}
	return nil
}
