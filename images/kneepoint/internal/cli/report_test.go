package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func runReport(stdin string, args ...string) (string, error) {
	var out strings.Builder
	cmd := reportCommand()
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetArgs(args)
	err := cmd.Execute()
	return out.String(), err
}

func saved(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../record/testdata/v1-adaptive-wrk2.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAResultSavedByPowerShellIsRead(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(saved(t), "\n", "\r\n"))
	for format, want := range map[string]string{"markdown": "**201 requests/s**", "HTML": "<strong>201</strong>", "csv": "\n11,deciding,199,"} {
		if got, err := runReport(utf16, "-", "-o", format); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: %v\n%.500s", format, err, got)
		}
	}
}

func TestReportingInPlaceLeavesTheResultAlone(t *testing.T) {
	folder, newer := t.TempDir(), strings.Replace(saved(t), "{", `{"newer_field": 1,`, 1)
	path := filepath.Join(folder, "result.json")
	if err := os.WriteFile(path, []byte(newer), 0o644); err != nil {
		t.Fatal(err)
	}
	printed, err := runReport("", folder, "--out", folder)
	if _, missing := os.Stat(strings.TrimSpace(printed)); err != nil || missing != nil {
		t.Fatal(err, missing)
	}
	if after, _ := os.ReadFile(path); string(after) != newer {
		t.Error("result.json was rewritten")
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n": "empty", "rate,p99_ms\n1,2": "use kneepoint analyze", `{"schema_version": 1}`: "lacks its run",
		`{"schema_version": 9}`: "newer kneepoint", saved(t)[:900]: "not a Kneepoint result",
	} {
		if _, err := runReport(text, "-"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
	if _, err := runReport(saved(t), "-", "-o", "folder/"); err == nil || !strings.Contains(err.Error(), "--out") {
		t.Errorf("-o with a folder gives %v", err)
	}
}
