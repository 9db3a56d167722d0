//go:build integration

package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func comparisonOf(t *testing.T, args ...string) string {
	t.Helper()
	folder := t.TempDir()
	kneepoint(t, append([]string{"compare", "--out", folder}, args...)...)
	return filepath.Join(folder, "comparison.html")
}

func TestAComparisonOfRunsAndRowsIsDrawn(t *testing.T) {
	const name = `<img src=x></svg> R&D's a very long name for one rather ordinary kind of server`
	rows := filepath.Join(t.TempDir(), "systems.csv")
	err := os.WriteFile(rows, []byte("name,rps,p99_ms,watts,price_per_hour,servers,bound\n"+
		name+",500,90,300,1,1,\n"+name+",900,80,610,2,2,\ncapped,700,,,1,1,at-least\n"), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	path := comparisonOf(t, rows, savedResults+"v1-adaptive-wrk2.json", savedResults+"v1-bracket-k6.json", "--force", "--target-rate", "50k")
	text := checkPage(t, path, 5)
	for _, want := range []string{name + " (2-node)", "Not measured alike", "at least 700"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q:\n%s", want, text)
		}
	}
}

func TestAComparisonOfProfilesIsDrawn(t *testing.T) {
	plain := save(t, profiled(t, "v1-adaptive-wrk2.json", map[string]int{"cart|user|main": 50}))
	slow := save(t, profiled(t, "v1-adaptive-wrk2.json", map[string]int{"cart|user|main": 50, "cart|user|main;burn": 500}))
	text := checkPage(t, comparisonOf(t, plain, slow), 4)
	if !strings.Contains(text, "What grew most is burn in cart") || !strings.Contains(text, "coloured by its change") {
		t.Errorf("the page doesn't show what grew:\n%s", text)
	}
}
