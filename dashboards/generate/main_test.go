package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/dashboards"
)

func TestCommittedFilesAreWhatTheGeneratorWrites(t *testing.T) {
	files, err := generate(os.DirFS("../source"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := dashboards.Files.ReadFile(name); !bytes.Equal(got, want) {
			t.Errorf("dashboards/%s is out of date: run `make dashboards`", name)
		}
	}
	committed, _ := fs.Glob(dashboards.Files, "*")
	for _, name := range committed {
		if files[name] == nil {
			t.Errorf("nothing generates dashboards/%s", name)
		}
	}
}

func TestMistakesInASourceAreNamed(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"empty: no knee", "blank: no knee", "field blank not found"},
		{"kind: figure", "kind: pie", `no kind "pie"`},
		{"kind: figure", "kind: table", "a table needs columns"},
		{"[whole-numbers]", "[round]", `no style "round"`},
		{"<provisional-knee>", "<early-knee>", "no fragment <early-knee>"},
		{"width: 6", "width: 7", "must fill each line"},
		{`legend: "{{verdict}}"`, `legend: "{{verdict}} trials"`, "must be plain text"},
		{"queries:\n          - expr: pushed:knee_latency_seconds", "", "has no queries"},
		{"uid: kneepoint-run", "uid: kneepoint-nodes", "two dashboards"},
		{"shared/one-run.yaml", "shared/none.yaml", "shared/none.yaml"},
	} {
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS("../source")); err != nil {
			t.Fatal(err)
		}
		file := filepath.Join(folder, "run.yaml")
		text, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(file, bytes.Replace(text, []byte(c.from), []byte(c.to), 1), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := generate(os.DirFS(folder)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.to, err, c.want)
		}
	}
}
