// Package dashboards embeds the Grafana dashboards, which ./generate writes from ./source.
package dashboards

import "embed"

// Files holds each dashboard's JSON, and the kustomization that makes a ConfigMap of them.
//
//go:embed kustomization.yaml *.json
var Files embed.FS
