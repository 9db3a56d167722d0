package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// A longer list of findings would bury the scores, whose tables have them all.
const mostFindings = 12

// nodesPage is the report of a run of node benchmarks.
func nodesPage(run nodebench.Result) page.Page {
	report := page.Page{
		Kind:     "Node benchmarks",
		Title:    cmp.Or(run.Plan.System.Name, run.Run),
		Subtitle: known(page.Count(len(run.Nodes.Measured), "node"), "run "+run.Run, run.Started.UTC().Format("2 Jan 2006 15:04 UTC")),
		Lead:     nodeFindings(run),
		Footer:   footer(run.Result),
	}
	for _, tests := range lo.PartitionBy(run.Benchmarks.Tests, func(t nodebench.Test) string { return t.Suite }) {
		report.Sections = append(report.Sections, page.Section{Title: "Suite " + tests[0].Suite, Folded: true, Blocks: suiteScores(run, tests)})
	}
	report.Sections = append(report.Sections,
		page.Section{Title: "What was measured", Folded: true, Blocks: nodeSetup(run)},
		page.Section{Title: "Reproduce it", Folded: true, Blocks: reproduce(run.Result, "node-benchmarks", params.NodeParameters())})
	return report
}

func nodeFindings(run nodebench.Result) []page.Block {
	slow := page.Callout{Title: "Slower than their twins", Tone: page.Bad}
	failed := page.Callout{Title: "Failed tests", Tone: page.Bad}
	skipped := page.Callout{Title: "Skipped tests"}
	for _, s := range run.Scores {
		subject := s.Title() + " on " + nodeLabel(s)
		switch finding := nodebench.SlowIn(run.Slow, s); {
		case s.Status == nodebench.Failed:
			failed.Items = append(failed.Items, subject+": "+s.Reason)
		case s.Status == nodebench.Skipped:
			skipped.Items = append(skipped.Items, s.Test+": "+s.Reason)
		case finding != nil:
			slow.Items = append(slow.Items, fmt.Sprintf("%s: %s of the speed of %s", subject, page.Percent(finding.Ratio), finding.Twin))
		}
	}
	blocks := []page.Block{page.Stats{
		{Label: "Slow nodes", Value: slowCount(run), Detail: strings.Join(run.SlowNodes(), ", ")},
		{Label: "Scores measured", Value: page.Number(run.CountScores(nodebench.Measured))},
		{Label: "Failed", Value: page.Number(run.CountScores(nodebench.Failed))},
		{Label: "Skipped", Value: page.Number(run.CountScores(nodebench.Skipped))},
	}}
	notes := page.Callout{Title: "Read this first", Tone: page.Warn, Items: run.Notes}
	if run.Status != record.Complete {
		notes.Items = append([]string{fmt.Sprintf("The run is %s: tests are missing, and no node was checked against its twins.", run.Status)}, notes.Items...)
	}
	if advice := run.HowToGoOn(); advice != "" && run.Status != record.Running {
		notes.Items = append(slices.Clip(notes.Items), advice+".")
	}
	for _, callout := range []page.Callout{slow, failed, skipped, notes} {
		if callout.Items = slices.Compact(slices.Clone(callout.Items)); len(callout.Items) > mostFindings {
			callout.Items = append(callout.Items[:mostFindings], fmt.Sprintf("And %d more.", len(callout.Items)-mostFindings))
		}
		blocks = append(blocks, callout)
	}
	return blocks
}

// slowCount is absent where no node could have been flagged.
func slowCount(run nodebench.Result) string {
	hasTwins := slices.ContainsFunc(run.Twins(), func(nodes []string) bool { return len(nodes) > 1 })
	if run.Status != record.Complete || !hasTwins || run.Benchmarks.Iterations < 2 {
		return page.Absent
	}
	return page.Number(len(run.SlowNodes()))
}

func nodeLabel(s nodebench.Score) string { return cmp.Or(s.Node, "all nodes") }

func suiteScores(run nodebench.Result, tests []nodebench.Test) (blocks []page.Block) {
	var scores []nodebench.Score
	for _, test := range tests {
		own := slices.DeleteFunc(slices.Clone(run.Scores), func(s nodebench.Score) bool { return s.Test != test.Name })
		if slices.ContainsFunc(own, func(s nodebench.Score) bool { return s.Summary != nil }) {
			blocks = append(blocks, scoreBars(run, test, own))
		}
		scores = append(scores, own...)
	}
	if len(scores) == 0 {
		return nil
	}
	return append(blocks, scoreTable(run, scores))
}

