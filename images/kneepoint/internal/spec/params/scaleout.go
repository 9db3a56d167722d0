package params

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

const (
	// Each size adds its trials to one workflow's status, which Argo limits.
	mostSizes = 8
	// DefaultSizes is the scale-out template's default for nodes.
	DefaultSizes = "1,2,3"
)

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
	if sizes = slices.Compact(sizes); len(sizes) == 0 || len(sizes) > mostSizes {
		return nil, fmt.Errorf("nodes: give from 1 to %d node counts, such as 1,2,3", mostSizes)
	}
	return sizes, nil
}

// ParseScaleOut is ParseFor for the scale-out template. It stops at the first size that has problems.
func ParseScaleOut(own *spec.Own, given map[string]string) (spec.ScaleOut, Problems) {
	values := map[string]string{"nodes": DefaultSizes}
	maps.Copy(values, given)
	var problems Problems
	sizes, err := ParseSizes(values["nodes"])
	if err != nil {
		problems, sizes = append(problems, err), []int{1}
	}
	var plans spec.ScaleOut
	for _, size := range sizes {
		values["nodes"] = strconv.Itoa(size)
		p, found := ParseFor(own, values)
		if p.Deployment.AlreadyRuns() {
			found = append(found, errors.New("app: a Service that already runs has one size: use the benchmark template"))
		}
		if p.Keep {
			found = append(found, errors.New("keep: a kept deployment would disturb the next size; keep a benchmark instead"))
		}
		if p.Parameters["resume"] != "" {
			found = append(found, errors.New("resume: each size is a run of its own: resume it with the benchmark template"))
		}
		if problems = append(problems, found...); len(problems) > 0 {
			return nil, problems
		}
		plans = append(plans, p)
	}
	return plans, nil
}
