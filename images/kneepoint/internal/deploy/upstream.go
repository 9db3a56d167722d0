package deploy

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/spec"
)

// addUpstream adds what upstream's images lack: their configuration files and the front ends' Lua.
func addUpstream(ctx context.Context, objects []*unstructured.Unstructured, o spec.Deployment, jwtSecret, luaChecksum string) ([]*unstructured.Unstructured, error) {
	stores, err := dataOf(objects, "ConfigMap", "stores")
	if err != nil {
		return nil, err
	}
	config, err := upstreamConfig(o, stores, jwtSecret)
	if err != nil {
		return nil, err
	}
	lua, err := fetchLua(ctx, o.UpstreamSource, luaChecksum)
	if err != nil {
		return nil, fmt.Errorf("upstream-source: %w", err)
	}

	added := []*unstructured.Unstructured{newDataObject("Secret", o.Namespace, "upstream-config", config)}
	paths := map[string][]corev1.KeyToPath{}
	for _, name := range sortedKeys(luaDirectories) {
		data := map[string]any{}
		for _, file := range sortedKeys(lua) {
			if relative, ok := strings.CutPrefix(file, luaDirectories[name]); ok {
				// A key can't hold a slash, so the volume puts each file back in its directory.
				key := strings.ReplaceAll(relative, "/", ".")
				data[key] = string(lua[file])
				paths[name] = append(paths[name], corev1.KeyToPath{Key: key, Path: relative})
			}
		}
		added = append(added, newDataObject("ConfigMap", o.Namespace, name, data))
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
