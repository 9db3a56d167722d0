package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
)

func runLoad(save func(context.Context, string, int, int, []byte) error, args ...string) (string, error) {
	var printed bytes.Buffer
	cmd := loadCommand(save)
	cmd.SetArgs(args)
	cmd.SetOut(&printed)
	cmd.SetErr(&printed)
	err := cmd.Execute()
	return printed.String(), err
}

func TestBadSettingsAreSavedAsProblems(t *testing.T) {
	t.Setenv(loadVariable, `{"generater":"k6"}`)
	var part record.Part
	printed, err := runLoad(func(_ context.Context, namespace string, trialNumber, index int, data []byte) error {
		if namespace != "runs" || trialNumber != 7 || index != 1 {
			t.Errorf("saved as %s, %d, %d", namespace, trialNumber, index)
		}
		return json.Unmarshal(data, &part)
	}, "--trial=7", "--part=1", "--rate=fast", "--duration=2s", "--namespace=runs")
	problems := strings.Join(part.Problems, "\n")
	if err != nil || part.Index != 1 || !strings.Contains(problems, "generater") || !strings.Contains(problems, "--rate") || !strings.Contains(printed, "invalid") {
		t.Errorf("got %v, %+v, %q", err, part, printed)
	}
}

func TestFailsOnlyIfNothingWasSaved(t *testing.T) {
	t.Setenv(loadVariable, "")
	refused := errors.New("forbidden")
	if _, err := runLoad(func(context.Context, string, int, int, []byte) error { return refused }, "--namespace=runs"); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
	out := filepath.Join(t.TempDir(), "part.json")
	_, err := runLoad(nil, "--out", out)
	if data, _ := os.ReadFile(out); err != nil || !strings.Contains(string(data), loadVariable+": is not set") {
		t.Errorf("got %v, %s", err, data)
	}
}

func TestInstallLeavesAProgramThatAnyUserCanRun(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "bin")
	for range 2 {
		if _, err := runLoad(nil, "install", folder); err != nil {
			t.Fatal(err)
		}
	}
	if info, err := os.Stat(filepath.Join(folder, "kneepoint")); err != nil || info.Mode().Perm() != 0o755 || info.Size() == 0 {
		t.Errorf("got %v, %v", info, err)
	}
}
