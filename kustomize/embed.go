// Package kustomize embeds the manifests, so that deploying them needs no checkout.
package kustomize

import "embed"

// Files holds every kustomize tree of the project.
//
//go:embed socialnetwork calibration own barrier install monitoring profiler
var Files embed.FS
