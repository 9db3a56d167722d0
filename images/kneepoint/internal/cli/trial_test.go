package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

const samples = "../intake/summary/testdata/wrk2/"

func read(stdin string, args ...string) (string, error) {
	var printed bytes.Buffer
	cmd := trialCommand()
	cmd.SetArgs(append([]string{"read"}, args...))
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&printed)
	cmd.SetErr(&printed)
	err := cmd.Execute()
	return printed.String(), err
}

func TestJSONHasTheFixedFields(t *testing.T) {
	printed, err := read("", samples+"dsb-silent.txt", "--rate", "0.1k", "--sla", "2000ms", "-o", "json")
	var got map[string]any
	if err != nil || json.Unmarshal([]byte(printed), &got) != nil {
		t.Fatal(err, printed)
	}
	for name, want := range map[string]any{"verdict": "fail", "offered_rps": 100.0, "achieved_rps": 0.0, "p99_ms": nil} {
		if value, present := got[name]; !present || value != want {
			t.Errorf("%s is %v, want %v", name, value, want)
		}
	}
	if reasons, _ := got["reasons"].([]any); len(reasons) == 0 {
		t.Error("no reason is given")
	}
}

func TestReadsWindowsTextFromStandardInput(t *testing.T) {
	data, err := os.ReadFile(samples + "giltene-healthy.txt")
	if err != nil {
		t.Fatal(err)
	}
	printed, err := read("\ufeff"+strings.ReplaceAll(string(data), "\n", "\r\n"), "-", "--rate", "200")
	if err != nil || !strings.Contains(printed, "pass (p99 within 2s)") || !strings.Contains(printed, "9.36 ms") {
		t.Error(err, printed)
	}
}

func TestEveryBadFlagIsNamed(t *testing.T) {
	_, err := read("", "-", "--sla", "soon", "--percentile", "101", "--error-budget", "some", "-o", "xml")
	for _, flag := range []string{"--rate", "--sla", "--percentile", "--error-budget", "--output"} {
		if err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s is not named in %v", flag, err)
		}
	}
}
