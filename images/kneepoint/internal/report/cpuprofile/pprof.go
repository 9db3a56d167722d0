package cpuprofile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
	"github.com/samber/lo"
	"google.golang.org/protobuf/encoding/protowire"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
)

// Limits on one node's pprof file. Its size alone would not do, as an entry of two bytes takes hundreds once decoded.
const (
	mostBytes   = 16 << 20
	mostEntries = 500_000
	mostFrames  = 12_000_000
)

// Limits on all of a run's pprof files together.
const (
	mostBytesInRun  = 256 << 20
	mostFramesInRun = 128_000_000
)

const (
	// unknown stands for a frame or a process that has no name at all.
	unknown = "[unknown]"
	// rareStacks is the frame under which the profiler folds what a file has no room for.
	rareStacks = "[rare stacks]"
)

// frame is one function in a stack.
type frame struct {
	name string
	mode record.CPUMode
}

// sample is a stack, and how often it was seen.
type sample struct {
	owner Owner
	mode  record.CPUMode
	// locations has the innermost first. Each has several frames if functions were inlined there.
	locations []*profile.Location
	frames    map[*profile.Location][]frame
	count     int64
	seconds   float64
}

// Readable returns the nodes whose pprof files can be read, and says in sentences what is wrong with the others.
func Readable(saved *record.Profile) (nodes []record.NodeProfile, unread []string) {
	return read(saved, func(record.NodeProfile, sample) {})
}

func read(saved *record.Profile, visit func(record.NodeProfile, sample)) (nodes []record.NodeProfile, unread []string) {
	var files decoder
	for _, node := range lo.FromPtr(saved).Nodes {
		samples, err := files.samples(node)
		if err != nil {
			unread = append(unread, fmt.Sprintf("The profile of %s is left out, as %v.", shortened(node.Name), err))
			continue
		}
		nodes = append(nodes, node)
		for _, s := range samples {
			visit(node, s)
		}
	}
	return nodes, firstFew(unread)
}

// decoder reads a run's pprof files, and counts them against its limits.
type decoder struct{ bytes, frames int }

func (d *decoder) samples(node record.NodeProfile) ([]sample, error) {
	data, err := d.unpack(node.Pprof)
	if err != nil {
		return nil, err
	}
	file, err := profile.ParseUncompressed(data)
	if err == nil {
		err = file.CheckValid()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %s", shortened(err.Error()))
	}
	if len(file.SampleType) != 2 || file.SampleType[0].Unit != "count" || file.SampleType[1].Unit != "nanoseconds" {
		return nil, errors.New("its values are not samples and CPU nanoseconds")
	}
	places := framesByLocation(file)
	var samples []sample
	frames, seconds := 0, 0.0
	for _, seen := range file.Sample {
		label := func(name string) string { return shortened(lo.FirstOrEmpty(seen.Label[name])) }
		s := sample{
			owner: Owner{Workload: label(record.WorkloadLabel)}, mode: record.CPUMode(label(record.ModeLabel)),
			count: seen.Value[0], seconds: float64(seen.Value[1]) / 1e9, locations: seen.Location, frames: places,
		}
		if s.owner.Workload == "" {
			s.owner.Process = lo.CoalesceOrEmpty(label(record.ProcessLabel), unknown)
		}
		for _, location := range seen.Location {
			frames += len(places[location])
		}
		if s.count <= 0 || s.seconds <= 0 || (s.mode != record.IdleMode && !slices.Contains(BusyModes, s.mode)) {
			return nil, errors.New("it is damaged: a sample lacks its count, its time or its mode")
		}
		samples, seconds = append(samples, s), seconds+s.seconds
	}
	switch d.frames += frames; {
	case frames > mostFrames || d.frames > mostFramesInRun:
		return nil, fmt.Errorf("it has too many frames: the limit is %d for a node, and %d for a run", mostFrames, mostFramesInRun)
	case seconds > (1+tolerance)*float64(node.CPUs)*node.Seconds:
		return nil, errors.New("it is damaged: it holds more time than the node's CPUs had")
	}
	return samples, nil
}

func (d *decoder) unpack(packed []byte) (data []byte, err error) {
	if len(packed) == 0 {
		return nil, errors.New("it has no stacks")
	}
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(unzipper, int64(min(mostBytes, mostBytesInRun-d.bytes))+1))
	}
	switch d.bytes += len(data); {
	case len(data) > mostBytes || d.bytes > mostBytesInRun:
		return nil, fmt.Errorf("it is too large once unpacked: the limit is %d MiB for a node, and %d MiB for a run", mostBytes>>20, mostBytesInRun>>20)
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	for rest, entries := data, 0; len(rest) > 0; entries++ {
		_, _, length := protowire.ConsumeField(rest)
		if length < 0 {
			return nil, errors.New("it is damaged: it is not a pprof file")
		} else if entries == mostEntries {
			return nil, fmt.Errorf("it has too many entries: the limit is %d", mostEntries)
		}
		rest = rest[length:]
	}
	return data, nil
}

func framesByLocation(file *profile.Profile) map[*profile.Location][]frame {
	names := lo.SliceToMap(file.Function, func(f *profile.Function) (*profile.Function, string) { return f, shortened(f.Name) })
	return lo.SliceToMap(file.Location, func(location *profile.Location) (*profile.Location, []frame) {
		mode := record.UserMode
		if location.Mapping != nil && location.Mapping.File == record.KernelMapping {
			mode = record.KernelMode
		} else if location.Mapping != nil && location.Mapping.File == rareStacks {
			mode = ""
		}
		lines := lo.CoalesceSliceOrEmpty(location.Line, []profile.Line{{}})
		return location, lo.Map(lines, func(line profile.Line, _ int) frame {
			return frame{lo.CoalesceOrEmpty(names[line.Function], unknown), mode}
		})
	})
}

// stack returns the frames from the outermost in. The kernel's frames from where a softirq began are marked as its own.
func (s sample) stack() []frame {
	stack := make([]frame, 0, len(s.locations))
	for _, location := range s.locations {
		stack = append(stack, s.frames[location]...)
	}
	if len(stack) == 0 {
		return []frame{{unknown, s.mode}}
	}
	slices.Reverse(stack)
	if s.mode == record.SoftIRQMode {
		began := slices.IndexFunc(stack, func(f frame) bool { return f.mode == record.KernelMode && strings.Contains(f.name, "softirq") })
		for i := max(began, 0); i < len(stack); i++ {
			if stack[i].mode == record.KernelMode {
				stack[i].mode = record.SoftIRQMode
			}
		}
	}
	return stack
}

// shortened bounds a name, such as a C++ template's. The checksum keeps apart two that begin alike.
func shortened(name string) string {
	const longest, longestRead = 120, 4096
	if len(name) > longest {
		name = fmt.Sprintf("%s…%08x", name[:longest], crc32.ChecksumIEEE([]byte(name[:min(len(name), longestRead)])))
	}
	return escape.Line(strings.ToValidUTF8(name, ""))
}