func scoreBars(run nodebench.Result, test nodebench.Test, scores []nodebench.Score) page.Bars {
	chart := page.Bars{
		Title: test.Name, Unit: test.Unit,
		Caption: fmt.Sprintf("Mean %s, with the lowest and highest iteration; %s is better.", test.Metric, test.Better),
	}
	if test.Better == nodebench.Neither {
		chart.Caption = fmt.Sprintf("The %s: a fact, by which no node is ranked.", test.Metric)
	}
	for _, s := range scores {
		bar := page.Bar{Text: string(s.Status)}
		if s.Summary != nil {
			bar = page.Bar{Value: &s.Summary.Mean, Low: &s.Summary.Min, High: &s.Summary.Max}
		}
		if nodebench.SlowIn(run.Slow, s) != nil {
			bar.Tone, bar.Text = page.Bad, page.Maybe(bar.Value)+", slow"
		}
		chart.Groups = append(chart.Groups, page.Group{Label: known(nodeLabel(s), s.ModeName()), Bars: []page.Bar{bar}})
	}
	return chart
}

func scoreTable(run nodebench.Result, scores []nodebench.Score) page.Table {
	priced := slices.ContainsFunc(scores, func(s nodebench.Score) bool { return s.PerDollar != nil })
	powered := run.Power != nil && slices.ContainsFunc(scores, func(s nodebench.Score) bool { return s.Watts != nil })
	titles := []string{"Test", "Node", "Unit", "Threads", "Mean", "95% interval", "Min", "Max", "Against " + run.Benchmarks.BaselineNode}
	if priced {
		titles = append(titles, "Per $/h")
	}
	if powered && run.Power.Estimated {
		titles = append(titles, "Watts (estimate)", "Per watt (estimate)")
	} else if powered {
		titles = append(titles, "Watts ("+string(run.Power.Scope)+")", "Per watt")
	}
	table := page.Table{Columns: page.Columns(3, titles...), Caption: "Against the baseline node, above 1 is better, for a latency too."}
	for _, s := range scores {
		figures := []string{page.Absent, string(s.Status), page.Absent, page.Absent, page.Absent}
		if s.Summary != nil {
			figures = []string{page.Number(s.Threads), page.Number(s.Summary.Mean), page.Absent, page.Number(s.Summary.Min), page.Number(s.Summary.Max)}
			if s.Summary.HasInterval() {
				figures[2] = page.Span(s.Summary.Low, s.Summary.High)
			}
		}
		cells := slices.Concat([]string{s.Title(), nodeLabel(s), s.Unit}, figures, []string{page.Maybe(run.Relative(s))})
		if priced {
			cells = append(cells, page.Maybe(s.PerDollar))
		}
		if powered {
			cells = append(cells, page.Maybe(s.Watts), page.Maybe(s.PerWatt))
		}
		row := table.Add(cells...)
		if row.Remark = run.Remark(s); row.Remark != "" && s.Status != nodebench.Skipped {
			row.Cells[slices.Index(titles, "Mean")].Tone = page.Bad
		}
	}
	if powered && run.PowerIsSimulated() {
		table.Caption += " The lab's watts are simulated."
	}
	if slices.ContainsFunc(scores, func(s nodebench.Score) bool { return s.SameAs != "" }) {
		table.Caption += " Modes with the same number of threads share one set of iterations."
	}
	return table
}

func nodeSetup(run nodebench.Result) []page.Block {
	benchmarks := run.Benchmarks
	price := ""
	if run.Plan.System.PricePerHour > 0 {
		price = "$" + page.Number(run.Plan.System.PricePerHour) + " an hour for each node"
	}
	commands := page.Table{Columns: page.Columns(3, "Test", "Iteration", "Command")}
	for _, test := range benchmarks.Tests {
		commands.Add(test.Name, spec.Seconds(test.Seconds).String(), strings.Join(test.Command, " "))
	}
	return slices.Concat(
		[]page.Block{page.Facts{
			{Name: "Method", Value: page.Count(benchmarks.Iterations, "iteration") + " of each test, in each thread mode"},
			{Name: "Slow", Value: "Behind the median twin by more than " + page.Percent(benchmarks.SlowThreshold) + ", and by more than chance"},
			{Name: "Price", Value: price},
			{Name: "Run", Value: runState(run.Result)},
		}, commands},
		machines(run.Result, "Measured node", run.Nodes.Measured), machines(run.Result, "Client node", run.Nodes.Load), imageList(run.Result))
}
