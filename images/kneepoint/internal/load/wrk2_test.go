package load

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/intake/summary"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// usageOf holds the option by which each program's usage text gives it away.
var usageOf = map[string]string{
	"giltene": "--connections --rate", "dsb": "--connections --rate --dist",
	"kinvolk": "--connections --rate --lua-dont-pass-body", "plain": "--connections",
}

// runStandIn runs a trial with a shell script in wrk2's place, as no package registry has wrk2.
func runStandIn(t *testing.T, fork, script string, rate int, change func(*spec.Load)) record.Outcome {
	t.Helper()
	o, _ := runStandInWithLog(t, fork, script, rate, change)
	return o
}

func runStandInWithLog(t *testing.T, fork, script string, rate int, change func(*spec.Load)) (record.Outcome, string) {
	t.Helper()
	folder := t.TempDir()
	program := "#!/bin/sh\nif [ \"$1\" = -v ]; then echo 'wrk 4.0.0 " + usageOf[fork] + "'; exit 1; fi\n" + script + "\n"
	if err := os.WriteFile(filepath.Join(folder, "wrk2"), []byte(program), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	config, request := configFor(spec.WRK2, server.URL), Request{Rate: rate, Duration: 5 * time.Second, WorkDir: folder}
	config.Threads = 4
	if change != nil {
		change(&config)
	}
	part := Run(t.Context(), config, request)
	// These are the stand-in's, and say nothing about the recorded run.
	part.Generator.CPUCores, part.Generator.RunnableShare, part.Generator.ThrottledShare, part.Generator.PausedShare = nil, nil, nil, nil
	part.Delayed = 0
	return judge(config, request, part), part.Log
}

// Each recording is what a real wrk2 printed with our script, at 100/s on 4 threads for 5 s.
// dsb-killed keeps 20 of its reconnect_socket lines. In it and dsb-frozen one thread started a second late.
func TestRecordedWrk2Runs(t *testing.T) {
	for _, c := range []struct {
		name    string
		change  func(*spec.Load)
		verdict record.Verdict
		says    string
		// These are what the server did, give or take the edges of the window.
		achieved, failed float64
	}{
		{"giltene-healthy", nil, record.Pass, "", 100, 0},
		{"kinvolk-healthy", nil, record.Pass, "", 100, 0},
		{"dsb-healthy", nil, record.Pass, "", 100, 0},
		{"dsb-poisson", func(c *spec.Load) { c.Distribution = "exp" }, record.Pass, "", 100, 0},
		{"giltene-overloaded", nil, record.Fail, "late", 80, 0},
		{"dsb-http500", nil, record.Fail, "status 500: 58", 100, 58},
		{"giltene-maintenance-page", nil, record.Fail, "wrong body", 100, 507},
		{"dsb-frozen", nil, record.Fail, "unanswered", 40, 0},
		{"dsb-killed", nil, record.Fail, "socket errors", 40, 0},
		{"giltene-few-connections", func(c *spec.Load) { c.Connections = 8 }, record.Invalid, "too few connections", 80, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			recording, err := filepath.Abs(filepath.Join("testdata", c.name+".txt"))
			if err != nil {
				t.Fatal(err)
			}
			fork, _, _ := strings.Cut(c.name, "-")
			o := runStandIn(t, fork, "cat '"+recording+"'", 100, c.change)
			expect(t, o, c.verdict, c.says)
			if o.AchievedRPS == nil || math.Abs(*o.AchievedRPS-c.achieved) > 10 || math.Abs(float64(o.Failed)-c.failed) > 3 || o.Generator.Fork != fork {
				t.Fatalf("got %s from %+v", o.Summary(), o.Generator)
			}
			if window := o.End.Sub(o.Start).Seconds(); math.Abs(window-5) > 0.2 {
				t.Errorf("measured %g s", window)
			}
		})
	}
}

func TestTheSavedLogIsAReportThatCanBeReadAgain(t *testing.T) {
	recording, err := os.ReadFile("testdata/giltene-maintenance-page.txt")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("RECORDING", string(recording))
	_, log := runStandInWithLog(t, "giltene", `printf %s "$RECORDING"`, 100, nil)
	if command, report, _ := strings.Cut(log, "\n"); !strings.Contains(command, " -L ") || report != string(recording) {
		t.Fatalf("the log is\n%s", log)
	}
	o, err := summary.Read(log, summary.Options{Rate: 100, SLA: spec.SLA{LatencyMS: 1000, Percentile: 99}})
	if expect(t, o, record.Fail, "failed"); err != nil || o.Failed < o.Due*9/10 || o.P99MS == nil {
		t.Errorf("got %s, %v", o.Summary(), err)
	}
}

// The test runs itself again with the soft limit that containerd 2 gives a pod, as Go notes the limit when a program starts.
func TestGeneratorsAreNotHeldToThePodsSoftFileLimit(t *testing.T) {
	if os.Getenv("UNDER_SOFT_LIMIT") == "" {
		again := exec.Command("sh", "-c", `ulimit -Sn 1024 && UNDER_SOFT_LIMIT=1 exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
		if printed, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, printed)
		}
		return
	}
	_, log := runStandInWithLog(t, "giltene", `[ "$(ulimit -Sn)" -gt 1024 ] && echo raised`, 100, nil)
	if !strings.Contains(log, "raised") {
		t.Errorf("the generator kept the soft limit: %s", log)
	}
}

func TestWrk2GoneWrong(t *testing.T) {
	for name, c := range map[string]struct {
		fork, script string
		rate         int
		verdict      record.Verdict
		says         string
	}{
		"script not loaded": {"dsb", "echo \"trial.lua: module 'ffi' not found\" >&2; exec sleep 600", 100, record.Invalid, "module 'ffi' not found"},
		"no record":         {"dsb", "echo 'Requests/sec: 100.00'", 100, record.Invalid, "printed no result"},
		"crash":             {"giltene", "kill -KILL $$", 100, record.Invalid, "signal: killed"},
		"refused":           {"giltene", "echo 'unable to connect to a:80 Connection refused' >&2; exit 1", 100, record.Fail, "500 failed"},
		"unresolved":        {"giltene", "echo 'unable to resolve a:80 Name does not resolve' >&2; exit 1", 100, record.Invalid, "unable to resolve"},
		"rounding":          {"dsb", "", 7, record.Invalid, "down to 4/s"},
		"flood":             {"dsb", "", 3, record.Invalid, "floods"},
		"plain wrk":         {"plain", "", 100, record.Invalid, "plain wrk"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, runStandIn(t, c.fork, c.script, c.rate, nil), c.verdict, c.says) })
	}
	expect(t, runStandIn(t, "giltene", "", 100, func(c *spec.Load) { c.Distribution = "exp" }), record.Invalid, "needs the dsb fork")
	if o := runStandIn(t, "dsb", "", spec.MaxLoadRate, func(c *spec.Load) { c.Connections = 2 * spec.MaxLoadRate }); !slices.Equal(o.RanOut, []record.Resource{record.OpenFiles}) {
		t.Errorf("it ran out of %q: %s", o.RanOut, o.Summary())
	}
	expect(t, runStandIn(t, "dsb", "", 20, func(c *spec.Load) { c.Connections = 100 }), record.Invalid, "too many connections")
}

func TestAMissingGenerator(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, generator := range []string{spec.WRK2, spec.K6} {
		config, request := configFor(generator, "http://127.0.0.1:1"), Request{Rate: 100, Duration: time.Second}
		expect(t, judge(config, request, Run(t.Context(), config, request)), record.Invalid, "the load pod's image has")
	}
}
