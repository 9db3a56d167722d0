// Package alerts embeds the PrometheusRules, so that installing them needs no checkout.
package alerts

import (
	"embed"
)

// Files holds the rules and their kustomization.
//
//go:embed *.yaml
var Files embed.FS
