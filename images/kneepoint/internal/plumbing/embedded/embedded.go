// Package embedded reads the YAML tables that are compiled into the program.
package embedded

import (
	"github.com/samber/lo"
	"sigs.k8s.io/yaml"
)

// YAML decodes a table. It panics, as a fault in one is a fault of the build, which every test shows.
func YAML[T any](text []byte) (table T) {
	lo.Must0(yaml.UnmarshalStrict(text, &table))
	return table
}
