package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func run(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	cmd := renderCommand()
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(args)
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestPrintsManifests(t *testing.T) {
	out, err := run(t, "--app=calibration", "--calibration-capacity=750", "--namespace=mine", "--node-names=worker-1")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`value: "750"`, "namespace: mine", "- worker-1", "name: calibration"} {
		if !strings.Contains(out, want) {
			t.Errorf("the output lacks %q", want)
		}
	}
	if strings.Contains(out, "kind: Namespace") {
		t.Error("the output has a Namespace")
	}
}

func TestNamesEveryBadFlag(t *testing.T) {
	_, err := run(t, "--nodes=x", "--redis=none")
	if err == nil || !strings.Contains(err.Error(), "nodes: ") || !strings.Contains(err.Error(), "redis: ") {
		t.Errorf("got %v", err)
	}
}

func TestChecksThePoliciesUnlessToldNotTo(t *testing.T) {
	overlay := t.TempDir()
	unpinned := []byte("images: [{name: kneepoint.local/kneepoint, newTag: latest}]")
	if err := os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), unpinned, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := run(t, "--app=calibration", "--overlay", overlay); err == nil || !strings.Contains(err.Error(), "not pinned") {
		t.Errorf("got %v, want a violation", err)
	}
	if out, err := run(t, "--app=calibration", "--overlay", overlay, "--check=false"); err != nil || !strings.Contains(out, ":latest") {
		t.Errorf("got %v, want the manifests", err)
	}
}
