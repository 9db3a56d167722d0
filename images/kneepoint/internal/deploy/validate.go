package deploy

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/plumbing/endpoint"
	"kneepoint/images/kneepoint/internal/spec"
)

// maxCount bounds node, replica and worker counts, to catch a slip of the finger before it reaches the scheduler.
const maxCount = 1000

// problems gathers errors under the names of the workflow parameters that cause them.
type problems []error

func (p *problems) add(parameter string, err error) {
	if err != nil {
		*p = append(*p, fmt.Errorf("%s: %w", parameter, err))
	}
}

func (p *problems) addf(parameter, format string, args ...any) {
	p.add(parameter, fmt.Errorf(format, args...))
}

// optional checks a value unless it is empty.
func (p *problems) optional(parameter, value string, check func(string) error) {
	if value != "" {
		p.add(parameter, check(value))
	}
}

// Validate returns every problem with the options, each starting with the name of its workflow parameter.
func Validate(o spec.Deployment) []error {
	var p problems
	validateTopology(o, &p)
	validatePlacement(o, &p)
	validateReplicas(o, &p)
	validateResources(o, &p)
	validateImages(o, &p)

	p.add("namespace", checkName(o.Namespace, validation.IsDNS1123Label))
	p.add("run", checkName(o.RunID, validation.IsValidLabelValue))
	p.add("cluster-domain", checkName(o.ClusterDomain, validation.IsDNS1123Subdomain))
	if o.NginxWorkers != 0 {
		p.add("nginx-workers", checkCount(o.NginxWorkers))
	}
	if inRange := o.TraceSampling >= 0 && o.TraceSampling <= 1; !inRange {
		p.addf("trace-sampling", "%v is not between 0 and 1", o.TraceSampling)
	}
	p.optional("otlp-endpoint", o.OTLPEndpoint, func(text string) error { _, err := endpoint.Server(text); return err })
	p.optional("overlay", o.Overlay, checkOverlay)
	p.optional("upstream-source", o.UpstreamSource, func(text string) error { return checkLocation(text) })
	p.optional("charts", o.Charts, func(text string) error { return checkLocation(text, "oci") })
	return p
}

func validateTopology(o spec.Deployment, p *problems) {
	p.add("app", checkChoice(o.App, spec.AppBuiltin, spec.AppUpstream, spec.AppCalibration))
	p.add("stores", checkChoice(o.Stores, spec.StoresOfficial, spec.StoresBitnami))
	p.add("mongodb", checkChoice(o.MongoDB, spec.Standalone, spec.MongoDBSharded))
	p.add("redis", checkChoice(o.Redis, spec.Standalone, spec.RedisCluster, spec.RedisOneCluster, spec.RedisReplicated))
	p.add("memcached", checkChoice(o.Memcached, spec.Standalone, spec.MemcachedSpread, spec.MemcachedMcrouter))
	if o.App == spec.AppCalibration && (o.CalibrationCapacity < 1 || o.CalibrationCapacity > spec.MaxCalibrationCapacity) {
		p.addf("calibration-capacity", "must be from 1 to %d, not %d", spec.MaxCalibrationCapacity, o.CalibrationCapacity)
	}
	if o.Redis == spec.RedisReplicated {
		p.add("redis-replicas", checkCount(o.RedisReplicas))
	}
	if o.Memcached != spec.Standalone {
		p.add("memcached-count", checkCount(o.MemcachedCount))
	}
	if o.NeedsHelm() && o.MongoDB == spec.Standalone && o.Redis == spec.Standalone {
		p.addf("stores", "bitnami has no standalone stores; add mongodb=sharded, redis=cluster or redis=replicated, or use official")
	}
}

func validatePlacement(o spec.Deployment, p *problems) {
	p.add("nodes", checkCount(o.Nodes))
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(o.NodeNames)))); distinct > 0 &&
		(distinct != o.Nodes || distinct != len(o.NodeNames)) {
		p.addf("node-names", "nodes=%d needs that many different names, but got %s", o.Nodes, strings.Join(o.NodeNames, ", "))
	}
	for _, name := range o.NodeNames {
		p.add("node-names", checkName(name, validation.IsValidLabelValue))
	}
	for _, name := range o.LoadNodeNames {
		p.add("load-node-names", checkName(name, validation.IsValidLabelValue))
	}
	for _, toleration := range o.Tolerations {
		p.add("tolerations", checkToleration(toleration))
	}
}

