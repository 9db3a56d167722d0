// Package textfile reads text as editors, spreadsheets and Windows shells save it.
package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Limits on a file: as stored, unpacked and as UTF-8.
const (
	// MaxBytes is nearly twice a result of 500 trials on 100 nodes.
	MaxBytes = 64 << 20
	// MaxEdgeListBytes is for a social graph, the one input that is larger.
	MaxEdgeListBytes = 256 << 20
)

// ReadFrom returns the decoded text of the file at path, or of stdin if path is "-".
func ReadFrom(path string, stdin io.Reader) (string, error) {
	if path == "-" {
		return read("standard input", stdin, MaxBytes)
	}
	return Read(path)
}

// Read returns the decoded text of a file.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	size := int64(MaxBytes)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	if size > MaxBytes {
		return "", fmt.Errorf("%s: %w", path, tooLarge(MaxBytes))
	}
	return read(path, file, size)
}

// read decodes a source that is expected to hold no more than size bytes.
func read(name string, source io.Reader, size int64) (text string, err error) {
	const smallBytes = 4 << 20
	// One byte over the limit makes Decode refuse the input.
	source = io.LimitReader(source, MaxBytes+1)
	data, err := io.ReadAll(io.LimitReader(source, smallBytes))
	if err == nil && len(data) == smallBytes {
		// Growing a large buffer would take several times the memory, while room that is never written takes none.
		whole := bytes.NewBuffer(append(make([]byte, 0, size+1+bytes.MinRead), data...))
		_, err = whole.ReadFrom(source)
		data = whole.Bytes()
	}
	if err == nil {
		text, err = Decode(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

// Decode returns data as UTF-8 with "\n" line ends and no byte-order mark.
// It takes gzip, UTF-8, UTF-16, UTF-32 and Windows-1252, and refuses binary files.
func Decode(data []byte) (string, error) { return DecodeUpTo(data, MaxBytes) }

// DecodeUpTo is Decode with another limit.
func DecodeUpTo(data []byte, limit int) (string, error) {
	if len(data) > limit {
		return "", tooLarge(limit)
	}
	if hasPrefix(data, "\x1f\x8b") {
		var err error
		if data, err = expand(data, limit, func(packed io.Reader) (io.Reader, error) { return gzip.NewReader(packed) }); err != nil {
			return "", fmt.Errorf("unpacking gzip: %w", err)
		}
	}
	if hasPrefix(data, "PK\x03\x04") || hasPrefix(data, "\xd0\xcf\x11\xe0") {
		return "", errors.New("this is a workbook or a zip archive, not text: save the sheet as CSV, or unpack the archive")
	}
	if from := encodingOf(data); from != nil {
		var err error
		if data, err = expand(data, limit, func(encoded io.Reader) (io.Reader, error) { return from.NewDecoder().Reader(encoded), nil }); err != nil {
			return "", fmt.Errorf("decoding text: %w", err)
		}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("this is a binary file, not text")
	}
	text := strings.ReplaceAll(strings.ToValidUTF8(withNewlines(data), "\ufffd"), "\ufeff", "")
	// Old DOS tools end a file with Ctrl-Z.
	return strings.TrimSuffix(text, "\x1a"), nil
}

// withNewlines turns CR, CRLF and CR CRLF into LF. A strings.Replacer takes seconds over a file of blank lines.
func withNewlines(data []byte) string {
	var text strings.Builder
	text.Grow(len(data))
	for i, b := range data {
		if b != '\r' {
			text.WriteByte(b)
		} else if !hasPrefix(data[i+1:], "\n") && !hasPrefix(data[i+1:], "\r\n") {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// encodingOf returns nil for UTF-8.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case hasPrefix(data, "\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case hasPrefix(data, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case hasPrefix(data, "\xff\xfe"), mostlyZero(data, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case hasPrefix(data, "\xfe\xff"), mostlyZero(data, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case hasPrefix(data, "\xef\xbb\xbf"), utf8.Valid(data):
		return nil
	default:
		return charmap.Windows1252
	}
}

// mostlyZero spots UTF-16 with no byte-order mark, in which every other byte of Latin text is zero.
func mostlyZero(data []byte, offset int) bool {
	pairs, zeros := min(len(data), 1024)/2, 0
	for i := range pairs {
		if data[2*i+offset] == 0 && data[2*i+1-offset] != 0 {
			zeros++
		}
	}
	return zeros*4 > pairs*3
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

// expand passes data through a decoder twice, first only to measure, so that too large an output takes no memory.
func expand(data []byte, limit int, decoder func(io.Reader) (io.Reader, error)) ([]byte, error) {
	measured, err := decoder(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(io.Discard, io.LimitReader(measured, int64(limit)+1))
	if err != nil {
		return nil, err
	} else if size > int64(limit) {
		return nil, tooLarge(limit)
	}
	expanded := make([]byte, size)
	source, err := decoder(bytes.NewReader(data))
	if err == nil {
		_, err = io.ReadFull(source, expanded)
	}
	return expanded, err
}

func tooLarge(limit int) error {
	return fmt.Errorf("the text is larger than %d MiB, which is the limit", limit>>20)
}
