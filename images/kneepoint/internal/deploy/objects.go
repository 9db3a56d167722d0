package deploy

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// YAML writes objects as one stream of documents.
func YAML(objects []*unstructured.Unstructured) ([]byte, error) {
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		document, err := yaml.Marshal(object.Object)
		if err != nil {
			return nil, fmt.Errorf("writing %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		documents[i] = document
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

func isWorkload(object *unstructured.Unstructured) bool {
	return object.GetKind() == "Deployment" || object.GetKind() == "StatefulSet" || object.GetKind() == "DaemonSet"
}

// editPod lets edit change a workload's pod template in its typed form.
func editPod(object *unstructured.Unstructured, edit func(*corev1.PodTemplateSpec)) error {
	var pod corev1.PodTemplateSpec
	fields, _, err := unstructured.NestedMap(object.Object, "spec", "template")
	if err := cmp.Or(err, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod)); err != nil {
		return fmt.Errorf("pod template of %s: %w", object.GetName(), err)
	}
	edit(&pod)
	fields, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&pod)
	return cmp.Or(err, unstructured.SetNestedMap(object.Object, fields, "spec", "template"))
}

func isJob(object *unstructured.Unstructured) bool { return object.GetKind() == "Job" }

func hasPods(object *unstructured.Unstructured) bool { return isWorkload(object) || isJob(object) }

func subject(object *unstructured.Unstructured) string {
	return object.GetKind() + "/" + object.GetName()
}

func sameObject(object *unstructured.Unstructured) func(*unstructured.Unstructured) bool {
	return func(other *unstructured.Unstructured) bool { return subject(other) == subject(object) }
}

func setLabel(object *unstructured.Unstructured, name, value string) {
	object.SetLabels(lo.Assign(object.GetLabels(), map[string]string{name: value}))
}

// listed names a few things, and counts the rest.
func listed(names []string) string {
	const most = 6
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	return english.WordSeries(names, "and")
}
