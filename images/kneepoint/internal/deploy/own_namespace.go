package deploy

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// moveToRunNamespace takes the application out of the namespace that its manifests give the target, if they give one.
// An object in any other is refused, as it was meant to change something beyond the application.
func (a *fitting) moveToRunNamespace() {
	var services []string
	var theirs string
	for _, object := range a.Objects {
		if object.GetKind() == "Service" {
			services = append(services, regexp.QuoteMeta(object.GetName()))
		}
	}
	if target := a.targetService(); target != nil {
		theirs = target.GetNamespace()
	} else {
		return
	}
	// With no namespace given, `kubectl apply` would have used this one.
	theirs = cmp.Or(theirs, "default")
	a.Objects = slices.DeleteFunc(a.Objects, func(object *unstructured.Unstructured) bool {
		return object.GetKind() == "Namespace" && object.GetName() == theirs
	})
	// A call to SERVICE.NAMESPACE would otherwise reach the real application from the overloaded copy.
	ownHost := regexp.MustCompile(`((?:^|[^\w-])(?:` + strings.Join(services, "|") + `))\.` + regexp.QuoteMeta(theirs) + `(\.svc\b|:\d|/|["' \n;,]|$)`)
	for _, object := range a.Objects {
		if namespace := object.GetNamespace(); namespace != "" && namespace != theirs && namespace != a.run.Namespace {
			a.refuse(object, "is in the namespace %s, and the target is not: a run may change only its own namespace", namespace)
		}
		object.SetNamespace(a.run.Namespace)
		editTexts(object, func(text string) string {
			moved := ownHost.ReplaceAllString(text, "${1}."+a.run.Namespace+"${2}")
			if moved != text {
				a.note(object, "host names in the namespace %s now name the run's copies of those Services", theirs)
			}
			for _, host := range serviceHost.FindAllStringSubmatch(moved, -1) {
				if host[2] != a.run.Namespace && host[1] != "kubernetes.default" {
					a.note(object, "names the Service %s, which is neither deployed nor measured, and may get a share of the load", host[1])
				}
			}
			return moved
		})
	}
}

var serviceHost = regexp.MustCompile(`([a-z0-9-]+\.([a-z0-9-]+))\.svc\b`)

// editTexts lets edit change the strings from which a program could take a host name.
func editTexts(object *unstructured.Unstructured, edit func(string) string) {
	if data, isMap := object.Object["data"].(map[string]any); isMap && object.GetKind() == "Secret" {
		for key, value := range data {
			encoded, _ := value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil {
				data[key] = base64.StdEncoding.EncodeToString([]byte(edit(string(decoded))))
			}
		}
	} else if isMap {
		editStrings(data, edit)
	}
	editStrings(object.Object["stringData"], edit)
	for _, list := range []string{"containers", "initContainers"} {
		containers, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template", "spec", list)
		items, _ := containers.([]any)
		for _, item := range items {
			container, _ := item.(map[string]any)
			for _, field := range []string{"command", "args", "env"} {
				editStrings(container[field], edit)
			}
		}
	}
}

func editStrings(value any, edit func(string) string) any {
	switch value := value.(type) {
	case string:
		return edit(value)
	case []any:
		for i, item := range value {
			value[i] = editStrings(item, edit)
		}
	case map[string]any:
		for key, item := range value {
			// A variable's name, and what valueFrom refers to, are no host names.
			if key != "valueFrom" && (key != "name" || value["value"] == nil) {
				value[key] = editStrings(item, edit)
			}
		}
	}
	return value
}
