package progress_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/progress"
)

// inTheList renders Markdown after the changes that escapeInvalidMarkdown makes in Argo's ui/src/workflows/utils.ts.
func inTheList(t *testing.T, markdown string) string {
	t.Helper()
	for _, change := range [][2]string{
		{`([-*])\s(.*\n*)`, `\$1 $2`}, {`(\d)\.\s(.*\n*)`, `$1\. $2`}, {`-#\s`, ""}, {`\n`, " "}, {"```", ""}, {`^#+`, ""}, {`^>+`, ""},
	} {
		markdown = regexp.MustCompile(change[0]).ReplaceAllString(markdown, change[1])
	}
	var page strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer("<p>", "", "</p>\n", "", "\u200b", "").Replace(page.String())
}

var tags = regexp.MustCompile(`<[^>]*>`)

func requireListing(t *testing.T, listing progress.Listing, want ...string) {
	t.Helper()
	got := tags.ReplaceAllString(inTheList(t, listing.Title())+"\n"+inTheList(t, listing.Description()), "")
	if got != strings.Join(want, "\n") {
		t.Errorf("the list shows\n%s\nnot\n%s", got, strings.Join(want, "\n"))
	}
}

func listingOf(runs ...progress.Listed) progress.Listing {
	return progress.Listing{Namespace: "home", Runs: runs}
}

func completed(run record.Result) record.Result {
	run.Status = record.Complete
	run.Knee = &record.Knee{RPS: 1012, Low: new(980.0), High: new(1050.0), Bound: record.Exact, Confidence: new(0.95)}
	return run
}

func TestTheListShowsProgressAndThenTheOutcome(t *testing.T) {
	const title = "calibration on 1 node · a"
	run := after(t, deployed(t, "search=sweep", "rates=500,1000,1500", "argo-link=https://argo.example/ui(1)/"), 2)
	requireListing(t, listingOf(progress.Listed{Saved: run, Progress: now(run)}),
		title, "Trial 3, deciding", "1500/s", "Est. left:", "1 trial", "1 min", "Provisional knee:", "at least 1000/s", "Dashboard")
	requireListing(t, listingOf(progress.Listed{Saved: completed(run)}),
		title, "Knee 1012/s", "95% interval:", "980 to 1050", "Dashboard", "kneepoint runs get a")

	unconfirmed := completed(run)
	unconfirmed.Unconfirmed = "Prometheus is away"
	requireListing(t, listingOf(progress.Listed{Saved: unconfirmed}),
		title, "Knee 1012/s", "95% interval:", "980 to 1050", "Not confirmed by PromQL", "Dashboard", "kneepoint runs get a")

	reported := listingOf(progress.Listed{Saved: completed(run), ReportNode: "a-123"})
	requireListing(t, reported, title, "Knee 1012/s", "95% interval:", "980 to 1050", "Report · Dashboard")
	for _, address := range []string{`"https://argo.example/ui(1)/artifact-files/home/workflows/a/a-123/outputs/report"`, `"http://localhost:3000/d/kneepoint-run?`} {
		if page := inTheList(t, reported.Description()); !strings.Contains(page, "href="+address) {
			t.Errorf("no link to %s in %s", address, page)
		}
	}

	run.Status, run.Interruption = record.Incomplete, "the step deploy failed:\n"+strings.Repeat("é", 5000)
	requireListing(t, listingOf(progress.Listed{Saved: run}),
		title, "Cut short after 2 trials:", "the step deploy failed: "+strings.Repeat("é", 176)+"…", "Dashboard", "kneepoint runs get a")
}

func TestEveryKindOfKneeIsInShortLines(t *testing.T) {
	for want, k := range map[string]record.Knee{
		"Knee at least|1000/s":                {RPS: 1000, Bound: record.AtLeast},
		"Knee below 500/s":                    {RPS: 500, Bound: record.Below},
		"Knee 12.5/s":                         {RPS: 12.5, Bound: record.Exact},
		"Knee 1000/s|1000 passed|1500 failed": {RPS: 1000, Bound: record.Exact, Low: new(1000.0), High: new(1500.0)},
	} {
		run := completed(deployed(t))
		run.Knee = &k
		requireListing(t, listingOf(progress.Listed{Saved: run, ReportNode: "a-1"}), strings.Split("calibration on 1 node · a|"+want+"|Report · Dashboard", "|")...)
	}
}

func TestAStudyListsEachVariant(t *testing.T) {
	one, two := completed(deployed(t)), deployed(t, "nodes=2")
	one.Study = &record.Membership{Variant: "n1", Variants: []string{"n1", "n2", "n4"}, ScaleOut: true, WorkflowUID: one.WorkflowUID}
	two.Study = &record.Membership{Variant: "n2", ScaleOut: true, WorkflowUID: two.WorkflowUID}
	listing := listingOf(progress.Listed{Saved: one, ReportNode: "a-1"}, progress.Listed{Saved: two, Progress: progress.Progress{Stage: "Deploying"}})
	requireListing(t, listing, "calibration on 1, 2, 4 nodes · a",
		"1 node:", "Knee 1012/s", "95% interval:", "980 to 1050", "2 nodes:", "Deploying", "Reports: 1", "Dashboards: 1 · 2", "Compare")
	one.Study.ScaleOut, two.Study.ScaleOut = false, false
	requireListing(t, listing, "n1, n2, n4 · a",
		"n1:", "Knee 1012/s", "95% interval:", "980 to 1050", "n2:", "Deploying", "Reports: n1", "Dashboards: n1 · n2", "Compare")
}

func TestNodeBenchmarksListTheirScores(t *testing.T) {
	run := nodebench.Result{Result: deployed(t)}
	run.Status = record.Complete
	run.Scores, run.Slow = []nodebench.Score{{Status: nodebench.Measured}}, []nodebench.Slow{{Node: "n2"}}
	requireListing(t, listingOf(progress.Listed{Saved: run, ReportNode: "a-1"}), "Benchmarks on 1 node · a",
		"1 scores of 0 node(s) measured, 0 failed, 0 skipped", "slower than their twins: n2", "Report · Dashboard")
}

func TestUsersTextStaysText(t *testing.T) {
	for _, text := range []string{
		"{{workflow.name}} {{=1+1}}", "2 * 3 *x* y", "- item", "a - b", `a\* b\- c`, "1. one", "v1. two", "a-# b", "# head", "> quote", "```",
		"[x](http://example.com)", "www.example.com", "<img src=x>", "a&#10;b", "**bold** _it_",
	} {
		run := deployed(t)
		run.Plan.System.Name, run.Status, run.Interruption = text, record.Incomplete, text
		listing := listingOf(progress.Listed{Saved: run})
		title, why := inTheList(t, listing.Title()), strings.Split(inTheList(t, listing.Description()), "\n")[1]
		if html.UnescapeString(title) != text+" · a" || html.UnescapeString(why) != text || strings.Contains(title+why, "<") ||
			strings.Contains(listing.Title()+listing.Description(), "{{") {
			t.Errorf("%q is shown as %q and %q", text, title, why)
		}
	}
}
