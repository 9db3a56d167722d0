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
	target := a.targetService()
	if target == nil {
		return
	}
	move := hostMove{fitting: a, written: target.GetNamespace()}
	// With no namespace given, `kubectl apply` would have used this one.
	theirs := cmp.Or(move.written, "default")
	a.Objects = slices.DeleteFunc(a.Objects, func(object *unstructured.Unstructured) bool {
		if object.GetKind() == "Service" {
			move.services = append(move.services, object.GetName())
		}
		return object.GetKind() == "Namespace" && object.GetName() == theirs
	})
	for _, object := range a.Objects {
		if namespace := object.GetNamespace(); isDeployed(object) && !slices.Contains([]string{"", theirs, a.run.Namespace}, namespace) {
			a.refuse(object, "is in the namespace %s, and the target is not: a run may change only its own namespace", namespace)
		}
		object.SetNamespace(a.run.Namespace)
		editTexts(object, func(text string) string { return move.inText(object, text) })
	}
}

// hostMove renames the application's own Services in its settings. A call to SERVICE.NAMESPACE would otherwise reach
// the real application from the overloaded copy.
type hostMove struct {
	*fitting
	services []string
	// written is the manifests' namespace, if they have one.
	written string
}

var (
	dottedName = regexp.MustCompile(`[\w-]+(?:\.[\w-]+)+`)
	hasPort    = regexp.MustCompile(`^:(\d|\$)`)
)

func (m hostMove) inText(object *unstructured.Unstructured, text string) string {
	var moved strings.Builder
	done := 0
	for _, at := range dottedName.FindAllStringIndex(text, -1) {
		before, labels := text[:at[0]], strings.Split(text[at[0]:at[1]], ".")
		// The name is [POD.]SERVICE.NAMESPACE, perhaps with .svc and the cluster's domain.
		end, isInCluster := len(labels), slices.Index(labels, "svc") >= 2
		if isInCluster {
			end = slices.Index(labels, "svc")
		}
		service, namespace := labels[end-2], labels[end-1]
		isOwn := slices.Contains(m.services, service)
		switch isPath := strings.HasSuffix(before, "/") && !strings.HasSuffix(before, "//"); {
		case namespace == m.run.Namespace || service == "kubernetes" || (isPath && !isInCluster):
		case isOwn && namespace == cmp.Or(m.written, "default"):
			m.note(object, "host names in the namespace %s now name the run's copies of those Services", namespace)
			labels[end-1] = m.run.Namespace
			moved.WriteString(text[done:at[0]] + strings.Join(labels, "."))
			done = at[1]
		case isOwn && isInCluster && m.written == "":
			m.refuse(object, "calls %s.%s, which may be the real %[1]s and not the run's copy: leave out the namespace, or give the manifests theirs", service, namespace)
		case isInCluster || (hasPort.MatchString(text[at[1]:]) && strings.Trim(service+namespace, "0123456789") != ""):
			m.note(object, "names the host %s, which is neither deployed nor measured, and may get a share of the load", strings.Join(labels[:end], "."))
		}
	}
	return moved.String() + text[done:]
}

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
