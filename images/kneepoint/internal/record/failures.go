package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The kinds of failed request, besides those of StatusError. Saved results hold them, so they must not change.
const (
	// WrongBody is a reply of the right status that isn't what the request asks for.
	WrongBody = "wrong body"
	// EmptyPage is a timeline read that came back empty, from a page that was seeded with posts.
	EmptyPage = "empty page"
	// ConnectionError is a connection that was refused or broke.
	ConnectionError = "connection"
	// OtherErrors holds the rarest kinds, where there are too many to list.
	OtherErrors = "other"
)

// MostErrorKinds is how many kinds are listed by name.
const MostErrorKinds = 8

// StatusError is the kind of a reply whose status is wrong.
func StatusError(status string) string { return "status " + status }

// AddErrors returns the sum of two counts of failed requests by kind, or nil if there are none.
func AddErrors(first, second map[string]int64) map[string]int64 {
	sum := map[string]int64{}
	for _, counts := range []map[string]int64{first, second} {
		for kind, count := range counts {
			if count > 0 {
				sum[kind] += count
			}
		}
	}
	if len(sum) == 0 {
		return nil
	}
	named := slices.DeleteFunc(commonestFirst(sum), func(kind string) bool { return kind == OtherErrors })
	for _, kind := range named[min(len(named), MostErrorKinds):] {
		sum[OtherErrors] += sum[kind]
		delete(sum, kind)
	}
	return sum
}

// DescribeErrors reads like "status 500: 40, wrong body: 2". It is empty if no kind was recorded.
func (o Outcome) DescribeErrors() string {
	var kinds []string
	for _, kind := range commonestFirst(o.Errors) {
		kinds = append(kinds, fmt.Sprintf("%s: %d", kind, o.Errors[kind]))
	}
	return strings.Join(kinds, ", ")
}

func commonestFirst(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}
