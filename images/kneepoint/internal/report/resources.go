package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

const (
	mostServices = 10
	mebibyte     = 1 << 20
	kilobyte     = 1e3
)

func resources(run record.Result) []page.Block {
	why := gaps(run, func(t record.Trial) []string { return used(t).NotMeasured })
	marks := landmarksAmong(run, func(t record.Trial) bool { return len(busiestServices(t)) > 0 })
	if len(marks) == 0 {
		marks = landmarksAmong(run, func(t record.Trial) bool { return len(used(t).Nodes) > 0 })
	}
	if len(marks) == 0 {
		return append([]page.Block{page.Note("Not measured: no valid trial has figures for CPU, memory or network.")}, why...)
	}
	// The tables are of the heaviest load that passed, if any did.
	shown := lo.FindOrElse(marks, marks[len(marks)-1], func(m landmark) bool { return m.tone == page.Good })
	return append([]page.Block{serviceChart(marks), nodeChart(run), serviceTable(run, shown), nodeTable(shown)}, why...)
}

func used(t record.Trial) record.Usage { return lo.FromPtr(t.Usage) }

// busiestServices returns those whose CPU was measured, the busiest first.
func busiestServices(t record.Trial) []record.ServiceUsage {
	return slices.DeleteFunc(sortedServices(t), func(s record.ServiceUsage) bool { return s.CPUCores == nil })
}

func sortedServices(t record.Trial) []record.ServiceUsage {
	cores := func(s record.ServiceUsage) float64 { return *cmp.Or(s.CPUCores, new(-1.0)) }
	return slices.SortedStableFunc(slices.Values(used(t).Services), func(a, b record.ServiceUsage) int { return cmp.Compare(cores(b), cores(a)) })
}

func serviceChart(marks []landmark) page.Bars {
	marks = marks[max(0, len(marks)-2):]
	chart := page.Bars{Title: "CPU per service", Unit: "Cores, all of its pods together"}
	var all []record.ServiceUsage
	for _, m := range marks {
		chart.Legend = append(chart.Legend, page.Key{Name: m.String(), Tone: m.tone})
		all = append(all, busiestServices(m.Trial)...)
	}
	slices.SortStableFunc(all, func(a, b record.ServiceUsage) int { return cmp.Compare(*b.CPUCores, *a.CPUCores) })
	all = lo.UniqBy(all, func(s record.ServiceUsage) string { return s.Name })
	if len(all) > mostServices {
		all, chart.Caption = all[:mostServices], fmt.Sprintf("The %d busiest services.", mostServices)
	}
	for _, service := range all {
		group := page.Group{Label: service.Name}
		for _, m := range marks {
			inTrial, _ := lo.Find(m.Usage.Services, func(s record.ServiceUsage) bool { return s.Name == service.Name })
			group.Bars = append(group.Bars, page.Bar{Value: inTrial.CPUCores, Tone: m.tone})
		}
		chart.Groups = append(chart.Groups, group)
	}
	return chart
}

func nodeChart(run record.Result) page.Plot {
	chart := page.Plot{
		Title: "Node CPU against rate", Caption: "Each valid trial." + probeRemark(run),
		X: page.Axis{Label: offeredAxis(run), FromZero: true}, Y: page.Axis{Label: "CPU busy (%)", FromZero: true},
		Horizontal: []page.Rule{{At: 100, Tone: page.Muted, Line: page.Dashed}},
	}
	if run.Nodes.Lab {
		chart.Caption += " The lab's nodes share their CPUs with the load and the monitoring, so a low share doesn't show that there was room."
	}
	for _, t := range record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict != record.Invalid }) {
		for _, node := range used(t).Nodes {
			if node.CPUShare == nil {
				continue
			}
			i := slices.IndexFunc(chart.Series, func(s page.Series) bool { return s.Name == node.Name })
			if i < 0 {
				i = len(chart.Series)
				chart.Series = append(chart.Series, page.Series{Name: node.Name, Tone: page.Category(i), Mark: page.Mark(i % int(page.Cross))})
			}
			addTrial(&chart.Series[i], t, new(100**node.CPUShare))
		}
	}
	return chart
}

func serviceTable(run record.Result, m landmark) page.Table {
	table := page.Table{
		Title:   "Services. " + m.String(),
		Columns: page.Columns(1, "Service", "Pods", "Cores", "CPU ms per "+run.Plan.Load.Unit(), "Limit, cores a pod", "Throttled", "Peak MiB", "In kB/s", "Out kB/s"),
	}
	for _, s := range sortedServices(m.Trial) {
		table.Add(s.Name, page.Number(s.Pods), page.Maybe(s.CPUCores), page.Maybe(s.CPUMSPerRequest), page.Maybe(s.PodLimitCores), page.MaybePercent(s.ThrottledShare),
			scaled(s.MemoryBytes, mebibyte), scaled(s.ReceiveBytesPerS, kilobyte), scaled(s.TransmitBytesPerS, kilobyte))
	}
	return table.WithoutAbsentColumns()
}

func nodeTable(m landmark) page.Table {
	table := page.Table{
		Title: "Nodes. " + m.String(),
		Columns: page.Columns(1, "Node", "CPU busy", "Cores", "Application's cores", "Peak MiB", "In kB/s", "Out kB/s", "Drops/s",
			"Disk read kB/s", "Disk write kB/s"),
	}
	for _, n := range m.Usage.Nodes {
		table.Add(n.Name, page.MaybePercent(n.CPUShare), page.Maybe(n.CPUCores), page.Maybe(n.AppCores), scaled(n.MemoryBytes, mebibyte),
			scaled(n.ReceiveBytesPerS, kilobyte), scaled(n.TransmitBytesPerS, kilobyte), page.Maybe(n.DropsPerS),
			scaled(n.DiskReadBytesPerS, kilobyte), scaled(n.DiskWriteBytesPerS, kilobyte))
	}
	if cores := m.Usage.GeneratorCores; cores != nil {
		table.Caption = fmt.Sprintf("The load generator used %s cores.", page.Number(*cores))
	}
	return table.WithoutAbsentColumns()
}
