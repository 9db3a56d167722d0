package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec"
)

func setup(run record.Result) []page.Block {
	d := run.Plan.Deployment
	blocks := []page.Block{page.Facts{
		{Name: "Application", Value: d.Fill(d.Application().Description, nil)},
		{Name: "Data", Value: seeded(run)},
		{Name: "Load", Value: loadFacts(run)},
		{Name: "Requests", Value: run.Plan.Load.DescribeRequests()},
		{Name: "SLA", Value: slaInFull(run.Plan.Load.SLA)},
		{Name: "Search", Value: searchPlan(run)},
		{Name: "Lanes", Value: laneList(run)},
		{Name: "Run", Value: runState(run)},
	}}
	if run.Plan.Monitoring.GrafanaLink != "" {
		blocks = append(blocks, page.Links{{Name: "This run in Grafana", URL: publish.RunLink(run)}})
	}
	blocks = append(blocks, machines(run, "Measured node", run.MeasuredInAllLanes())...)
	if run.Plan.Outside {
		blocks = append(blocks, clients(run))
	} else {
		blocks = append(blocks, machines(run, "Load node", run.Nodes.Load)...)
	}
	return append(blocks, imageList(run)...)
}

func imageList(run record.Result) (blocks []page.Block) {
	if len(run.Images) > 0 {
		var images []string
		for _, name := range slices.Sorted(maps.Keys(run.Images)) {
			images = append(images, name+"  "+run.Images[name])
		}
		blocks = append(blocks, page.Heading("Images"), page.Code(strings.Join(images, "\n")))
	}
	return blocks
}

func seeded(run record.Result) string {
	if run.Data == nil || run.Data.Seeded == nil {
		return ""
	}
	s := run.Data.Seeded
	return fmt.Sprintf("%s, %s and %s; graph %s", page.Count(s.Users, "user"), page.Count(s.Follows, "follow"), page.Count(s.Posts, "post"),
		withoutCredentials(run.Plan.Data.Graph))
}

func loadFacts(run record.Result) string {
	config := run.Plan.Load
	program := string(config.Generator)
	if ran := record.Where(run.Trials, func(t record.Trial) bool { return t.Generator.Version != "" }); len(ran) > 0 {
		program += " " + ran[0].Generator.Version
		if fork := ran[0].Generator.Fork; fork != "" {
			program += " (" + fork + ")"
		}
	}
	return fmt.Sprintf("%s workload, %s arrivals, from %s of %s", config.Workload, config.Distribution,
		page.Count(config.Pods, lo.Ternary(run.Plan.Outside, "outside client", "pod")), program)
}

func slaInFull(sla spec.SLA) string {
	text := fmt.Sprintf("%s: at most %s of requests late, failed or unanswered", sla, page.Percent(sla.Budget()))
	if sla.ErrorBudget > 0 {
		text += ", and " + page.Percent(sla.ErrorBudget) + " failed or unanswered"
	}
	return text
}

func searchPlan(run record.Result) string {
	p := run.Plan
	warmup, reset := "no warm-up", "no reset"
	if p.WarmupS > 0 {
		warmup = fmt.Sprintf("%s of warm-up", spec.Seconds(p.WarmupS))
	}
	if p.Reset {
		reset = p.DescribeReset() + " for each"
	}
	return fmt.Sprintf("%s, with trials of %s; %s; %s", p.Search.Strategy, spec.Seconds(p.Search.DurationS), warmup, reset)
}

// laneList is empty for a run with one lane.
func laneList(run record.Result) string {
	return strings.Join(lo.Map(run.Lanes, func(lane record.Lane, i int) string {
		return fmt.Sprintf("%d on %s", i+1, english.WordSeries(record.NodeNames(lane.Measured), "and"))
	}), "; ")
}

func runState(run record.Result) string {
	state := fmt.Sprintf("%s, %s", run.Run, run.Status)
	if run.Study != nil {
		state = fmt.Sprintf("%s, variant %s of study %s, %s", run.Run, run.Study.Variant, run.Study.ID, run.Status)
	}
	if run.Finished.After(run.Started) {
		state += " after " + run.Finished.Sub(run.Started).Round(time.Second).String()
	}
	return state + "; Kneepoint " + run.Version
}

// machines describes alike nodes together.
func machines(run record.Result, role string, nodes []record.Node) (blocks []page.Block) {
	for _, alike := range lo.PartitionBy(nodes, func(node record.Node) string { return fmt.Sprintf("%q", nodeFacts(run, node)) }) {
		heading := english.PluralWord(len(alike), role, "") + ": " + english.WordSeries(record.NodeNames(alike), "and")
		blocks = append(blocks, page.Heading(heading), nodeFacts(run, alike[0]))
	}
	return blocks
}

func nodeFacts(run record.Result, node record.Node) page.Facts {
	hardware := run.Hardware[node.Name]
	count := func(number int, thing string) string {
		if number == 0 {
			return ""
		}
		return page.Count(number, thing)
	}
	mtu := ""
	if hardware.MTU > 0 {
		mtu = strconv.Itoa(hardware.MTU)
	}
	return page.Facts{
		{Name: "Machine", Value: known(hardware.Machine, node.InstanceType, named("hypervisor", hardware.Hypervisor))},
		{Name: "CPU", Value: known(hardware.CPUModel, node.Architecture, count(int(node.CPUs), "CPU"))},
		{Name: "Topology", Value: known(count(hardware.Sockets, "socket"), count(hardware.Cores, "core"), count(hardware.Threads, "thread"),
			count(hardware.L3Domains, "L3 domain"), count(hardware.NUMANodes, "NUMA node"))},
		{Name: "Tuning", Value: known(named("governor", hardware.Governor), named("boost", hardware.Boost),
			named("idle driver", hardware.IdleDriver), named("MTU", mtu))},
		{Name: "Memory", Value: page.Number(float64(node.MemoryBytes)/(1<<30)) + " GiB"},
		{Name: "Software", Value: known(node.OS, named("kernel", node.Kernel), node.Runtime, named("Kubernetes", node.Kubelet))},
	}
}

func named(name, value string) string {
	if value == "" {
		return ""
	}
	return name + " " + value
}

// known lists the values that aren't empty.
func known(values ...string) string {
	return strings.Join(lo.Compact(values), ", ")
}
