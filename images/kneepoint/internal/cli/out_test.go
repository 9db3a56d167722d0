package cli

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	outBracket = "../record/testdata/v1-bracket-k6.json"
	outOther   = "../record/testdata/v1-adaptive-wrk2.json"
	outNodes   = "../record/testdata/v1-node-benchmarks.json"
)

// outEdited returns the text of a saved result after a change.
func outEdited[Run record.Saved](t *testing.T, path string, change func(*Run)) string {
	t.Helper()
	saved, err := results.Open(path, nil)
	outMust(t, err)
	run := saved.(Run)
	change(&run)
	text, err := record.JSON(run)
	outMust(t, err)
	return string(text)
}

func outMust(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// outContents returns the text of each file in a folder, hidden ones too.
func outContents(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	outMust(t, err)
	contents := map[string]string{}
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		contents[entry.Name()] = string(text)
	}
	return contents
}

func outWrite(t *testing.T, folder, stdin string, args ...string) {
	t.Helper()
	if ended := kneepoint(t, stdin, append(args, "--out", folder)...); ended.code != process.OK {
		t.Fatalf("%v: %s", args, ended.problem)
	}
}

// outRefused expects a command to fail with some words, and to leave its folder as it was.
func outRefused(t *testing.T, folder, want, stdin string, args ...string) (problem string) {
	t.Helper()
	before, ended := outContents(t, folder), kneepoint(t, stdin, append(args, "--out", folder)...)
	if ended.code != process.Failure || !strings.Contains(ended.problem, want) {
		t.Errorf("%v: got %d and %q, want %q", args, ended.code, ended.problem, want)
	}
	if !maps.Equal(before, outContents(t, folder)) {
		t.Errorf("%v changed the folder", args)
	}
	return ended.problem
}

func TestAResultReplacesOnlyAnEarlierCopyOfItsRun(t *testing.T) {
	whole := outEdited(t, outBracket, func(*record.Result) {})
	partial := outEdited(t, outBracket, func(r *record.Result) { r.Status, r.Knee, r.Trials = record.Incomplete, nil, r.Trials[:2] })
	resumed := outEdited(t, outBracket, func(r *record.Result) {
		r.Workflow, r.WorkflowUID, r.Resumptions = "second", "second", []record.Resumption{{BeforeTrial: 3, Workflow: r.Workflow}}
	})
	for name, c := range map[string]struct{ earlier, later, refusal string }{
		"the same":       {whole, whole, ""},
		"gone further":   {partial, whole, ""},
		"resumed":        {partial, resumed, ""},
		"with a price":   {whole, outEdited(t, outBracket, func(r *record.Result) { r.Plan.System.PricePerHour = 2 }), ""},
		"another run":    {whole, outEdited(t, outOther, func(*record.Result) {}), "another run"},
		"another start":  {whole, outEdited(t, outBracket, func(r *record.Result) { r.Started = r.Started.Add(time.Hour) }), "another run"},
		"another UID":    {whole, outEdited(t, outBracket, func(r *record.Result) { r.WorkflowUID = "other" }), "another run"},
		"other trials":   {whole, outEdited(t, outBracket, func(r *record.Result) { r.Trials[0].Rate++ }), "another run"},
		"fewer trials":   {whole, partial, "fuller copy"},
		"before resumed": {resumed, partial, "fuller copy"},
		"stripped":       {whole, outEdited(t, outBracket, func(r *record.Result) { r.Trials[0].Histogram = "" }), "fuller copy"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			if c.refusal != "" {
				outMust(t, os.WriteFile(filepath.Join(folder, "result.json"), []byte(c.earlier), 0o600))
				outRefused(t, folder, c.refusal, c.later, "report", "-")
				return
			}
			outWrite(t, folder, c.earlier, "report", "-")
			outWrite(t, folder, c.later, "report", "-")
			if got := outContents(t, folder); got["result.json"] != c.later || len(got) != 4 {
				t.Errorf("the folder has %d files, or the earlier result", len(got))
			}
		})
	}
}

func TestFieldsOfANewerReleaseAreNotDropped(t *testing.T) {
	folder, newer := t.TempDir(), strings.Replace(outEdited(t, outBracket, func(*record.Result) {}), "{", `{"newer": 1,`, 1)
	outMust(t, os.WriteFile(filepath.Join(folder, "result.json"), []byte(newer), 0o600))
	outRefused(t, folder, "this release doesn't know", "", "report", outBracket)
}

func TestScoresAreReplacedAsTheirRunGoesOn(t *testing.T) {
	folder := t.TempDir()
	outWrite(t, folder, outEdited(t, outNodes, func(r *nodebench.Result) { r.Status, r.Slow, r.Scores = record.Running, nil, r.Scores[1:] }), "report", "-")
	outWrite(t, folder, "", "report", outNodes)
}

