//go:build integration

package browser

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/tests/harness/stacks"
)

const savedResults = "../../images/kneepoint/internal/record/testdata/"

func reportOf(t *testing.T, result string) string {
	t.Helper()
	return strings.TrimSpace(kneepoint(t, "report", result, "--out", t.TempDir()))
}

type object = map[string]any

// profiled returns a saved result, with a made-up profile of a trial like its first.
func profiled(t *testing.T, file string, counts map[string]int) (run object) {
	t.Helper()
	saved, err := os.ReadFile(savedResults + file)
	if err != nil || json.Unmarshal(saved, &run) != nil {
		t.Fatal("the saved result is unreadable: ", err)
	}
	trial := run["trials"].([]any)[0].(object)
	var nodes []object
	for _, node := range run["nodes"].(object)["measured"].([]any) {
		nodes = append(nodes, stacks.Node[object](t, node.(object)["name"].(string), trial["duration_s"].(float64), counts))
	}
	run["profile"] = object{"trial": trial, "nodes": nodes}
	return run
}

func save(t *testing.T, run object) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "result.json")
	if saved, err := json.Marshal(run); err != nil || os.WriteFile(path, saved, 0o644) != nil {
		t.Fatal("the result can't be saved: ", err)
	}
	return path
}

func TestReportsOfRealRunsAreDrawn(t *testing.T) {
	results, _ := filepath.Glob(savedResults + "v*.json")
	if len(results) == 0 {
		t.Fatal("there are no saved results")
	}
	for _, result := range results {
		t.Run(filepath.Base(result), func(t *testing.T) {
			if text := checkPage(t, reportOf(t, result), 3); !strings.Contains(text, "requests/s") {
				t.Errorf("the page has no knee:\n%s", text)
			}
		})
	}
}

func TestLongNamesAndMarkupStayText(t *testing.T) {
	name := `<script>console.log(1)</script></svg><img src=x> R&D's "best" ` + strings.Repeat("W", 90)
	run := profiled(t, "v1-bracket-k6.json", map[string]int{
		name + "|user|main;" + name: 300, "cart|softirq|main;send;k:do_softirq": 20, "cart|user|main;burn": 40, "process " + name + "|kernel|k:read": 9,
	})
	run["run"], run["notes"] = name, []string{name}
	run["power"] = object{"source": name, "scope": name}
	run["plan"].(object)["parameters"].(object)["system-name"] = name
	for _, trial := range run["trials"].([]any) {
		trial := trial.(object)
		trial["alerts"], trial["power"] = []string{name}, object{"watts": 120}
		trial["usage"] = object{
			"nodes":    []object{{"name": "node1", "cpu_share": 0.5}},
			"services": []object{{"name": name, "pods": 1, "cpu_cores": 0.4}, {"name": "idle", "pods": 1, "cpu_cores": 0}},
		}
	}
	if text := checkPage(t, reportOf(t, save(t, run)), 12); !strings.Contains(text, name) {
		t.Errorf("the name isn't shown as it was given:\n%s", text)
	}
}
