package perf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
)

// The kinds of event. perf_event_open(2) gives their layouts, apart from attrEvent, with which perf's stream begins.
const (
	lostEvent     = 2
	commEvent     = 3
	throttleEvent = 5
	forkEvent     = 7
	sampleEvent   = 9
	mmapEvent     = 10
	attrEvent     = 64
)

// The bits of sample_type, which say what a sample holds.
const (
	hasIP, hasTID, hasTime, hasStack = 1 << 0, 1 << 1, 1 << 2, 1 << 5
	hasID, hasCPU, hasPeriod         = 1 << 6, 1 << 7, 1 << 8
	hasIdentifier                    = 1 << 16
	// hasUnknown are the other fields that would come before the stack.
	hasUnknown = 1<<3 | 1<<4 | 1<<9
)

const (
	// A stack's entries from firstMarker up are no addresses, but say whose addresses follow.
	firstMarker, kernelMarker = 1<<64 - 4095, 1<<64 - 128
	execFlag                  = 1 << 13
)

// event is one of the kernel's records. The fields that its kind lacks are zero.
type event struct {
	kind     uint32
	time     int64
	pid, tid int32
	// parent forked the process.
	parent int32
	// name is a thread's new name, which isExec if it comes with a new program.
	name   string
	isExec bool
	mapped mapping
	lost   uint64
	// stack has 8 bytes an entry, innermost first. It is valid only until the next event is read.
	stack []byte
}

// mapping is a range of a process's memory that holds code.
type mapping struct {
	start, end, offset uint64
	file               fileID
}

// fileID tells apart the files that different containers have at one path.
type fileID struct {
	path          string
	device, inode uint64
}

var native = binary.NativeEndian

// readEvents reads what `perf record --output=-` wrote. Events are in order of time only within each CPU.
func readEvents(path string, visit func(event)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	in, buffer := bufio.NewReaderSize(file, 1<<20), make([]byte, 1<<16)
	if _, err := io.ReadFull(in, buffer[:16]); err != nil || string(buffer[:8]) != "PERFILE2" || native.Uint64(buffer[8:]) != 16 {
		return errors.New("perf's output has an unknown format")
	}
	var fields uint64
	for {
		if _, err := io.ReadFull(in, buffer[:8]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("perf's output is cut short: %w", err)
		}
		kind, flags, size := native.Uint32(buffer), native.Uint16(buffer[4:]), native.Uint16(buffer[6:])
		if _, err := io.ReadFull(in, buffer[:size-8]); err != nil {
			return fmt.Errorf("perf's output is cut short: %w", err)
		}
		body := buffer[: size-8 : size-8]
		if kind == attrEvent && fields == 0 {
			const needed = hasIP | hasTID | hasTime | hasStack
			if fields = native.Uint64(buffer[24:]); fields&(needed|hasUnknown) != needed {
				return fmt.Errorf("perf's samples have the unknown layout %#x", fields)
			}
		}
		if kind < attrEvent {
			decoded, err := decode(kind, flags, body, fields)
			if err != nil {
				return err
			}
			visit(decoded)
		}
	}
}

func decode(kind uint32, flags uint16, body []byte, fields uint64) (e event, err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("perf's output has a damaged event of kind %d", kind)
		}
	}()
	width := func(of uint64) int { return 8 * bits.OnesCount64(fields&of) }
	word := func(at int) uint64 { return native.Uint64(body[at:]) }
	id := func(at int) int32 { return int32(native.Uint32(body[at:])) }
	text := func(at int) string {
		before, _, _ := bytes.Cut(body[at:], []byte{0})
		return string(before)
	}
	e = event{kind: kind}
	// Every event but a sample ends with its time, and then these fields.
	timeAt := len(body) - width(hasTime|hasID|hasCPU|hasIdentifier)
	switch kind {
	case sampleEvent:
		at := width(hasIdentifier | hasIP)
		e.pid, e.tid, timeAt = id(at), id(at+4), at+8
		at += width(hasTID | hasTime | hasID | hasCPU | hasPeriod)
		e.stack = body[at+8:][:8*word(at)]
	case forkEvent:
		e.pid, e.parent, e.tid, timeAt = id(0), id(4), id(8), 16
	case commEvent:
		e.pid, e.tid, e.name, e.isExec = id(0), id(4), text(8), flags&execFlag != 0
	case mmapEvent:
		e.pid, e.mapped = id(0), mapping{word(8), word(8) + word(16), word(24), fileID{text(64), word(32), word(40)}}
	case lostEvent:
		e.lost = word(8)
	case throttleEvent:
	default:
		return e, nil
	}
	e.time = int64(word(timeAt))
	return e, nil
}
