//go:build integration

package perf

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

var burnt uint64

// The race detector would take most of its time.
//
//go:norace
//go:noinline
func burn(rounds int) {
	for range rounds {
		burnt = burnt*6364136223846793005 + 1
	}
}

func ownCPUSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// `go test` strips the program that it runs, so burn is named from Go's own table.
func TestTheToolboxsPerfFindsAFunctionAndItsCPUTime(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("sampling every CPU needs root")
	}
	root := filepath.Join(os.Getenv("KNEEPOINT_CACHE"), "tools", "toolbox", runtime.GOARCH, "root")
	libraries, _ := filepath.Glob(root + "/usr/lib/*-linux-gnu")
	t.Setenv("LD_LIBRARY_PATH", strings.Join(libraries, ":"))
	recorder, err := Start(t.Context(), Options{root + "/usr/bin/perf", t.TempDir(), time.Minute, time.Second})
	if err != nil {
		t.Fatal(err)
	}
	burnFor := func(seconds float64) {
		for until := ownCPUSeconds() + seconds; ownCPUSeconds() < until; {
			burn(1e6)
		}
	}
	burnFor(0.3)
	window := Window{Start: time.Now()}
	burnFor(0.7)
	window.End = time.Now()
	made, err := recorder.Profile("node", window)
	if err != nil {
		t.Fatal(err)
	}
	counts := samplesBy(t, made.Pprof, functions)
	if got := float64(counts["kneepoint/images/kneepoint/internal/observe/perf.burn"]) / float64(made.Hertz); math.Abs(got-0.7) > 0.15 {
		t.Errorf("burn ran for 0.7 s of the window, and has %.2f s", got)
	}
	if total := lo.Sum(lo.Values(made.CPUSeconds)); math.Abs(total-float64(made.CPUs)*made.Seconds) > 1e-6 || made.CPUSeconds[record.UserMode] < 0.55 {
		t.Errorf("%d CPUs for %v s have %v", made.CPUs, made.Seconds, made.CPUSeconds)
	}
}
