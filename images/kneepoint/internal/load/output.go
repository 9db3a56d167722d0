package load

import (
	"bytes"
	"fmt"
	"strings"
)

const (
	// recordPrefix starts the lines that our scripts print for us.
	recordPrefix = "kneepoint {"
	// mostRecordBytes is far above any record, and stops output with no line breaks filling the memory.
	mostRecordBytes = 16 << 20
	// mostLogBytes is how much of one pod's output is saved.
	mostLogBytes = 64 << 10
	// mostRepeats of a line are kept. Against a dead server, the dsb fork prints one line millions of times.
	mostRepeats      = 3
	mostMessageBytes = 400
)

// output takes one stream of a generator. It hands our scripts' records to onRecord,
// and keeps all that was printed, or about limit bytes from its start and its end.
type output struct {
	onRecord func(record []byte)
	limit    int

	// messages is the start of what was printed besides records.
	messages          []byte
	partial, previous []byte
	repeats           int
	head, tail        []byte
	written           int
}

func (o *output) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if len(o.partial) < mostRecordBytes {
			o.partial = append(o.partial, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			o.take(o.partial)
			o.partial = o.partial[:0]
		}
	}
	return len(data), nil
}

func (o *output) take(line []byte) {
	if bytes.Equal(line, o.previous) {
		if o.repeats++; o.repeats >= mostRepeats {
			return
		}
	} else {
		o.endRepeats()
		o.previous = append(o.previous[:0], line...)
	}
	o.keep(line)
	switch {
	case !bytes.HasPrefix(line, []byte(recordPrefix)):
		// More is kept than is shown, so that a secret is whole when it is hidden.
		o.messages = append(o.messages, line[:min(len(line), mostLogBytes/4-len(o.messages))]...)
	case o.onRecord != nil && line[len(line)-1] == '\n':
		o.onRecord(line[len(recordPrefix)-1:])
	}
}

func (o *output) endRepeats() {
	if more := o.repeats + 1 - mostRepeats; more > 0 {
		o.keep(fmt.Appendf(nil, "(the line above came %d more times)\n", more))
	}
	o.repeats = 0
}

func (o *output) keep(text []byte) {
	o.written += len(text)
	room := min(len(text), o.limit/2-len(o.head))
	o.head, o.tail = append(o.head, text[:room]...), append(o.tail, text[room:]...)
	o.tail = o.tail[max(0, len(o.tail)-o.limit/2):]
}

// finish is for after the generator has ended. It returns the output as it is saved, and its first messages.
func (o *output) finish() (log, messages string) {
	if len(o.partial) > 0 {
		o.take(o.partial)
		o.partial = nil
	}
	o.endRepeats()
	log = string(o.head)
	if omitted := o.written - len(o.head) - len(o.tail); omitted > 0 {
		log += fmt.Sprintf("\n(%d bytes are left out here)\n", omitted)
	}
	return strings.ToValidUTF8(log+string(o.tail), ""), strings.TrimSpace(string(o.messages))
}

// brief fits a generator's messages into a reason.
func brief(messages string) string {
	text := strings.Join(strings.Fields(secretHider().Replace(messages)), " ")
	if text == "" {
		return "it printed no error"
	}
	return strings.ToValidUTF8(text[:min(len(text), mostMessageBytes)], "")
}
