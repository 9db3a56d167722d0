package cli

import (
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/plumbing/process"
)

const adaptive, bracket = "../record/testdata/v1-adaptive-wrk2.json", "../record/testdata/v1-bracket-k6.json"

func runCompare(stdin string, args ...string) (string, error) {
	var out strings.Builder
	cmd := compareCommand()
	cmd.SilenceUsage = true
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(args)
	err := cmd.Execute()
	return out.String(), err
}

type figures map[string]float64

// wantRounded checks the figures of one part of each system's JSON, to the places that they were published with.
func wantRounded(t *testing.T, part string, places int, want map[string]figures, args ...string) {
	t.Helper()
	out, err := runCompare("", append(args, "-o", "json")...)
	var got struct{ Systems []map[string]any }
	if err == nil {
		err = json.Unmarshal([]byte(out), &got)
	}
	if err != nil {
		t.Fatal(err)
	}
	byName := map[any]map[string]any{}
	for _, system := range got.Systems {
		byName[system["name"]], _ = system[part].(map[string]any)
	}
	for name, wanted := range want {
		for field, figure := range wanted {
			if value, _ := byName[name][field].(float64); math.Round(value*math.Pow10(places))/math.Pow10(places) != figure {
				t.Errorf("%s: %s.%s is %v, want %v", name, part, field, byName[name][field], figure)
			}
		}
	}
}

// The prices and the ratios behind the file are those of Ampere's brief on DeathStarBench on OCI (2022).
func TestThePublishedPricePerformanceTable(t *testing.T) {
	args := []string{"testdata/price-performance.csv", "--baseline", "Intel Standard3"}
	wantRounded(t, "vs_baseline", 2, map[string]figures{
		"Intel Standard3": {"price": 1, "latency": 1, "latency_value": 1, "throughput": 1, "throughput_value": 1},
		"AMD E4":          {"price": 1.6, "latency": 0.93, "throughput": 1, "throughput_value": 1.6},
		"Ampere A1":       {"price": 2, "latency": 2.14, "latency_value": 4.28, "throughput": 1.1, "throughput_value": 2.2},
	}, args...)
	wantRounded(t, "vs_baseline", 1, map[string]figures{"AMD E4": {"latency_value": 1.5}}, args...)
}

// The file's inputs are derived from the results of Ampere's Web Services Efficiency study (2023), which prints none.
func TestThePublishedRacks(t *testing.T) {
	wantRounded(t, "rack", 1, map[string]figures{
		"ampere": {"servers_per_rack": 38, "servers_to_match": 38, "racks_to_match": 1, "kw_to_match": 9.6},
		"intel":  {"servers_per_rack": 27, "servers_to_match": 43, "racks_to_match": 1.6, "kw_to_match": 18.5},
	}, "testdata/racks.csv", "--baseline", "ampere", "--rack-kw", "12", "--rack-units", "42", "--reserved-units", "4")
	wantRounded(t, "vs_baseline", 1, map[string]figures{"ampere": {"per_watt": 1.9}}, "testdata/racks.csv", "--baseline", "intel")
	wantRounded(t, "rack", 1, map[string]figures{"ampere": {"servers_per_rack": 48}, "intel": {"servers_per_rack": 34}},
		"testdata/racks.csv", "--rack-kw", "15000 W", "--rack-units", "48U", "--reserved-units", "0")
}

func TestExitCodes(t *testing.T) {
	saved, err := os.ReadFile(bracket)
	if err != nil {
		t.Fatal(err)
	}
	// A knee can be edited only where no trials contradict it.
	saved = []byte(strings.Replace(string(saved), `"trials": [`, `"ignored": [`, 1))
	slower := strings.NewReplacer(`"rps": 400`, `"rps": 200`, `"low": 400`, `"low": 200`, `"high": 436`, `"high": 218`).Replace(string(saved))
	noisy := strings.NewReplacer(`"rps": 400`, `"rps": 200`, `"low": 400`, `"low": 200`).Replace(string(saved))
	unfinished := strings.Replace(string(saved), `"complete"`, `"incomplete"`, 1)
	gate := []string{bracket, "-", "--fail-on-regression", "5%"}
	for _, c := range []struct {
		stdin string
		args  []string
		want  process.ExitCode
		words string
	}{
		{"", []string{adaptive, adaptive, "--fail-on-regression", "5%"}, 0, "Gate: pass"},
		{slower, gate[:2], 0, "2 times as much"},
		{slower, gate, 3, "Gate: regression"},
		{unfinished, gate, 4, "Gate: invalid"},
		{unfinished, gate[:2], 4, "kneepoint analyze"},
		{noisy, gate, 5, "Gate: inconclusive"},
		{"", []string{bracket, adaptive}, 4, "--force"},
		{"", []string{bracket, adaptive, "--force"}, 0, "Not measured alike"},
		{"", []string{bracket, "missing.json"}, 1, "missing.json"},
		{"", []string{bracket, "--baseline", "nobody"}, 1, `"benchmark-k44g5"`},
		{"", []string{bracket, "--price-per-hour", "nobody=1"}, 1, "--price-per-hour: no system"},
		{"", []string{bracket, "--price-per-hour", "free"}, 1, "not a number"},
		{"", []string{bracket, "--fail-on-regression", "5"}, 1, "5%"},
		{"", []string{bracket, "--fail-on-regression", ""}, 1, "empty"},
		{"", []string{bracket, "--rack-kw", "0"}, 1, "--rack-kw: must be above 0"},
		{"", []string{bracket, "--reserved-units", "42"}, 1, "can't be filled"},
		{"", []string{bracket, "-o", "yaml"}, 1, "--output"},
	} {
		out, err := runCompare(c.stdin, c.args...)
		if err != nil {
			out += err.Error()
		}
		if process.ExitCodeOf(err) != c.want || !strings.Contains(out, c.words) {
			t.Errorf("%v: got code %d, want %d with %q:\n%s", c.args, process.ExitCodeOf(err), c.want, c.words, out)
		}
	}
}

func TestFoldersInAndOut(t *testing.T) {
	in, out := t.TempDir(), filepath.Join(t.TempDir(), "new")
	saved, err := os.ReadFile(adaptive)
	if err == nil {
		err = os.WriteFile(filepath.Join(in, "result.json"), saved, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	// A failed gate is when the report is wanted most.
	_, err = runCompare("name,rps\nlast year,400\n", in, "-", "--system-name", in+"=today", "--baseline", "Last Year", "--fail-on-regression", "5%", "--out", out)
	if process.ExitCodeOf(err) != process.Regression {
		t.Fatal(err)
	}
	for file, want := range map[string]string{"html": "<svg", "md": "## today against last year", "json": `"verdict": "regression"`, "csv": "\ntoday,201.32,193.11,211.57,"} {
		if data, err := os.ReadFile(filepath.Join(out, "comparison."+file)); !strings.Contains(string(data), want) {
			t.Errorf("comparison.%s lacks %q (%v):\n%.2000s", file, want, err, data)
		}
	}
}
