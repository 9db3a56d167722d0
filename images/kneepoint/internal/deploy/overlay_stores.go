package deploy

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

var (
	// aroundHosts matches what a setting holds besides its hosts: a URL's scheme and credentials, a port with what follows
	// it, and the punctuation of a list.
	aroundHosts = regexp.MustCompile(`^[a-z+-]+://([^/?#]*@)?|^[^/?#]*@|:\d+([/?].*|\b)|[][",]`)
	// replicaSetName matches the first half of set/host:port.
	replicaSetName = regexp.MustCompile(`(^|[, ])[\w-]+/`)
)

// checkOwnStores refuses a store that is not behind one of the objects' Services, and pods that would look its name up
// elsewhere. The policy on Services makes sure that those lead only to the namespace's own pods.
func checkOwnStores(objects []*unstructured.Unstructured, o spec.Deployment, variables spec.Pattern) error {
	own := ownHosts(objects, o)
	var problems []string
	check := func(setting, value string) {
		for host := range strings.FieldsSeq(aroundHosts.ReplaceAllString(replicaSetName.ReplaceAllString(value, " "), " ")) {
			if !own[host] {
				problems = append(problems, fmt.Sprintf("%s names %s, which is no Service or StatefulSet pod of the run", setting, host))
			}
		}
	}
	for _, object := range objects {
		if !isWorkload(object) {
			continue
		}
		err := editPod(object.DeepCopy(), func(pod *corev1.PodTemplateSpec) {
			for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
				settings := settingsOf(objects, container, variables)
				for name, value := range settings {
					check(name, value)
				}
				if way := otherResolver(pod.Spec, container); way != "" && (len(settings) > 0 || pod.Labels[measuredLabel] == "true") {
					problems = append(problems, fmt.Sprintf("%s has %s, which could lead a store's name elsewhere", object.GetName(), way))
				}
			}
		})
		if err != nil {
			return err
		}
	}

	if len(problems) == 0 {
		return nil
	}
	slices.Sort(problems)
	return errors.New("  " + strings.Join(slices.Compact(problems), "\n  "))
}

// ownHosts returns every spelling of the names of the Services, and of the StatefulSets' pods.
func ownHosts(objects []*unstructured.Unstructured, o spec.Deployment) map[string]bool {
	own := map[string]bool{}
	add := func(host string) {
		for _, suffix := range []string{"", "." + o.Namespace, "." + o.Namespace + ".svc", "." + o.Namespace + ".svc." + o.ClusterDomain} {
			own[host+suffix] = true
		}
	}
	for _, object := range objects {
		if object.GetKind() == "Service" {
			add(object.GetName())
		}
	}
	for _, object := range objects {
		service, _, _ := unstructured.NestedString(object.Object, "spec", "serviceName")
		replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
		for ordinal := range min(max(replicas, 1), spec.MaxReplicas) {
			if own[service] {
				add(object.GetName() + "-" + strconv.FormatInt(ordinal, 10) + "." + service)
			}
		}
	}
	return own
}

// otherResolver names the setting, if any, by which a container would not leave names to the cluster's DNS.
func otherResolver(pod corev1.PodSpec, container corev1.Container) string {
	switch {
	case len(pod.HostAliases) > 0:
		return "hostAliases"
	case pod.DNSPolicy == corev1.DNSDefault || pod.DNSPolicy == corev1.DNSNone:
		return "the dnsPolicy " + string(pod.DNSPolicy)
	case pod.DNSConfig != nil && len(pod.DNSConfig.Nameservers)+len(pod.DNSConfig.Searches) > 0:
		return "name servers or search domains in dnsConfig"
	}
	for _, mount := range container.VolumeMounts {
		if slices.Contains([]string{"/etc", "/etc/hosts", "/etc/resolv.conf"}, path.Clean(mount.MountPath)) {
			return "a volume at " + mount.MountPath
		}
	}
	return ""
}