func TestAUsersOwnFileIsNeverReplaced(t *testing.T) {
	for command, names := range map[string][]string{
		"report":  {"result.json", "trials.csv", "report.md", "report.html"},
		"compare": {"comparison.json", "comparison.csv", "comparison.md", "comparison.html"},
	} {
		for _, text := range []string{"## Mine\n\n**Gate: pass**\n\nFrom me.\n", `{"run": "mine"}`, "name,rps\na,1\n", "\x00\x01\x02\x00"} {
			folder := t.TempDir()
			for _, name := range names {
				outMust(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
			}
			if problem := outRefused(t, folder, "Nothing was written", "", command, outBracket); strings.Count(problem, "won't replace") != len(names) {
				t.Errorf("over %q: %s", text, problem)
			}
		}
	}
}

func TestViewsThatWereAddedToOrAreAnotherRunsAreKept(t *testing.T) {
	for name, want := range map[string]string{"report.md": "not a report as", "trials.csv": "edited"} {
		folder := t.TempDir()
		outWrite(t, folder, "", "report", outBracket)
		outMust(t, os.WriteFile(filepath.Join(folder, name), []byte(outContents(t, folder)[name]+"my notes\n"), 0o600))
		outRefused(t, folder, want, "", "report", folder)
	}
	folder := t.TempDir()
	outWrite(t, folder, "", "report", outBracket)
	outMust(t, os.Remove(filepath.Join(folder, "result.json")))
	outRefused(t, folder, "report of another run", "", "report", outOther)
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	folder, target := t.TempDir(), filepath.Join(t.TempDir(), "page.html")
	outMust(t, os.WriteFile(target, nil, 0o600))
	outMust(t, os.Symlink(target, filepath.Join(folder, "report.html")))
	outWrite(t, folder, "", "report", outBracket)
	if info, err := os.Stat(target); err != nil || info.Size() == 0 || info.Mode() != fs.FileMode(0o600) {
		t.Errorf("the link's target is %v: %v", info, err)
	}
	outMust(t, os.Chmod(target, 0o400))
	outRefused(t, folder, "read-only", "", "report", outBracket)
}

func TestEachDaysComparisonReplacesTheLast(t *testing.T) {
	folder := t.TempDir()
	outWrite(t, folder, "", "compare", outBracket, outOther, "--force")
	outWrite(t, folder, "", "compare", outNodes)
	outWrite(t, folder, "name,rps\nmonday,100\ntuesday,100\n", "compare", "-")
	outWrite(t, folder, "name,rps\ntuesday,100\nwednesday,100\n", "compare", "-")
	for name, text := range outContents(t, folder) {
		if !strings.Contains(text, "wednesday") {
			t.Errorf("%s is stale", name)
		}
	}
}

func TestAComparisonNeverReplacesItsInput(t *testing.T) {
	folder, elsewhere := t.TempDir(), t.TempDir()
	outWrite(t, folder, "name,rps\na,100\nb,200\n", "compare", "-")
	table, soft, hard := filepath.Join(folder, "comparison.csv"), filepath.Join(elsewhere, "soft"), filepath.Join(elsewhere, "hard")
	outMust(t, os.Symlink(table, soft))
	outMust(t, os.Link(table, hard))
	for _, input := range []string{table, soft, hard, "-"} {
		outRefused(t, folder, "is an input", outContents(t, folder)["comparison.csv"], "compare", input, "--baseline", "b")
	}
}

func TestAComparisonThatFailsLeavesNoEarlierVerdict(t *testing.T) {
	for _, args := range [][]string{{outBracket, outOther}, {outBracket, "missing.json"}, {outBracket, "--rack-kw=0"}, {outBracket, "--typo"}, {}} {
		folder := t.TempDir()
		outWrite(t, folder, "", "compare", outOther, outOther, "--fail-on-regression", "20%")
		before := outContents(t, folder)
		if ended := kneepoint(t, "", append([]string{"compare", "--out", folder}, args...)...); ended.code == process.OK {
			t.Fatalf("%v succeeded", args)
		}
		if after := outContents(t, folder); !strings.Contains(before["comparison.md"], "Gate: pass") || len(after) != 1 || after["comparison.csv"] != before["comparison.csv"] {
			t.Errorf("%v left %d files", args, len(after))
		}
	}
	ungated := t.TempDir()
	outWrite(t, ungated, "", "compare", outBracket)
	outRefused(t, ungated, "missing.json", "", "compare", "missing.json")
}

func TestALoadPodsPartReplacesOnlyAnAttemptAtTheSame(t *testing.T) {
	// The generator is unknown, so no load is sent, and each new part is invalid.
	t.Setenv("KNEEPOINT_LOAD", `{"generator":"none","pods":1}`)
	for earlier, want := range map[string]string{
		"": "",
		`{"index":0,"rate":0,"due":0,"replies":0,"problems":["not set"]}`: "",
		`{"index":0,"rate":200,"due":900,"replies":900}`:                  "part 0 at 200 requests/s",
		`{"index":1,"rate":100,"due":900,"replies":900}`:                  "part 1 at 100 requests/s",
		`{"index":0,"rate":100,"due":900,"replies":900}`:                  "a valid measurement",
		`{"schema_version":1}`:                                            "not what `kneepoint load` saves",
	} {
		folder := t.TempDir()
		outMust(t, os.WriteFile(filepath.Join(folder, "part.json"), []byte(earlier), 0o600))
		ended := kneepoint(t, "", "load", "--rate=100", "--duration=1s", "--out", filepath.Join(folder, "part.json"))
		now := outContents(t, folder)["part.json"]
		if !strings.Contains(ended.problem, want) || (now == earlier) != (want != "") || !json.Valid([]byte(now)) {
			t.Errorf("over %s: got %q and %s, want %q", earlier, ended.problem, now, want)
		}
	}
}
