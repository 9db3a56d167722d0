// Package traces finds where requests spend their time, from the critical paths of a sample of traces.
package traces

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// Summarise averages critical paths by request type, the commonest first.
func Summarise(paths []Path, partial int) record.Traces {
	summary := record.Traces{Traces: len(paths), Partial: partial}
	if calls := lo.Uniq(lo.FlatMap(paths, func(path Path, _ int) []Call { return path.Calls })); len(calls) > 0 {
		slices.SortFunc(calls, func(a, b Call) int { return cmp.Compare(a.To, b.To) })
		summary.Calls = lo.GroupByMap(calls, func(call Call) (string, string) { return call.From, call.To })
	}
	for name, ofType := range lo.GroupBy(paths, func(path Path) string { return path.Request }) {
		summary.Requests = append(summary.Requests, meanPath(name, ofType))
	}
	slices.SortFunc(summary.Requests, func(a, b record.TracedRequest) int { return cmp.Or(b.Traces-a.Traces, cmp.Compare(a.Name, b.Name)) })
	return summary
}

func meanPath(name string, paths []Path) record.TracedRequest {
	var total time.Duration
	own, queued := map[string]time.Duration{}, map[string]time.Duration{}
	for _, path := range paths {
		for _, part := range path.Parts {
			total += part.Own
			own[part.Service] += part.Own
			queued[part.Service] += part.Queued
		}
	}
	meanMS := func(sum time.Duration) float64 { return math.Round(float64(sum)/float64(len(paths))/1e3) / 1e3 }
	request := record.TracedRequest{Name: name, Traces: len(paths), MeanMS: meanMS(total), Path: []record.OwnTime{}}
	for _, service := range slices.Sorted(maps.Keys(own)) {
		request.Path = append(request.Path, record.OwnTime{Service: service, MeanMS: meanMS(own[service]), QueueMS: meanMS(queued[service])})
	}
	slices.SortStableFunc(request.Path, func(a, b record.OwnTime) int { return cmp.Compare(b.MeanMS, a.MeanMS) })
	return request
}
