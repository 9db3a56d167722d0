package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

const (
	mostOnPath  = 7
	ownTimeAxis = "Own time on the critical path (mean ms)"
	pathMethod  = "A service's own time is the part of a request in which it waited for no other service or store. It comes from a sample of traces."
)

func criticalPath(run record.Result) []page.Block {
	why := gaps(run, func(t record.Trial) []string { return lo.FromPtr(t.Traces).NotMeasured })
	if comparison, found := diagnosis.CompareLoads(run); found {
		return append(lightAgainstHeavy(comparison), why...)
	}
	marks := landmarksAmong(run, func(t record.Trial) bool { return t.Traces != nil && len(t.Traces.Requests) > 0 })
	if len(marks) == 0 {
		return append([]page.Block{page.Note("Not measured: no valid trial has traces.")}, why...)
	}
	fullest := slices.MaxFunc(marks, func(a, b landmark) int { return a.Traces.Traces - b.Traces.Traces })
	return append(onePath(fullest), why...)
}

func lightAgainstHeavy(comparison diagnosis.LoadComparison) []page.Block {
	light, heavy := landmark{comparison.Light, "Light", page.Muted}, landmark{comparison.Heavy, "Heavy, passing", page.Good}
	if heavy.Verdict != record.Pass {
		heavy.level, heavy.tone = "Heavy, failing", page.Bad
	}
	table := page.Table{
		Columns: page.Columns(2, "Request", "Slowed most", "By, ms", "Light, mean ms", "Heavy, mean ms", "Light traces", "Heavy traces"),
		Caption: fmt.Sprintf("%s. %s.%s", light, heavy, leftOut(light.Traces.Partial+heavy.Traces.Partial)),
	}
	var charts []page.Block
	for _, request := range comparison.Requests {
		slowed, by := page.Absent, page.Absent
		if len(request.Services) > 0 && request.Services[0].AddedMS() > 0 {
			slowed, by = request.Services[0].Service, page.Number(request.Services[0].AddedMS())
		}
		table.Add(request.Name, slowed, by, page.Number(request.LightMS), page.Number(request.HeavyMS), page.Number(request.LightTraces), page.Number(request.HeavyTraces))

		chart := page.Bars{Title: request.Name, Unit: ownTimeAxis, Legend: []page.Key{{Name: light.String(), Tone: light.tone}, {Name: heavy.String(), Tone: heavy.tone}}}
		longest := slices.SortedStableFunc(slices.Values(request.Services), func(a, b traces.Growth) int { return cmp.Compare(b.HeavyMS, a.HeavyMS) })
		for _, service := range longest {
			chart.Groups = append(chart.Groups, page.Group{Label: service.Service, Bars: []page.Bar{
				{Value: new(service.LightMS), Tone: light.tone}, {Value: new(service.HeavyMS), Tone: heavy.tone},
			}})
		}
		charts = append(charts, withRestSummed(chart))
	}
	return append([]page.Block{page.Note(pathMethod), table}, charts...)
}

func onePath(m landmark) []page.Block {
	table := page.Table{
		Columns: page.Columns(1, "Request", "Mean ms", "Traces"),
		Caption: fmt.Sprintf("%s. Too few trials have enough traces to compare light and heavy load.%s", m, leftOut(m.Traces.Partial)),
	}
	var charts []page.Block
	for _, request := range m.Traces.Requests {
		table.Add(request.Name, page.Number(request.MeanMS), page.Number(request.Traces))
		chart := page.Bars{Title: request.Name, Unit: ownTimeAxis, Legend: []page.Key{{Name: m.String(), Tone: m.tone}}}
		for _, own := range request.Path {
			chart.Groups = append(chart.Groups, page.Group{Label: own.Service, Bars: []page.Bar{{Value: new(own.MeanMS), Tone: m.tone}}})
		}
		charts = append(charts, withRestSummed(chart))
	}
	return append([]page.Block{page.Note(pathMethod), table}, charts...)
}

// withRestSummed shortens a chart whose bars must still add up to the request's time.
func withRestSummed(chart page.Bars) page.Bars {
	if len(chart.Groups) <= mostOnPath+1 {
		return chart
	}
	rest := &chart.Groups[mostOnPath]
	for _, group := range chart.Groups[mostOnPath+1:] {
		for i, bar := range group.Bars {
			*rest.Bars[i].Value += *bar.Value
		}
	}
	rest.Label = fmt.Sprintf("%d others", len(chart.Groups)-mostOnPath)
	chart.Groups = chart.Groups[:mostOnPath+1]
	return chart
}

func leftOut(partial int) string {
	if partial == 0 {
		return ""
	}
	return fmt.Sprintf(" Left out for missing spans: %s.", page.Count(partial, "trace"))
}
