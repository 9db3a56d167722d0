package params

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// OfDeployment names the parameters that shape what is deployed.
var OfDeployment = []string{
	"app", "calibration-capacity", "nodes", "tolerations", "replicas", "nginx-workers", "resources", "images", "registry", "pull-secret",
	"cluster-domain", "trace-sampling", "otlp-endpoint", "overlay", "upstream-source", "charts", "kneepoint-image", "socialnetwork-image",
	"stores", "mongodb", "redis", "redis-replicas", "memcached", "memcached-count",
}

// ParseDeployment is ParseFor for the parameters of OfDeployment alone.
func ParseDeployment(own *spec.Own, given map[string]string) (spec.Deployment, Problems) {
	r := newReader(Parameters(), given)
	r.own = own
	d := r.deployment()
	return d, r.problems
}

// deployment reads those of OfDeployment that the template has.
func (r *reader) deployment() spec.Deployment {
	// The images that the run won't use are read too, as every parameter is saved with the result.
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		if strings.HasSuffix(name, "-image") {
			r.image(name)
		}
	}
	app, own := r.application()
	d := spec.Deployment{
		App:                 app,
		Own:                 own,
		CalibrationCapacity: read(r, "calibration-capacity", ParseCapacity),
		Nodes:               r.count("nodes", 1, spec.MaxReplicas),
		Tolerations:         read(r, "tolerations", parseTolerations),
		Stores:              r.values["stores"],
		MongoDB:             r.values["mongodb"],
		Redis:               r.values["redis"],
		RedisReplicas:       r.count("redis-replicas", 1, spec.MaxReplicas),
		Memcached:           r.values["memcached"],
		MemcachedCount:      r.count("memcached-count", 1, spec.MaxReplicas),
		Replicas:            read(r, "replicas", parseReplicas),
		NginxWorkers:        read(r, "nginx-workers", unless("auto", within(units.ParseCount, 1, spec.MaxReplicas))),
		Resources:           read(r, "resources", parseResources),
		KneepointImage:      r.checked("kneepoint-image", CheckPinned),
		SocialNetworkImage:  r.checked("socialnetwork-image", CheckPinned),
		Images:              read(r, "images", func(text string) (map[string]string, error) { return parseImages(text, own != nil) }),
		Registry:            r.checked("registry", checkRegistry),
		PullSecret:          read(r, "pull-secret", objectName("Secret")),
		ClusterDomain:       r.checked("cluster-domain", func(name string) error { return checkName(name, validation.IsDNS1123Subdomain) }),
		TraceSampling:       read(r, "trace-sampling", parseSampling),
		OTLPEndpoint:        read(r, "otlp-endpoint", unless("none", endpoint.Server)),
		Overlay:             r.checked("overlay", checkOverlay),
		UpstreamSource:      r.checked("upstream-source", func(text string) error { return checkLocation(text) }),
		Charts:              r.checked("charts", func(text string) error { return checkLocation(text, "oci") }),
	}
	if refusal := d.Application().Refusal; refusal != "" {
		r.report(errors.New(refusal))
	}
	return d
}

// parseSampling also takes a bare 1, which OpenTelemetry's users write for "every request".
func parseSampling(text string) (float64, error) {
	if text == "1" {
		return 1, nil
	}
	return units.ParseShare(text)
}

// CheckTarget checks where `kneepoint render` is told to put the objects, which a run chooses by itself.
func CheckTarget(d spec.Deployment) Problems {
	var problems spec.Checks
	check := func(flag string, rule func(string) []string, names ...string) {
		for _, name := range names {
			problems.Blame(flag, checkName(name, rule))
		}
	}
	check("namespace", validation.IsDNS1123Label, d.Namespace)
	check("run", validation.IsValidLabelValue, d.RunID)
	check("node-names", validation.IsValidLabelValue, d.NodeNames...)
	check("load-node-names", validation.IsValidLabelValue, d.LoadNodeNames...)
	given := len(d.NodeNames)
	problems.Require(given == 0 || (given == d.Nodes && sets.New(d.NodeNames...).Len() == given),
		"node-names", "nodes=%d needs that many different names, but got %s", d.Nodes, strings.Join(d.NodeNames, ", "))
	return Problems(problems)
}

func checkChoice(value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%.40q is not one of %s", value, strings.Join(choices, ", "))
}

func checkName(name string, rule func(string) []string) error {
	if reasons := rule(name); len(reasons) > 0 {
		reason, _, _ := strings.Cut(reasons[0], " (e.g.")
		return fmt.Errorf("%q is not valid: %s", name, reason)
	}
	return nil
}

// checkLocation accepts a URL, or a local path that exists. Its errors don't repeat the text, which may hold a password.
func checkLocation(text string, otherSchemes ...string) error {
	if spec.IsURL(text) {
		_, err := endpoint.Download(text, otherSchemes...)
		return err
	}
	if _, err := os.Stat(text); err != nil {
		return errors.New("this is neither a URL that starts with https:// nor a local path that exists")
	}
	return nil
}

func checkOverlay(text string) error {
	if !spec.IsURL(text) {
		return checkLocation(text)
	}
	_, err := spec.ParseGitURL(text)
	return err
}

// ParseCapacity reads the calibration server's requests a second.
var ParseCapacity = within(units.ParseRate, 1, spec.MaxCalibrationCapacity)
