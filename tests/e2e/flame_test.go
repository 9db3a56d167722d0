//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/samber/lo"
)

// ownTime reads a run's pprof file, and gives the nanoseconds in each function of a workload, and whether any named one is the kernel's.
func ownTime(t *testing.T, id, workload string) (byFunction map[string]int64, namesKernel bool) {
	t.Helper()
	folder := t.TempDir()
	run(t, kneepoint, "runs", "get", id, "--out", folder)
	files, _ := filepath.Glob(filepath.Join(folder, "profiles", "*.pb.gz"))
	if len(files) != 1 {
		t.Fatalf("run %s has the profiles %v, and the notes %q", id, files, readRun(t, id).Notes)
	}
	content, err := os.ReadFile(files[0])
	parsed, parseErr := profile.ParseData(content)
	if err = cmp.Or(err, parseErr); err != nil {
		t.Fatal(err)
	}
	byFunction = map[string]int64{}
	for _, sample := range parsed.Sample {
		if leaf := sample.Location[0]; slices.Contains(sample.Label["workload"], workload) {
			name := leaf.Line[0].Function.Name
			byFunction[name] += sample.Value[1]
			namesKernel = namesKernel || (leaf.Mapping != nil && leaf.Mapping.File == "[kernel.kallsyms]" && !strings.HasPrefix(name, "["))
		}
	}
	return byFunction, namesKernel
}

const burner = `
var burnt uint64

//go:noinline
func plantedBurn() {
	for i := range uint64(3_000_000) {
		burnt = burnt*31 + i
	}
}
`

// plantedImage is socialNetwork with a function that burns CPU in text-service, stripped as a release is.
func plantedImage(t *testing.T) string {
	const image, entry = "kneepoint.local/planted:1", "ctx = rpc.Enter(ctx, carrier)"
	folder, source := t.TempDir(), lo.Must(filepath.Abs("../../images/socialnetwork/internal/service/text.go"))
	planted, overlay, program := filepath.Join(folder, "text.go"), filepath.Join(folder, "overlay.json"), filepath.Join(folder, "socialnetwork")
	code := bytes.Replace(lo.Must(os.ReadFile(source)), []byte(entry), []byte("plantedBurn(); "+entry), 1)
	lo.Must0(os.WriteFile(planted, append(code, burner...), 0o644))
	lo.Must0(os.WriteFile(overlay, lo.Must(json.Marshal(map[string]any{"Replace": map[string]string{source: planted}})), 0o644))
	run(t, "go", "build", "-overlay", overlay, "-ldflags", "-s -w", "-o", program, "kneepoint/images/socialnetwork")
	run(t, labScript, "pack", image, program)
	return image
}

func TestLongAPlantedFunctionTopsItsServicesFlameGraphAndTheComparison(t *testing.T) {
	w := submit(t, "study", "variants={plain: , planted: {socialnetwork-image: '"+plantedImage(t)+"'}}", on("node1"), "flame-graph=true",
		"workload=compose-post", "search=sweep", "rates=30", "duration=20s", "warmup=5s", "users=40")
	w.await("Succeeded")
	functions, namesKernel := ownTime(t, w.name+"-planted", "text-service")
	top := lo.MaxBy(lo.Keys(functions), func(a, b string) bool { return functions[a] > functions[b] })
	if saved := readRun(t, w.name+"-planted"); !strings.HasSuffix(top, "plantedBurn") || !namesKernel || len(saved.validTrials()) != 1 {
		t.Errorf("text-service spent its time in %v, after the trials %s", functions, saved.verdicts())
	}
	grown := decode[struct {
		Systems []struct {
			CPU struct {
				Grew []struct{ Workload, Function string }
			} `json:"cpu_vs_baseline"`
		}
	}](t, run(t, kneepoint, "runs", "get", w.name, "--output", "json")).Systems[1].CPU.Grew
	if len(grown) == 0 || grown[0].Workload != "text-service" || grown[0].Function != top {
		t.Errorf("the comparison says that these grew: %v", grown)
	}
	requireText(t, w.artifact("comparison"), "plantedBurn")
	if left := run(t, "kubectl", "get", "pods", "--namespace", "kneepoint-profiler", "--output", "name"); left != "" {
		t.Errorf("these privileged pods are left:\n%s", left)
	}
}
