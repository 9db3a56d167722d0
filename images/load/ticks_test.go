//go:build integration

package load_test

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ticksScript gives ticks.lua a thread that is laid out as wrk2's are, which plain wrk's is not.
const ticksScript = `
local ffi = require("ffi")
local settings = { TICK_S = 0.5, WINDOW_S = 20, THREAD_RATE = 62.5, RUN_S = 31 }
local function setting(name, default) return settings[name] or default end
local ticks = dofile("wrk2/ticks.lua")(setting)
dofile("wrk2/meter.lua")(setting)

memory, thread = ffi.new("int64_t[?]", 9 + 28 * 1024), ffi.new("uint64_t[24]")
local histogram, buckets = ffi.cast("struct kneepoint_histogram *", memory), memory + 9
histogram.lowest, histogram.digits, histogram.ranges, histogram.length = 1, 3, 27, 28 * 1024
wrk.thread = ffi.new("uint64_t *[1]", { thread })
local function new_counts() return ffi.new("struct kneepoint_counts", { 0, 100, 131 }) end

local counts = new_counts()
ticks.turn(counts, 100)
assert(not ticks.finish(counts), "a thread with no histogram was said to be complete")

ffi.cast("double *", thread)[10], thread[12] = 62.5, ffi.cast("uintptr_t", memory)
counts = new_counts()
local function reply(bucket)
  buckets[bucket], memory[8], counts.replies = buckets[bucket] + 1, memory[8] + 1, counts.replies + 1
end
ticks.begin(counts)
ticks.turn(counts, 100)
reply(7) reply(7) reply(2048)
ticks.turn(counts, 110.6)
reply(7)
ffi.fill(memory + 8, 8 * 4096)
reply(7)
ticks.turn(counts, 111)
for bucket = 1, 300 do reply(bucket) end
assert(ticks.finish(counts))
os.exit(0)
`

func TestAThreadReportsEachLatencyOnce(t *testing.T) {
	folder := t.TempDir()
	script := filepath.Join(folder, "ticks.lua")
	reports, err := os.Create(filepath.Join(folder, "reports"))
	if err != nil || os.WriteFile(script, []byte(ticksScript), 0o644) != nil {
		t.Fatal("cannot write to ", folder)
	}
	defer func() { _ = reports.Close() }()
	cmd := exec.CommandContext(t.Context(), "wrk", "-d1", "-s", script, "http://127.0.0.1:1")
	cmd.ExtraFiles = []*os.File{reports}
	if printed, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(printed)) != "" {
		t.Fatalf("%v: %s", err, printed)
	}
	raw, _ := os.ReadFile(reports.Name())
	numbers := make([]float64, len(raw)/8)
	if _, err := binary.Decode(raw, binary.NativeEndian, numbers); err != nil {
		t.Fatal(err)
	}
	// Each is the tick, the next tick, the number of latencies, and the first two with their counts.
	for _, want := range [][]float64{
		{-22, -22, 0}, {-22, -22, 0}, {-22, -1, 2, 7, 2, 2049, 1}, {-1, 0, 1, 7, 1}, {0, 0, 251, 1, 1, 2, 1}, {0, 1 << 30, 49, 252, 1, 253, 1},
	} {
		if len(numbers) < 10 {
			t.Fatalf("no report for %v", want)
		}
		size := 10 + 2*int(numbers[9])
		if got := slices.Concat(numbers[1:3], numbers[9:min(size, 14)]); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		numbers = numbers[size:]
	}
}
