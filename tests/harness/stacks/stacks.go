// Package stacks makes up a node's profile for tests.
package stacks

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// A made-up node has 4 CPUs, each sampled 100 times a second.
const cpus, hertz = 4, 100

// Node returns a node's profile as result.json has it, decoded into T. Each key of counts is a stack such as
// "cart|softirq|main;k:do_softirq": a workload or "process NAME", a mode, and frames from the outermost, with k: before the kernel's.
func Node[T any](t testing.TB, name string, seconds float64, counts map[string]int) (node T) {
	t.Helper()
	kernel := &profile.Mapping{ID: 1, File: "[kernel.kallsyms]"}
	file := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		Mapping:    []*profile.Mapping{kernel},
	}
	locations := map[string]*profile.Location{}
	locate := func(frame string) *profile.Location {
		if locations[frame] == nil {
			function := &profile.Function{ID: uint64(len(locations) + 1), Name: strings.TrimPrefix(frame, "k:")}
			location := &profile.Location{ID: function.ID, Line: []profile.Line{{Function: function}}}
			if function.Name != frame {
				location.Mapping = kernel
			}
			locations[frame], file.Function, file.Location = location, append(file.Function, function), append(file.Location, location)
		}
		return locations[frame]
	}
	modes := map[string]float64{"user": 0, "kernel": 0, "softirq": 0, "idle": cpus * seconds}
	for stack, count := range counts {
		parts := strings.SplitN(stack, "|", 3)
		owner, mode, frames := parts[0], parts[1], strings.Split(parts[2], ";")
		sample := &profile.Sample{Value: []int64{int64(count), int64(count) * 1e9 / hertz}, Label: map[string][]string{"mode": {mode}}}
		process, other := strings.CutPrefix(owner, "process ")
		if sample.Label["process"] = []string{process}; !other {
			sample.Label["workload"] = []string{owner}
		}
		for i := range frames {
			sample.Location = append(sample.Location, locate(frames[len(frames)-1-i]))
		}
		file.Sample = append(file.Sample, sample)
		modes[mode] += float64(count) / hertz
		modes["idle"] -= float64(count) / hertz
	}
	var packed bytes.Buffer
	if err := file.Write(&packed); err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(map[string]any{"name": name, "cpus": cpus, "seconds": seconds, "hertz": hertz, "cpu_seconds": modes, "pprof": packed.Bytes()})
	if err := json.Unmarshal(text, &node); err != nil {
		t.Fatal(err)
	}
	return node
}
