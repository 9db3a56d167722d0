package spec

import (
	"regexp"
	"slices"
	"strings"
)

// Limits on a study, which keep its workflow's status inside what Argo can store.
const (
	MaxVariants = 8
	// MaxDeployments is counted over all variants and their lanes.
	MaxDeployments = 16
)

// Study is several variants of one run, the baseline first.
type Study []Variant

// Variant is one of the systems that a study compares.
type Variant struct {
	Name string
	Plan Plan
}

const longestSlug = 20

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Slug is a variant's name as it ends its run's id and its outputs' names.
func Slug(variant string) string {
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(variant), "-"), "-")
	return strings.TrimRight(slug[:min(len(slug), longestSlug)], "-")
}

// Shares reports whether two plans have a measured node or a load node in common, so that their trials can't run at once.
// Before their nodes are chosen it goes by the selectors, and only different ones are taken to keep them apart.
func (p Plan) Shares(other Plan) bool {
	mine, theirs := p.Deployment, other.Deployment
	if mine.NodeNames == nil || theirs.NodeNames == nil {
		return p.NodeSelector == other.NodeSelector || p.LoadNodeSelector == other.LoadNodeSelector
	}
	used := slices.Concat(theirs.NodeNames, theirs.LoadNodeNames)
	return slices.ContainsFunc(slices.Concat(mine.NodeNames, mine.LoadNodeNames), func(node string) bool { return slices.Contains(used, node) })
}

// IsParked reports whether another variant measures some of a variant's nodes, so that its pods are stopped between its trials.
func (s Study) IsParked(variant int) bool {
	p := s[variant].Plan
	for i, other := range s {
		same := slices.ContainsFunc(p.Deployment.NodeNames, func(node string) bool { return slices.Contains(other.Plan.Deployment.NodeNames, node) })
		if p.Deployment.NodeNames == nil {
			same = p.NodeSelector == other.Plan.NodeSelector
		}
		if i != variant && same && !p.Deployment.AlreadyRuns() {
			return true
		}
	}
	return false
}
