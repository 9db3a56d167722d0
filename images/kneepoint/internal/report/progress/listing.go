package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	// The list cuts off a line at about 20 characters on a laptop, and turns a newline into a space. It does break at this entity.
	lineBreak = "&#10;"
	// longestReason is in characters. `kneepoint runs get` has the rest.
	longestReason = 200
)

// The list puts a backslash of its own before "* " and "- ", which would undo ours, and Argo substitutes {{...}}
// wherever a template quotes the annotations. Entities escape both.
var forArgo = strings.NewReplacer(`\\`, `\\`, `\*`, "&#42;", `\-`, "&#45;", "{", "&#123;", "}", "&#125;")

// Listing is a workflow as the Argo UI's list shows it. Its texts are Markdown, and empty if it has no run.
type Listing struct {
	Namespace string
	// Runs are in the order they started.
	Runs []Listed
}

// Listed is one run of a workflow.
type Listed struct {
	record.Saved
	// Progress is that of a run that is going.
	Progress Progress
	// ReportNode is the id of the workflow's node that has the report as an artifact, if one does.
	ReportNode string
}

// Title names the system, and then the workflow, whose name it replaces in the list.
func (l Listing) Title() string {
	if len(l.Runs) == 0 {
		return ""
	}
	run := l.Runs[0].Common()
	measured, _ := l.Runs[0].subject()
	system := cmp.Or(run.Plan.System.Name, measured+" on "+page.Count(run.Plan.Deployment.Nodes, "node"))
	if run.InStudy() {
		system = strings.Join(run.Study.Variants, ", ")
	}
	if run.InStudy() && run.Study.ScaleOut {
		system = cmp.Or(run.Plan.System.Name, fmt.Sprintf("%s on %s nodes", measured, strings.ReplaceAll(system, "n", "")))
	}
	return text(system + " · " + run.Workflow)
}

// Description gives each run's progress or outcome, and then the links.
func (l Listing) Description() string {
	var lines, reports, dashboards []string
	var variants []record.Result
	unreported := ""
	for _, listed := range l.Runs {
		run := listed.Common()
		state, report := listed.state(), "Report"
		if run.InStudy() {
			name := run.Study.Variant
			if report = text(name); run.Study.ScaleOut {
				name, report = page.Count(run.Plan.Deployment.Nodes, "node"), strconv.Itoa(run.Plan.Deployment.Nodes)
			}
			state, variants = slices.Insert(state, 0, name+":"), append(variants, run)
			dashboards = append(dashboards, link(report, publish.RunLink(listed.Saved)))
		} else {
			dashboards = append(dashboards, link("Dashboard", publish.RunLink(listed.Saved)))
		}
		for _, line := range state {
			lines = append(lines, text(line))
		}
		if listed.ReportNode != "" {
			reports = append(reports, link(report, l.reportURL(run, listed.ReportNode)))
		} else if run.Status != record.Running {
			unreported = run.Run
		}
	}
	if len(variants) == 0 {
		lines = append(lines, linkLine("", slices.Concat(reports, dashboards))...)
	} else {
		lines = slices.Concat(lines, linkLine("Reports: ", reports), linkLine("Dashboards: ", dashboards), []string{link("Compare", publish.CompareLink(variants))})
	}
	if unreported != "" {
		lines = append(lines, "`kneepoint runs get "+unreported+"`")
	}
	return strings.Join(lines, lineBreak)
}

// subject says what the run measures, and how much of that it has saved.
func (r Listed) subject() (measured, saved string) {
	if nodes, is := r.Saved.(nodebench.Result); is {
		return "Benchmarks", page.Count(len(nodes.Scores), "score")
	}
	return r.Common().Plan.Deployment.AppName(), page.Count(len(r.Common().Trials), "trial")
}

// reportURL names a node, as Argo's server has no address for an artifact of the whole workflow.
func (l Listing) reportURL(run record.Result, node string) string {
	return fmt.Sprintf("%s/artifact-files/%s/workflows/%s/%s/outputs/report",
		cmp.Or(run.Plan.Monitoring.ArgoLink, params.Defaults()["argo-link"]), l.Namespace, run.Workflow, node)
}

func text(plain string) string { return forArgo.Replace(escape.Markdown(plain)) }

// link relies on the plan, whose addresses have no spaces, braces or angle brackets.
func link(label, address string) string { return "[" + label + "](<" + address + ">)" }

func linkLine(label string, links []string) []string {
	if len(links) == 0 {
		return nil
	}
	return []string{label + strings.Join(links, " · ")}
}
