// Package report turns a saved run into the page that a reviewer reads, and Markdown for a pull request.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/observe/diagnosis"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// GitHub refuses a longer comment.
const longestComment = 65536

// layout is how a run is shown: as a page, as text for a terminal, and as a CSV file.
type layout struct {
	page    func() page.Page
	text    func() string
	rows    func() [][]string
	csvName string
}

func layoutOf(saved record.Saved) layout {
	if nodes, is := saved.(nodebench.Result); is {
		return layout{of(nodes, nodesPage), of(nodes, scoresText), of(nodes, scoreRows), "scores.csv"}
	}
	run := saved.Common()
	return layout{of(run, kneePage), of(run, trialsText), of(run, trialRows), "trials.csv"}
}

func of[Run, Shown any](run Run, show func(Run) Shown) func() Shown {
	return func() Shown { return show(run) }
}

// HTML returns report.html.
func HTML(run record.Saved) ([]byte, error) { return layoutOf(run).page().HTML() }

// Markdown returns report.md, without its longest details if it wouldn't fit a comment.
func Markdown(run record.Saved) ([]byte, error) { return asComment(layoutOf(run).page()), nil }

func asComment(report page.Page) []byte {
	report.Sections = slices.Clone(report.Sections)
	length := func(s page.Section) int { return len(page.Page{Lead: s.Blocks}.Markdown()) }
	for range report.Sections {
		if len(report.Markdown()) <= longestComment {
			break
		}
		_, longest := lo.MaxIndexBy(report.Sections, func(a, b page.Section) bool { return length(a) > length(b) })
		report.Sections[longest].Blocks = []page.Block{page.Note("Too long for a comment: see report.html.")}
	}
	return report.Markdown()
}

func kneePage(run record.Result) page.Page {
	run.Diagnosis = diagnosis.Of(run)
	return page.Page{
		Kind:     "Benchmark report",
		Title:    cmp.Or(run.Plan.System.Name, run.Run),
		Subtitle: subtitle(run),
		Lead:     append(answer(run), doubts(run), latencyChart(run)),
		Sections: []page.Section{
			{Title: "Evidence on the bottleneck", Folded: true, Blocks: evidence(run)},
			{Title: "Throughput and latency", Folded: true, Blocks: distribution(run)},
			{Title: "Each request type", Folded: true, Blocks: requestTypes(run)},
			{Title: "Second by second", Folded: true, Blocks: timelines(run)},
			{Title: "CPU and other resources", Folded: true, Blocks: resources(run)},
			{Title: "Power", Folded: true, Blocks: powerUse(run)},
			{Title: "Where the time goes", Folded: true, Blocks: criticalPath(run)},
			{Title: "Flame graphs", Folded: true, Blocks: flameGraphs(run)},
			{Title: "Trials", Folded: true, Blocks: trialTable(run)},
			{Title: "What was measured", Folded: true, Blocks: setup(run)},
			{Title: "Reproduce it", Folded: true, Blocks: reproduce(run, "benchmark", params.Parameters())},
		},
		Footer: footer(run),
	}
}

func footer(run record.Result) string {
	return fmt.Sprintf("Run %s, measured by Kneepoint %s. Every figure here comes from its result.json.", run.Run, run.Version)
}

func subtitle(run record.Result) string {
	load := run.Plan.Load
	document := run.Plan.Deployment.Application()
	application := document.Name
	if document.Mix == "" {
		application += fmt.Sprintf(" (%s), %s workload", run.Plan.Deployment.App, load.Workload)
	}
	parts := []string{application, page.Count(run.Plan.Deployment.Nodes, "node"), string(load.Generator)}
	if run.Plan.System.Name != "" {
		parts = append(parts, "run "+run.Run)
	}
	if !run.Started.IsZero() {
		parts = append(parts, run.Started.UTC().Format("2 Jan 2006, 15:04 UTC"))
	}
	return strings.Join(parts, " · ")
}
