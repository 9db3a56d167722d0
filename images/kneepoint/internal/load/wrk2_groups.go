package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/spec"
)

// A wrk2Group is the request types that the same wrk2 processes send. wrk2 tells a script neither which request a reply
// answers nor how long it took, so only a type with processes of its own has latencies of its own.
type wrk2Group struct {
	// RequestType names the group, and is empty if it has no figures besides the trial's.
	spec.RequestType
	// weights is for the script, with 0 for the types of other groups. It is empty if the group has them all.
	weights string
	rate    int
}

// groupTypes shares a pod's rate among the types. Types that are too rare for a whole rate are sent together.
func groupTypes(c spec.Load, rate int) ([]wrk2Group, error) {
	types := c.Types()
	hasOwnSLA := func(request spec.RequestType) bool { return request.LatencyMS > 0 }
	// Threads and connections are given to repeat a study, whose one process mixes the requests on every connection.
	asPublished := !c.IsOwn() && (c.Threads > 0 || c.Connections > 0 || c.ConnectionShare > 0) && !slices.ContainsFunc(types, hasOwnSLA)
	if !worthListing(types) || asPublished {
		return []wrk2Group{{rate: rate}}, nil
	}
	if err := c.CheckShares(rate); err != nil {
		return nil, err
	}
	shares := spec.Shares(types)
	exact := func(members []int) float64 {
		return lo.SumBy(members, func(i int) float64 { return shares[i] * float64(rate) })
	}
	isWhole := func(members []int) bool { return spec.IsNearlyWhole(exact(members)) }
	sent := slices.DeleteFunc(lo.Range(len(types)), func(i int) bool { return shares[i] == 0 })
	slices.SortStableFunc(sent, func(a, b int) int { return cmp.Compare(shares[a], shares[b]) })
	var sets [][]int
	var rare []int
	for _, i := range sent {
		if hasOwnSLA(types[i]) || (isWhole([]int{i}) && isWhole(rare)) {
			sets = append(sets, []int{i})
		} else {
			rare = append(rare, i)
		}
	}
	if rare != nil {
		slices.Sort(rare)
		sets = append(sets, rare)
	}
	slices.SortFunc(sets, func(a, b []int) int { return a[0] - b[0] })

	groups := lo.Map(sets, func(members []int, _ int) wrk2Group { return groupOf(types, members, int(math.Round(exact(members)))) })
	_, largest := lo.MaxIndexBy(groups, func(a, b wrk2Group) bool { return a.rate > b.rate })
	groups[largest].rate += rate - lo.SumBy(groups, func(group wrk2Group) int { return group.rate })
	if group, found := lo.Find(groups, func(group wrk2Group) bool { return group.rate < 1 }); found || !isWhole(rare) {
		return nil, fmt.Errorf("at %d/s, %s is too rare for wrk2 to send apart from the types with their own SLA: use generator=k6", rate, cmp.Or(group.Name, "the rest"))
	}
	return groups, nil
}

func groupOf(types []spec.RequestType, members []int, rate int) wrk2Group {
	group, own := wrk2Group{RequestType: types[members[0]], rate: rate}, make([]spec.RequestType, len(types))
	for _, i := range members {
		own[i] = types[i]
	}
	group.Name = strings.Join(lo.Map(members, func(i, _ int) string { return types[i].Name }), " + ")
	group.weights = wholeWeights(own)
	return group
}
