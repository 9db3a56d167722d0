package params

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// DefaultSizes is the scale-out template's default for nodes.
const DefaultSizes = "1,2,3"

// ParseSizes reads a list of node counts such as 1,2,3.
func ParseSizes(text string) ([]int, error) {
	text, err := joinList(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("nodes: %w", err)
	}
	var sizes []int
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; \n", r) }) {
		size, err := units.ParseCount(field)
		if err != nil || size < 1 {
			return nil, fmt.Errorf("nodes: %.40q is not a number of nodes; give a list such as 1,2,3", field)
		}
		sizes = append(sizes, size)
	}
	slices.Sort(sizes)
	if sizes = slices.Compact(sizes); len(sizes) == 0 || len(sizes) > spec.MaxVariants {
		return nil, fmt.Errorf("nodes: give from 1 to %d node counts, such as 1,2,3", spec.MaxVariants)
	}
	return sizes, nil
}

// SizeVariants returns the variants of a scale-out: n1, n2 and so on, which differ in nodes alone.
func SizeVariants(nodes string) (variants []Variant, err error) {
	sizes, err := ParseSizes(nodes)
	for _, size := range sizes {
		variants = append(variants, Variant{Name: fmt.Sprint("n", size), Overrides: Arguments{{"nodes", strconv.Itoa(size)}}})
	}
	return variants, err
}

// SizeOf is the node count of one of those variants.
func SizeOf(variant string) int {
	size, _ := strconv.Atoi(strings.TrimPrefix(variant, "n"))
	return size
}
