package deploy

import (
	"encoding/base64"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

// settingsOf returns those of a container's variables that match, as the kubelet would gather them.
func settingsOf(objects []*unstructured.Unstructured, container corev1.Container, variables spec.Pattern) map[string]string {
	settings := map[string]string{}
	set := func(name, value string) {
		if variables.Matches(name) {
			settings[name] = value
		}
	}
	for _, source := range container.EnvFrom {
		var values map[string]string
		if source.ConfigMapRef != nil {
			values = valuesOf(objects, "ConfigMap", source.ConfigMapRef.Name)
		} else if source.SecretRef != nil {
			values = valuesOf(objects, "Secret", source.SecretRef.Name)
		}
		for name, value := range values {
			set(source.Prefix+name, value)
		}
	}
	for _, variable := range container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
			set(variable.Name, variable.Value)
		case from.ConfigMapKeyRef != nil:
			set(variable.Name, valuesOf(objects, "ConfigMap", from.ConfigMapKeyRef.Name)[from.ConfigMapKeyRef.Key])
		case from.SecretKeyRef != nil:
			set(variable.Name, valuesOf(objects, "Secret", from.SecretKeyRef.Name)[from.SecretKeyRef.Key])
		default:
			set(variable.Name, "valueFrom")
		}
	}
	return settings
}

// valuesOf returns the text in a ConfigMap or a Secret.
func valuesOf(objects []*unstructured.Unstructured, kind, name string) map[string]string {
	values := map[string]string{}
	for _, object := range objects {
		if object.GetKind() != kind || object.GetName() != name {
			continue
		}
		for _, field := range []string{"data", "stringData"} {
			data, _ := object.Object[field].(map[string]any)
			for key, value := range data {
				values[key] = fmt.Sprint(value)
				if kind == "Secret" && field == "data" {
					decoded, _ := base64.StdEncoding.DecodeString(values[key]) // The API server refuses what this can't read.
					values[key] = string(decoded)
				}
			}
		}
	}
	return values
}
