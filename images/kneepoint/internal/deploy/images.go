package deploy

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/distribution/reference"

	"kneepoint/images/kneepoint/internal/spec"
)

// imageNames are the short names that the images parameter takes.
var imageNames = []string{
	"bitnami-mongodb-sharded", "bitnami-redis", "bitnami-redis-cluster", "kneepoint", "mcrouter", "media-frontend",
	"memcached", "mongo", "nginx", "openresty-thrift", "redis", "social-network-microservices", "socialnetwork",
}

// Image returns the image to run in place of one that a manifest names, after the replacements and the mirror.
func Image(o spec.Deployment, image string) string {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return image
	}
	name := shortName(named)
	switch {
	case o.Images[name] != "":
		return o.Images[name]
	case name == "kneepoint" && o.KneepointImage != "":
		return o.KneepointImage
	case name == "socialnetwork" && o.SocialNetworkImage != "":
		return o.SocialNetworkImage
	case name == "kneepoint" || name == "socialnetwork" || o.Registry == "":
		return image
	}
	return strings.TrimSuffix(o.Registry, "/") + strings.TrimPrefix(named.String(), reference.Domain(named))
}

func shortName(named reference.Named) string {
	owner, name := path.Split(reference.Path(named))
	if owner == "bitnamilegacy/" {
		return "bitnami-" + name
	}
	return strings.TrimPrefix(name, "docker-")
}

// CheckImage refuses all but an image's name, which has nothing that Argo or Kubernetes would expand.
func CheckImage(image string) error {
	_, err := parseImage(image)
	return err
}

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
	named, err := reference.ParseNormalizedNamed(registry + "/library/redis")
	if host, _, _ := strings.Cut(registry, "/"); err != nil || reference.Domain(named) != host {
		return errors.New("write a host and an optional path, with no scheme, as in registry.example.com/mirror")
	}
	return nil
}

// AMD64Only describes each choice that can't run on arm64 nodes, and what to choose instead. A choice whose images
// the user has replaced is taken to run anywhere.
func AMD64Only(o spec.Deployment) []string {
	if o.App == spec.AppCalibration {
		return nil
	}
	var choices []string
	add := func(choice, alternative string, images ...string) {
		var published []string
		for _, image := range images {
			if o.Images[image] == "" {
				published = append(published, image)
			}
		}
		if len(published) > 0 {
			choices = append(choices, fmt.Sprintf("%s is amd64 only: use %s, or give arm64 builds of %s in the images parameter",
				choice, alternative, strings.Join(published, ", ")))
		}
	}
	if o.App == spec.AppUpstream {
		add("app=upstream", "app=builtin", "social-network-microservices", "openresty-thrift", "media-frontend")
	}
	if o.Stores == spec.StoresBitnami && o.MongoDB == spec.MongoDBSharded {
		add("stores=bitnami with mongodb=sharded", "stores=official", "bitnami-mongodb-sharded")
	}
	if o.Memcached == spec.MemcachedMcrouter {
		add("memcached=mcrouter", "memcached=spread", "mcrouter")
	}
	return choices
}

// IPv4Only describes each choice that can't run where pods' first addresses are IPv6, and what to choose instead.
func IPv4Only(o spec.Deployment) []string {
	var choices []string
	if o.App == spec.AppUpstream {
		choices = append(choices, "app=upstream needs IPv4, as its services listen on 0.0.0.0 alone: use app=builtin")
	}
	if o.NeedsHelm() {
		choices = append(choices, "stores=bitnami needs IPv4, for which its charts are set up: use stores=official")
	}
	return choices
}
