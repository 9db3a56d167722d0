package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// clients describes the machines outside the cluster that sent a run's load.
func clients(run record.Result) page.Table {
	table := page.Table{
		Title:   "Clients outside the cluster",
		Columns: page.Columns(3, "Client", "CPU", "Entered at", "Round trip ms", "Clock ahead ms"),
		Caption: "The median round trip, which every latency includes, and the largest skew of its clock, which is allowed for.",
	}
	seen := lo.FlatMap(run.Trials, func(t record.Trial, _ int) []record.Client { return t.Clients })
	for _, same := range lo.PartitionBy(seen, func(c record.Client) string { return c.Name + " " + c.Address }) {
		slices.SortFunc(same, func(a, b record.Client) int { return cmp.Compare(a.RoundTripMS, b.RoundTripMS) })
		usual := same[len(same)/2]
		skewed := lo.MaxBy(same, func(a, b record.Client) bool { return math.Abs(a.ClockSkewMS) > math.Abs(b.ClockSkewMS) })
		table.Add(usual.Name, fmt.Sprintf("%s, %s", usual.Architecture, page.Count(usual.CPUs, "CPU")), usual.Address,
			page.Number(usual.RoundTripMS), page.Number(skewed.ClockSkewMS))
	}
	return table
}
