package cli

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
)

const sheet = "\ufeffrate,p99_ms\r\n100,10\r\n200,100\r\n200,3000\r\n300,5000\r\n400,900\r\n"

func runAnalyze(args ...string) (string, error) {
	var out strings.Builder
	cmd := analyzeCommand()
	cmd.SetArgs(append([]string{"-"}, args...))
	cmd.SetIn(strings.NewReader(sheet))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	err := cmd.Execute()
	return out.String(), err
}

func TestJSONHasTheKneeAndItsBound(t *testing.T) {
	type knee struct {
		RPS   float64
		Bound string
	}
	for args, want := range map[string]knee{
		"--sla 2s":                       {200, "exact"},
		"--sla 2000ms --aggregate WORST": {100, "exact"},
		"--sla 2s --rule highest-pass":   {400, "at-least"},
		"--sla 1ms":                      {100, "below"},
	} {
		out, err := runAnalyze(strings.Fields(args + " -o json")...)
		var got struct{ Knee knee }
		if err != nil || json.Unmarshal([]byte(out), &got) != nil || got.Knee != want {
			t.Errorf("%s: got %s, %v; want %v", args, out, err, want)
		}
	}
}

func TestTextIsATable(t *testing.T) {
	const want = `RATE  VALID  INVALID  LOST  ACHIEVED  P99 MS   VERDICT
100   1      0        0     -         10.00    pass
200   2      0        0     -         547.72   pass
300   1      0        0     -         5000.00  fail
400   1      0        0     -         900.00   pass

Knee at p99 within 2s (geomean, first-break): 200 requests/s (200 passed, 300 failed; not a confidence interval)
This knee is the highest rate that passed below the first failure. Another trial at it may fail.
Note: 300/s failed although 400 passed, so first-break and highest-pass disagree.
`
	if out, err := runAnalyze("--sla", "2s"); err != nil || out != want {
		t.Errorf("got %v\n%s", err, out)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"": "--sla 2s", "--sla=": "empty", "--sla 2": "2s or 2ms", "--sla 0s": "above zero", "--sla 2s --rule last": "--rule",
		"--sla 2s --column speed=rate": "--column: want rate", "--sla 2s --by nothing": `no column is headed "nothing"`,
		"--sla 2s -o yaml": "--output", "--sla 2s --strategy adaptive --rule first-break": "for a sweep",
	} {
		if _, err := runAnalyze(strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
