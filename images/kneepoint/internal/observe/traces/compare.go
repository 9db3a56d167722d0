package traces

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// RequestGrowth is one request type's mean critical path under light and heavy load.
type RequestGrowth struct {
	Name                     string
	LightTraces, HeavyTraces int
	LightMS, HeavyMS         float64
	// Services are ordered by their added time, most first.
	Services []Growth
}

// Growth is a service's own time under light and heavy load. It is 0 where the service was on no critical path.
type Growth struct {
	Service          string
	LightMS, HeavyMS float64
	// AddedQueueMS is the part of AddedMS in which calls waited for the service to start on them.
	AddedQueueMS float64
}

// AddedMS is negative if the service became quicker.
func (g Growth) AddedMS() float64 { return g.HeavyMS - g.LightMS }

// Compare sets side by side the request types that both samples hold, the commonest first.
func Compare(light, heavy record.Traces) []RequestGrowth {
	var compared []RequestGrowth
	for _, after := range heavy.Requests {
		if before := request(light, after.Name); before.Traces > 0 {
			services := growths{}
			services.add(before, after, 1)
			compared = append(compared, RequestGrowth{after.Name, before.Traces, after.Traces, before.MeanMS, after.MeanMS, services.sorted()})
		}
	}
	return compared
}

// Overall is the growth of a mean request. Both sides are weighted by the heavy sample's mix, so that chance
// differences in the mix don't look like growth. A request type that the light sample lacks counts in full.
func Overall(light, heavy record.Traces) []Growth {
	services := growths{}
	for _, after := range heavy.Requests {
		services.add(request(light, after.Name), after, float64(after.Traces)/float64(max(heavy.Traces, 1)))
	}
	return services.sorted()
}

func request(s record.Traces, name string) record.TracedRequest {
	found, _ := lo.Find(s.Requests, func(request record.TracedRequest) bool { return request.Name == name })
	return found
}

type growths map[string]Growth

func (all growths) add(light, heavy record.TracedRequest, weight float64) {
	for _, own := range light.Path {
		g := all[own.Service]
		g.LightMS += weight * own.MeanMS
		g.AddedQueueMS -= weight * own.QueueMS
		all[own.Service] = g
	}
	for _, own := range heavy.Path {
		g := all[own.Service]
		g.HeavyMS += weight * own.MeanMS
		g.AddedQueueMS += weight * own.QueueMS
		all[own.Service] = g
	}
}

func (all growths) sorted() []Growth {
	var list []Growth
	for service, g := range all {
		g.Service = service
		list = append(list, g)
	}
	slices.SortFunc(list, func(a, b Growth) int {
		return cmp.Or(cmp.Compare(b.AddedMS(), a.AddedMS()), cmp.Compare(a.Service, b.Service))
	})
	return list
}
