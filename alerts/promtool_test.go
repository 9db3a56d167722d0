//go:build integration

package alerts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"
)

// withoutRunbookText spares the tests from repeating each cause and remedy, as promtool compares every annotation.
func withoutRunbookText(t *testing.T, text []byte) []byte {
	var file map[string]any
	if err := yaml.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	for _, group := range file["groups"].([]any) {
		for _, rule := range group.(map[string]any)["rules"].([]any) {
			annotations, _ := rule.(map[string]any)["annotations"].(map[string]any)
			delete(annotations, "cause")
			delete(annotations, "remedy")
		}
	}
	return must[[]byte](t)(yaml.Marshal(file))
}

func TestRules(t *testing.T) {
	folder := t.TempDir()
	promtool := func(t *testing.T, args ...string) {
		command := exec.CommandContext(t.Context(), "promtool", args...)
		command.Dir = folder
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s (`make tools` installs it): %v\n%s", command, err, output)
		}
	}
	for name, text := range ruleFiles(t) {
		write := func(text []byte) {
			if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		write(text)
		promtool(t, "check", "rules", "--lint=all", "--lint-fatal", name)
		write(withoutRunbookText(t, text))
	}
	if err := os.CopyFS(filepath.Join(folder, "tests"), os.DirFS("tests")); err != nil {
		t.Fatal(err)
	}
	for _, name := range must[[]string](t)(filepath.Glob("tests/*.yaml")) {
		t.Run(filepath.Base(name), func(t *testing.T) { promtool(t, "test", "rules", name) })
	}
}
