package perf

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// testdata/perf.data is perf 6.1's recording of two CPUs from inside a PID namespace, less the events that describe the
// machine. A client loads Redis, which is process 7, and a server, process 6, starts short-lived children.
// The counts that the tests expect are from `perf script`.
var (
	recorded = recording{
		path: "testdata/perf.data", cpus: 2, hertz: 99, from: time.Unix(1799037201, 125e6), until: time.Unix(1799037202, 265e6),
		sightings: []sighting{{1799037202e9, 6, "server-pod"}, {1799037202e9, 7, "redis-pod"}, {1799037202e9, 31, "other-pod"}},
	}
	whole  = Window{recorded.from, recorded.until, map[string]string{"server-pod": "server", "redis-pod": "redis"}}
	nested = machine{"testdata/proc", true}
)

// samplesBy counts a pprof file's samples under each of the keys that they are given.
func samplesBy(t *testing.T, file []byte, keys func(*profile.Sample) []string) map[string]int64 {
	t.Helper()
	parsed, err := profile.ParseData(file)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int64{}
	for _, sample := range parsed.Sample {
		if sample.Value[1] != sample.Value[0]*parsed.Period {
			t.Fatalf("a sample's values are %v, at a period of %d", sample.Value, parsed.Period)
		}
		for _, key := range lo.Uniq(keys(sample)) {
			counts[key] += sample.Value[0]
		}
	}
	return counts
}

func label(name string) func(*profile.Sample) []string {
	return func(sample *profile.Sample) []string { return sample.Label[name] }
}

func functions(sample *profile.Sample) []string {
	return lo.Map(sample.Location, func(l *profile.Location, _ int) string { return l.Line[0].Function.Name })
}

func leaf(sample *profile.Sample) []string { return functions(sample)[:1] }

func TestARecordingIsSplitAsPerfScriptSplitsIt(t *testing.T) {
	made, err := recorded.profile("node", whole, nested)
	if err != nil || len(made.Warnings) > 0 {
		t.Fatal(err, made.Warnings)
	}
	for name, want := range map[string]map[string]int64{
		record.ModeLabel:     {"user": 16, "kernel": 43, "softirq": 19, "idle": 126},
		record.ProcessLabel:  {"client": 36, "redis-server": 29, "server": 13, "swapper": 126},
		record.WorkloadLabel: {"redis": 29, "server": 13},
	} {
		if got := samplesBy(t, made.Pprof, label(name)); !maps.Equal(got, want) {
			t.Errorf("by %s: got %v, want %v", name, got, want)
		}
	}
	for mode, want := range map[record.CPUMode]float64{
		"user": 16. / 99, "kernel": 43. / 99, "softirq": 19. / 99, "elsewhere": 20. / 99, "idle": 2*1.14 - 98./99,
	} {
		if got := made.CPUSeconds[mode]; math.Abs(got-want) > 1e-6 {
			t.Errorf("%s: got %v s, want %v", mode, got, want)
		}
	}
	inKernel := samplesBy(t, made.Pprof, func(sample *profile.Sample) []string {
		return lo.Filter(functions(sample), func(_ string, i int) bool { return sample.Location[i].Mapping.File == record.KernelMapping })
	})
	if inKernel["tcp_sendmsg"] != 31 || inKernel[record.KernelMapping] > 0 {
		t.Errorf("the kernel's frames are %v", inKernel)
	}
	if all := samplesBy(t, made.Pprof, functions); all["[server]"] != 13 {
		t.Errorf("frames without symbols are not named after their file: %v", all)
	}
}

