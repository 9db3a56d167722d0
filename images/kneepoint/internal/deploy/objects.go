package deploy

import (
	"bytes"
	"encoding/base64"
	"fmt"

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

// dataOf returns the data of a ConfigMap or a Secret, to read or to change in place.
func dataOf(objects []*unstructured.Unstructured, kind, name string) (map[string]any, error) {
	for _, object := range objects {
		if data, ok := object.Object["data"].(map[string]any); ok && object.GetKind() == kind && object.GetName() == name {
			return data, nil
		}
	}
	return nil, fmt.Errorf("the manifests have no %s %s", kind, name)
}

func newDataObject(kind, namespace, name string, data map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1",
		"kind":       kind,
		"metadata":   map[string]any{"namespace": namespace, "name": name},
		"data":       data,
	}}
}

func secretValue(value []byte) string {
	return base64.StdEncoding.EncodeToString(value)
}

func isWorkload(object *unstructured.Unstructured) bool {
	return object.GetKind() == "Deployment" || object.GetKind() == "StatefulSet"
}

// editPod lets edit change a workload's pod template in its typed form.
func editPod(object *unstructured.Unstructured, edit func(*corev1.PodTemplateSpec)) error {
	fail := func(err error) error { return fmt.Errorf("pod template of %s: %w", object.GetName(), err) }
	fields, _, err := unstructured.NestedMap(object.Object, "spec", "template")
	if err != nil {
		return fail(err)
	}
	var pod corev1.PodTemplateSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod); err != nil {
		return fail(err)
	}
	edit(&pod)
	if fields, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&pod); err != nil {
		return fail(err)
	}
	return unstructured.SetNestedMap(object.Object, fields, "spec", "template")
}