func validateReplicas(o spec.Deployment, p *problems) {
	workloads := workloads(o)
	scalable := slices.DeleteFunc(sortedKeys(workloads), func(name string) bool { return workloads[name].fixed != "" })
	for _, name := range sortedKeys(o.Replicas) {
		known, ok := workloads[name]
		switch {
		case known.fixed != "":
			p.addf("replicas", "%s can't be scaled: %s", name, known.fixed)
		case len(scalable) == 0:
			p.addf("replicas", "app=%s has no %s, and nothing else to scale", o.App, name)
		case !ok:
			p.add("replicas", checkChoice(name, scalable...))
		default:
			p.add("replicas: "+name, checkCount(o.Replicas[name]))
		}
	}
}

func validateResources(o spec.Deployment, p *problems) {
	names := append(sortedKeys(workloads(o)), keeper)
	if o.App == spec.AppBuiltin {
		names = append(names, gateway)
	}
	for _, name := range sortedKeys(o.Resources) {
		p.add("resources", checkChoice(name, names...))
		requests, limits := o.Resources[name].Requests, o.Resources[name].Limits
		for _, kind := range sortedKeys(requests) {
			request := requests[kind]
			if request.Sign() < 0 {
				p.addf("resources", "%s.requests.%s is negative", name, kind)
			}
			if limit, ok := limits[kind]; ok && request.Cmp(limit) > 0 {
				p.addf("resources", "%s requests %s of %s, which is over its limit of %s", name, &request, kind, &limit)
			}
		}
		for _, kind := range sortedKeys(limits) {
			if limit := limits[kind]; limit.Sign() <= 0 {
				p.addf("resources", "%s.limits.%s must be above zero", name, kind)
			}
		}
	}
}

func validateImages(o spec.Deployment, p *problems) {
	for _, name := range sortedKeys(o.Images) {
		p.add("images", checkChoice(name, imageNames...))
		p.add("images", CheckPinned(o.Images[name]))
	}
	p.optional("kneepoint-image", o.KneepointImage, CheckPinned)
	p.optional("socialnetwork-image", o.SocialNetworkImage, CheckPinned)
	p.optional("registry", o.Registry, checkRegistry)
	p.optional("pull-secret", o.PullSecret, func(name string) error { return checkName(name, validation.IsDNS1123Subdomain) })
}

func checkChoice(value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
}

func checkCount(count int) error {
	if count < 1 || count > maxCount {
		return fmt.Errorf("%d is not between 1 and %d", count, maxCount)
	}
	return nil
}

func checkName(name string, rule func(string) []string) error {
	if reasons := rule(name); len(reasons) > 0 {
		reason, _, _ := strings.Cut(reasons[0], " (e.g.")
		return fmt.Errorf("%q is not valid: %s", name, reason)
	}
	return nil
}

func checkToleration(toleration corev1.Toleration) error {
	if toleration.Effect != "" {
		if err := checkChoice(string(toleration.Effect), "NoSchedule", "PreferNoSchedule", "NoExecute"); err != nil {
			return err
		}
	}
	if err := checkName(toleration.Key, validation.IsQualifiedName); err != nil {
		return err
	}
	return checkName(toleration.Value, validation.IsValidLabelValue)
}

// checkLocation accepts a URL, or a local path that exists. Its errors don't repeat the text, which may hold a password.
func checkLocation(text string, otherSchemes ...string) error {
	if isURL(text) {
		_, err := endpoint.Download(text, otherSchemes...)
		return err
	}
	if _, err := os.Stat(text); err != nil {
		return errors.New("this is neither a URL that starts with https:// nor a local path that exists")
	}
	return nil
}

func checkOverlay(text string) error {
	if !isURL(text) {
		return checkLocation(text)
	}
	_, err := parseGitURL(text)
	return err
}

func isURL(text string) bool {
	return strings.Contains(text, "://")
}