func TestOnlyTheRecordedPartOfTheWindowCounts(t *testing.T) {
	middle, later := recorded.from.Add(300*time.Millisecond), recorded.until.Add(time.Second)
	first, _ := recorded.profile("node", Window{Start: recorded.from, End: middle}, nested)
	second, _ := recorded.profile("node", Window{Start: middle, End: later}, nested)
	before, after := samplesBy(t, first.Pprof, label(record.ProcessLabel))["client"], samplesBy(t, second.Pprof, label(record.ProcessLabel))["client"]
	if before == 0 || after == 0 || before+after != 36 {
		t.Errorf("the client has %d and %d samples, of 36", before, after)
	}
	if math.Abs(second.Seconds-0.84) > 1e-9 || !slices.Equal(second.Warnings, []string{"Only 0.8 s of the window's 1.8 s were recorded."}) {
		t.Errorf("got %v s, and %q", second.Seconds, second.Warnings)
	}
	if _, err := recorded.profile("node", Window{Start: later, End: later.Add(time.Second)}, nested); err == nil {
		t.Error("a window after the recording has a profile")
	}
}

func TestHiddenKernelSymbolsLeaveSoftIRQTimeOut(t *testing.T) {
	proc := t.TempDir()
	if err := os.WriteFile(filepath.Join(proc, "kallsyms"), []byte("0000000000000000 t handle_softirqs\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	made, err := recorded.profile("node", whole, machine{proc: proc})
	if _, has := made.CPUSeconds[record.SoftIRQMode]; err != nil || has || !strings.Contains(strings.Join(made.Warnings, ""), "kptr_restrict") {
		t.Errorf("got %v, %q and %v", made.CPUSeconds, made.Warnings, err)
	}
	if _, err := recorded.profile("node", whole, machine{proc, true}); err == nil {
		t.Error("a nested node has a profile, though its idle time can't be known")
	}
}

func TestLossesAreWarnedOfAndLargeOnesRefused(t *testing.T) {
	data, err := os.ReadFile(recorded.path)
	if err != nil {
		t.Fatal(err)
	}
	// The recording's events end with a process, a time, an ID and a CPU.
	with := func(kind uint64, body ...uint64) []byte {
		words := slices.Concat([]uint64{kind | uint64(8*(len(body)+5))<<48}, body, []uint64{0, 1799037202e9, 0, 0})
		return lo.Reduce(words, func(all []byte, word uint64, _ int) []byte { return native.AppendUint64(all, word) }, slices.Clone(data))
	}
	for want, content := range map[string][]byte{
		"lost 2 events, so up to 0.89%": with(lostEvent, 0, 2),
		"lost 50 events, too many":      with(lostEvent, 0, 50),
		"throttled sampling 1 times":    with(throttleEvent, 1, 0, 0),
		"damaged event":                 with(sampleEvent, 0, 0, 0, 0, 0, 1000),
		"cut short":                     data[:len(data)-3],
		"unknown format":                data[1:],
	} {
		changed := recorded
		changed.path = filepath.Join(t.TempDir(), "perf.data")
		if err := os.WriteFile(changed.path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		made, err := changed.profile("node", whole, nested)
		got := strings.Join(made.Warnings, " ")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSoftIRQsAreToldByTheStack(t *testing.T) {
	for stack, want := range map[string]string{
		"net_rx_action __do_softirq default_idle do_idle": "softirq swapper, and if nested elsewhere",
		"poll_idle do_idle": "idle swapper, and if nested idle",
		"tcp_sendmsg":       "idle swapper, and if nested elsewhere",
	} {
		frames := lo.Map(strings.Fields(stack), func(name string, _ int) frame { return frame{name, record.KernelMapping} })
		ifNested, _ := classify("", frames, true)
		if mode, process := classify("", frames, false); string(mode)+" "+process+", and if nested "+string(ifNested) != want {
			t.Errorf("%s: got %s %s and %s, want %s", stack, mode, process, ifNested, want)
		}
	}
}

func TestModesAddUpOnANodeThatIsNeverIdle(t *testing.T) {
	got := cpuSeconds(map[record.CPUMode]int64{record.UserMode: 9, record.KernelMode: 3}, time.Second, 10)
	if want := (map[record.CPUMode]float64{record.UserMode: 7.5, record.KernelMode: 2.5, record.IdleMode: 0}); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
