package params

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// parseReplicas reads counts by name.
func parseReplicas(text string) (map[string]int, error) {
	replicas := map[string]int{}
	err := eachPair(text, "WORKLOAD=18", func(name, value string) error {
		count, err := within(units.ParseCount, 1, spec.MaxReplicas)(value)
		if err = cmp.Or(checkName(name, validation.IsDNS1123Subdomain), err); err == nil {
			replicas[name] = count
		}
		return err
	})
	return replicas, err
}

// parseImages reads replacements by name. The names in a user's application aren't known until it is rendered.
func parseImages(text string, anyName bool) (map[string]string, error) {
	images := map[string]string{}
	// A cluster's defaults may replace the images of an application that this run doesn't use.
	var known []string
	for _, application := range spec.Applications() {
		known = append(known, application.Deploy.Images...)
	}
	err := eachPair(text, "NAME=example.com/image:1.2", func(name, image string) error {
		images[name] = image
		if anyName {
			return CheckPinned(image)
		}
		return cmp.Or(checkChoice(name, known...), CheckPinned(image))
	})
	return images, err
}

// parseResources reads settings by name.
func parseResources(text string) (map[string]corev1.ResourceRequirements, error) {
	resources := map[string]corev1.ResourceRequirements{}
	err := eachPair(text, "WORKLOAD.limits.cpu=200m", func(key, value string) error {
		path := strings.Split(key, ".")
		if len(path) != 3 || (path[1] != "requests" && path[1] != "limits") || (path[2] != "cpu" && path[2] != "memory") {
			return errors.New("write WORKLOAD.requests or WORKLOAD.limits, then .cpu or .memory")
		}
		if err := checkName(path[0], validation.IsDNS1123Subdomain); err != nil {
			return err
		}
		quantity, err := resource.ParseQuantity(value)
		if err != nil {
			return fmt.Errorf("%q is not a quantity such as 200m, 2 or 512Mi", value)
		}
		if quantity.Sign() < 0 || (quantity.IsZero() && path[1] == "limits") {
			return errors.New("a request can't be negative, and a limit must be above zero")
		}
		workload, kind := resources[path[0]], corev1.ResourceName(path[2])
		list := lo.Ternary(path[1] == "limits", &workload.Limits, &workload.Requests)
		*list = lo.Assign(*list, corev1.ResourceList{kind: quantity})
		resources[path[0]] = workload
		if request, limit := workload.Requests[kind], workload.Limits[kind]; !limit.IsZero() && request.Cmp(limit) > 0 {
			return fmt.Errorf("the request of %s is over its limit of %s", &request, &limit)
		}
		return nil
	})
	return resources, err
}

// parseTolerations reads taints as kubectl writes them, KEY[=VALUE][:EFFECT]. Without a value or an effect, any is
// tolerated.
func parseTolerations(text string) ([]corev1.Toleration, error) {
	var tolerations []corev1.Toleration
	var problems []string
	for _, item := range items(text) {
		taint, effect, _ := strings.Cut(item, ":")
		key, value, hasValue := strings.Cut(taint, "=")
		toleration := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffect(effect)}
		if hasValue {
			toleration.Operator, toleration.Value = corev1.TolerationOpEqual, value
		}
		effectErr := checkChoice(cmp.Or(effect, "NoSchedule"), "NoSchedule", "PreferNoSchedule", "NoExecute")
		if err := cmp.Or(effectErr, checkName(key, validation.IsQualifiedName), checkName(value, validation.IsValidLabelValue)); err != nil {
			problems = append(problems, fmt.Sprintf("%q: %v", item, err))
			continue
		}
		tolerations = append(tolerations, toleration)
	}
	return tolerations, joinProblems(problems)
}

// eachPair calls use for each NAME=VALUE of a list, and reports every bad item.
func eachPair(text, example string, use func(name, value string) error) error {
	var problems []string
	seen := map[string]bool{}
	for _, item := range items(text) {
		name, value, _ := strings.Cut(item, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case name == "" || value == "":
			problems = append(problems, fmt.Sprintf("%q is not of the form %s", item, example))
		case seen[name]:
			problems = append(problems, name+" is given twice")
		default:
			if err := use(name, value); err != nil {
				problems = append(problems, fmt.Sprintf("%s: %v", name, err))
			}
		}
		seen[name] = true
	}
	return joinProblems(problems)
}

// items splits a list at commas and line ends.
func items(text string) []string {
	list := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\n' })
	return lo.Compact(lo.Map(list, func(item string, _ int) string { return strings.TrimSpace(item) }))
}

func joinProblems(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems, "; "))
}
