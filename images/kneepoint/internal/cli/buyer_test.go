package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/report/page"
)

// Three runs in the lab: cheap-again repeats cheap, and dear has 1.4 times its CPU at 1.75 times its price.
const cheapRun, cheapAgainRun, dearRun = "testdata/runs/cheap.json.gz", "testdata/runs/cheap-again.json.gz", "testdata/runs/dear.json.gz"

type comparedSystem struct {
	VsBaseline struct {
		Latency *float64
		Ranges  map[string]knee.Range
	} `json:"vs_baseline"`
	Target struct{ Servers int }
}

func comparedSystems(t *testing.T, stdin string, args ...string) []comparedSystem {
	t.Helper()
	var got struct{ Systems []comparedSystem }
	ended := kneepoint(t, stdin, append([]string{"compare", "-o", "json"}, args...)...)
	if err := json.Unmarshal([]byte(ended.output), &got); err != nil || ended.code != process.OK {
		t.Fatalf("%+v: %v", ended, err)
	}
	return got.Systems
}

func TestNoRatioOfARepeatedRunDiffersFromOne(t *testing.T) {
	asCSV := kneepoint(t, "", "compare", cheapRun, cheapAgainRun, "-o", "csv").output
	for _, systems := range [][]comparedSystem{comparedSystems(t, "", cheapRun, cheapAgainRun), comparedSystems(t, asCSV, "-")} {
		again := systems[1].VsBaseline
		for _, name := range []string{"throughput", "throughput_value", "per_watt"} {
			if r := again.Ranges[name]; r.Confidence == nil || *r.Low >= 1 || *r.High <= 1 {
				t.Errorf("%s has no interval that holds 1: %s to %s", name, page.Maybe(r.Low), page.Maybe(r.High))
			}
		}
		if again.Latency != nil {
			t.Errorf("the runs share only probes, but their latencies have the ratio %v", *again.Latency)
		}
	}
}

func TestAComparisonBeginsWithTheBuyersAnswer(t *testing.T) {
	text := kneepoint(t, "", "compare", cheapRun, dearRun).output
	first := strings.Split(text, "\n\n")[1]
	for _, want := range []string{
		"Dear 0.7 CPU serves 1.54 times as much as Cheap 0.5 CPU (95% interval 1.37 to 1.72)",
		"Cheap 0.5 CPU serves 1.14 times as much as Dear 0.7 CPU for a dollar (95% interval 1.02 to 1.27)",
		"for a watt, by estimated watts (95% interval ",
	} {
		if !strings.Contains(first, want) {
			t.Errorf("%q is not in:\n%s", want, first)
		}
	}
	_, bottlenecks, _ := strings.Cut(text, "BOTTLENECKS")
	if !strings.Contains(text, " 168 ") || !strings.Contains(text, " 248 ") || !strings.Contains(bottlenecks, "node1") || !strings.Contains(bottlenecks, "node2") {
		t.Errorf("a safe rate or a bottleneck is missing:\n%s", text)
	}
	if page := kneepoint(t, "", "compare", cheapRun, dearRun, "-o", "html").output; strings.Contains(page, "p99 for the price") {
		t.Error("a bar is drawn from probes")
	}
}

func TestATargetIsSizedAtTheSafeRate(t *testing.T) {
	asCSV := kneepoint(t, "", "compare", cheapRun, "-o", "csv").output
	for _, file := range []string{cheapRun, "-"} {
		if got := comparedSystems(t, asCSV, file, "--target-rate", "5000")[0].Target.Servers; got != 30 {
			t.Errorf("%s: got %d servers, want 30", file, got)
		}
	}
}

// Capacities of 15,500 and 11,500 fell in one bracket.
func TestTheGateCannotTellFromCoarseBrackets(t *testing.T) {
	files := []string{"testdata/gate-before.json", "testdata/gate-after.json"}
	asCSV := kneepoint(t, "", "compare", files[0], files[1], "-o", "csv").output
	for _, inputs := range [][]string{files, {"-"}} {
		ended := kneepoint(t, asCSV, append([]string{"compare", "--fail-on-regression", "5%"}, inputs...)...)
		if ended.code != process.Inconclusive || !strings.Contains(ended.output, "0.707 to 1.41") {
			t.Errorf("%v: %+v", inputs, ended)
		}
	}
}

func TestARunIsCheckedAgainstTheMethodInASavedCSV(t *testing.T) {
	asCSV := kneepoint(t, "", "compare", cheapRun, "-o", "csv").output
	for baseline, want := range map[string]process.ExitCode{asCSV: process.OK, strings.Replace(asCSV, "within 500ms", "within 2s", 1): process.Invalid} {
		if ended := kneepoint(t, baseline, "compare", "-", cheapAgainRun, "--fail-on-regression", "5%"); ended.code != want {
			t.Errorf("got %+v, want code %d", ended, want)
		}
	}
}

func TestAnEditedComparisonIsNotReplaced(t *testing.T) {
	const rows = "name,rps,price_per_hour\na,100,0.25\n"
	for _, edit := range [][2]string{{"0.25", "0.3"}, {"\na,", "\nmy own row,500\na,"}} {
		folder := t.TempDir()
		outWrite(t, folder, rows, "compare", "-")
		edited := strings.Replace(outContents(t, folder)["comparison.csv"], edit[0], edit[1], 1)
		if err := os.WriteFile(filepath.Join(folder, "comparison.csv"), []byte(edited), 0o600); err != nil {
			t.Fatal(err)
		}
		outRefused(t, folder, "has been edited", rows, "compare", "-")
	}
}
