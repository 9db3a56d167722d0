package perf

import (
	"path"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
)

// source is where some code came from: the kernel, a file, or the memory of one process.
type source struct {
	file fileID
	pid  int32
}

var (
	kernel   = source{file: fileID{path: record.KernelMapping}}
	jit      = fileID{path: "[jit]"}
	unmapped = source{file: fileID{path: "[unknown]"}}
)

// place is an offset in a file, or else an address.
type place struct {
	source
	at uint64
}

// frame is a named place.
type frame struct{ function, file string }

// owner is whom a sample interrupted. One that the kernel gave no process ID has no name.
type owner struct{ process, workload string }

// tally counts samples by stack before any is named, so that only one file's symbols need be in memory at a time.
type tally struct {
	places map[place]uint32
	// counts has each stack as the numbers of its places, innermost first, in 4 bytes each.
	counts map[owner]map[string]int64
}

func (t tally) add(who owner, pid int32, code *mappings, stack []byte) {
	var key []byte
	var inKernel, isCaller bool
	for entry := range slices.Chunk(stack, 8) {
		address := native.Uint64(entry)
		if address >= firstMarker {
			inKernel, isCaller = address == kernelMarker, false
			continue
		}
		if isCaller {
			// A return address may lie just past the end of the function that made the call.
			address--
		}
		found := place{kernel, address}
		if !inKernel {
			found = userPlace(pid, code, address)
		}
		// Without frame pointers, the kernel follows whatever the register held. What lies beyond is no stack.
		if found.source == unmapped && isCaller {
			break
		}
		if _, isKnown := t.places[found]; !isKnown {
			t.places[found] = uint32(len(t.places))
		}
		key, isCaller = native.AppendUint32(key, t.places[found]), true
	}
	if t.counts[who] == nil {
		t.counts[who] = map[string]int64{}
	}
	t.counts[who][string(key)]++
}

func userPlace(pid int32, code *mappings, address uint64) place {
	switch mapped := code.find(address); {
	case mapped == nil:
		return place{source: unmapped}
	case slices.ContainsFunc([]string{"//anon", "[anon", "/memfd:", "/dev/zero", "[heap]"}, func(start string) bool {
		return strings.HasPrefix(mapped.file.path, start)
	}):
		return place{source{jit, pid}, address}
	default:
		return place{source{file: mapped.file}, address - mapped.start + mapped.offset}
	}
}

// frames names each place, by its number. A place without a symbol is named after its file.
func (t tally) frames(symbolsOf func(source) symbols) []frame {
	bySource := map[source][]place{}
	for found := range t.places {
		bySource[found.source] = append(bySource[found.source], found)
	}
	frames := make([]frame, len(t.places))
	for from, places := range bySource {
		table := symbolsOf(from)
		for _, found := range places {
			named := frame{table.name(found.at), from.file.path}
			if named.function == "" {
				named.function = unnamed(from.file.path)
			}
			frames[t.places[found]] = named
		}
	}
	return frames
}

func unnamed(file string) string { return "[" + strings.Trim(path.Base(file), "[]") + "]" }

// named gives a stack's frames, with each run of one file's unnamed frames as a single frame.
func named(key string, frames []frame) (stack []frame) {
	for number := range slices.Chunk([]byte(key), 4) {
		next := frames[native.Uint32(number)]
		if len(stack) == 0 || next != stack[len(stack)-1] || next.function != unnamed(next.file) {
			stack = append(stack, next)
		}
	}
	if len(stack) == 0 {
		return []frame{{unmapped.file.path, unmapped.file.path}}
	}
	return stack
}

// classify gives a sample's mode, and its process's name. The kernel gives the ID 0 both to a CPU with nothing to run
// and, if the node is nested, to every process outside it. Only the stack tells those apart.
func classify(process string, stack []frame, isNested bool) (record.CPUMode, string) {
	calls := func(functions ...string) bool {
		return slices.ContainsFunc(stack, func(f frame) bool { return f.file == record.KernelMapping && slices.Contains(functions, f.function) })
	}
	mode, inSoftIRQ := record.KernelMode, calls("__do_softirq", "handle_softirqs", "run_ksoftirqd")
	switch {
	case process != "":
	// A softirq that interrupted none of a nested node's processes may be any node's, and each would count it.
	case isNested && (inSoftIRQ || !calls("do_idle", "cpu_startup_entry")):
		return record.ElsewhereMode, ""
	default:
		mode, process = record.IdleMode, "swapper"
	}
	switch {
	case inSoftIRQ:
		mode = record.SoftIRQMode
	case stack[0].file != record.KernelMapping:
		mode = record.UserMode
	}
	return mode, process
}
