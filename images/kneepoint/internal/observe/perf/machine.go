package perf

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/prometheus/procfs"
)

// mostMapBytes bounds a JIT's map, which the application writes.
const mostMapBytes = 128 << 20

// machine finds symbols through the node's /proc.
type machine struct {
	proc string
	// isNested is set if the node has a PID namespace of its own, on a kernel that it shares.
	isNested bool
}

func thisMachine() machine {
	// The kernel's first PID namespace always has this number.
	namespace, err := os.Readlink("/proc/self/ns/pid")
	return machine{"/proc", err == nil && namespace != "pid:[4026531836]"}
}

func (m machine) process(pid int32) (procfs.Proc, error) {
	proc, err := procfs.NewFS(m.proc)
	if err != nil {
		return procfs.Proc{}, err
	}
	return proc.Proc(int(pid))
}

// kernelSymbols is empty if the kernel hides its addresses, which it then gives as zeros.
func (m machine) kernelSymbols() symbols {
	text, _ := os.ReadFile(filepath.Join(m.proc, "kallsyms"))
	var found symbols
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) < 3 {
			continue
		}
		// The marks at the ends of a section share their addresses with functions.
		isMark := strings.HasSuffix(fields[2], "_text_start") || strings.HasSuffix(fields[2], "_text_end")
		if start, _ := strconv.ParseUint(fields[0], 16, 64); start != 0 && !isMark && strings.ContainsAny(fields[1], "tTwW") {
			// The padding before a function, and a compiler's variants of it, count as the function.
			name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(fields[2], "__pfx_"), "__cfi_"), ".")
			// The kernel gives no sizes. Code that is further than this from any symbol was generated, and is unlisted.
			found = append(found, symbol{start, start + min(1<<16, ^start), name})
		}
	}
	return found.sorted()
}

// fileSymbols reads a file through any process that still maps it, and so gets the very file whatever its container.
func (m machine) fileSymbols(file fileID, mappers []mapper) symbols {
	for _, mapper := range mappers {
		process, err := m.process(mapper.pid)
		if err != nil {
			continue
		}
		ranges, _ := process.ProcMaps()
		at := slices.IndexFunc(ranges, func(r *procfs.ProcMap) bool {
			isSame := strings.TrimSuffix(r.Pathname, " (deleted)") == strings.TrimSuffix(file.path, " (deleted)")
			return isSame && uint64(r.StartAddr) == mapper.start
		})
		if at < 0 {
			continue
		}
		name := fmt.Sprintf("%s/%d/map_files/%x-%x", m.proc, mapper.pid, ranges[at].StartAddr, ranges[at].EndAddr)
		if opened := openRegular(os.Stat, os.OpenFile, name); opened != nil {
			found := elfSymbols(opened)
			_ = opened.Close()
			return found
		}
	}
	return nil
}

// jitSymbols reads /tmp/perf-PID.map in the process's own container, where runtimes list the code that they compile.
func (m machine) jitSymbols(pid int32) (found symbols) {
	process, err := m.process(pid)
	if err != nil {
		return nil
	}
	status, _ := process.NewStatus()
	root, err := os.OpenRoot(fmt.Sprintf("%s/%d/root", m.proc, pid))
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	ids := append([]uint64{uint64(pid)}, status.NSpids...)
	file := openRegular(root.Stat, root.OpenFile, fmt.Sprintf("tmp/perf-%d.map", ids[len(ids)-1]))
	if file == nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	for lines := bufio.NewScanner(io.LimitReader(file, mostMapBytes)); lines.Scan(); {
		if fields := strings.SplitN(lines.Text(), " ", 3); len(fields) == 3 {
			start, _ := strconv.ParseUint(strings.TrimPrefix(fields[0], "0x"), 16, 64)
			size, _ := strconv.ParseUint(strings.TrimPrefix(fields[1], "0x"), 16, 64)
			found = append(found, symbol{start, start + size, fields[2]})
		}
	}
	return found.sorted()
}

// openRegular gives nil for a device or a pipe, which an application could put where its file is expected.
func openRegular(stat func(string) (os.FileInfo, error), open func(string, int, os.FileMode) (*os.File, error), name string) *os.File {
	if info, err := stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, _ := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file
}
