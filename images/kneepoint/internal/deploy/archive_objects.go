package deploy

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

// addArchive adds the ConfigMaps that hold an archive's files.
func addArchive(ctx context.Context, objects []*unstructured.Unstructured, d spec.Deployment, archive spec.Archive) ([]*unstructured.Unstructured, error) {
	files, err := fetchArchive(ctx, d.UpstreamSource, archive)
	if err != nil {
		return nil, err
	}
	var added []*unstructured.Unstructured
	paths := map[string][]corev1.KeyToPath{}
	for _, name := range sortedKeys(archive.ConfigMaps) {
		data := map[string]any{}
		for _, file := range sortedKeys(files) {
			if relative, ok := strings.CutPrefix(file, archive.ConfigMaps[name]); ok {
				// A key can't hold a slash, so the volume puts each file back in its directory.
				key := strings.ReplaceAll(relative, "/", ".")
				data[key] = string(files[file])
				paths[name] = append(paths[name], corev1.KeyToPath{Key: key, Path: relative})
			}
		}
		added = append(added, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"namespace": d.Namespace, "name": name}, "data": data,
		}})
	}
	for _, object := range objects {
		if !isWorkload(object) {
			continue
		}
		err := editPod(object, func(pod *corev1.PodTemplateSpec) {
			for _, volume := range pod.Spec.Volumes {
				if volume.ConfigMap != nil && paths[volume.ConfigMap.Name] != nil {
					volume.ConfigMap.Items = paths[volume.ConfigMap.Name]
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return append(added, objects...), nil
}
