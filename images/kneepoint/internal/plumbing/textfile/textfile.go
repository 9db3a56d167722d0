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

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Limits on a file: as stored, unpacked and as UTF-8.
const (
	// MaxBytes is nearly twice a result of 500 trials on 100 nodes.
	MaxBytes = 64 << 20
	// MaxEdgeListBytes is for a social graph, the one input that is larger.
	MaxEdgeListBytes = 256 << 20
)

var (
	notUTF8 = runes.Predicate(func(r rune) bool { return r == utf8.RuneError })
	// mends end lines with LF, drop the byte-order marks of joined files, and restore U+FFFD, which notUTF8 also matches.
	// They are made in turn, as a strings.Replacer takes seconds over a large file.
	mends = []struct{ from, to string }{{"\r\r\n", "\r\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\ufeff", ""}, {"ï¿½", "\ufffd"}}
)

// ReadFrom returns the decoded text of the file at path, or of stdin if path is "-".
func ReadFrom(path string, stdin io.Reader) (string, error) {
	if path == "-" {
		return read("standard input", stdin)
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
	return read(path, file)
}

func read(name string, source io.Reader) (text string, err error) {
	data, err := readUpTo(source, MaxBytes)
	if err == nil {
		text, err = Decode(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

// Decode returns data as UTF-8 with "\n" line ends and no byte-order mark.
// It takes gzip, UTF-8, Windows-1252 and UTF-16 that has a byte-order mark, and refuses binary files.
func Decode(data []byte) (string, error) { return DecodeUpTo(data, MaxBytes) }

// DecodeUpTo is Decode with another limit.
func DecodeUpTo(data []byte, limit int) (string, error) {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = readUpTo(unpacked, limit)
		}
		if err != nil {
			return "", fmt.Errorf("unpacking gzip: %w", err)
		}
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", errors.New("this is a workbook or a zip archive, not text: save the sheet as CSV, or unpack the archive")
	}
	decoder := unicode.BOMOverride(runes.If(notUTF8, charmap.Windows1252.NewDecoder(), nil))
	data, err := readUpTo(transform.NewReader(bytes.NewReader(data), decoder), limit)
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("this is a binary file, or text in UTF-32 or in UTF-16 with no byte-order mark: save it as UTF-8")
	}
	text := strings.ToValidUTF8(string(data), "\ufffd")
	for _, mend := range mends {
		text = strings.ReplaceAll(text, mend.from, mend.to)
	}
	// Old DOS tools end a file with Ctrl-Z.
	return strings.TrimSuffix(text, "\x1a"), nil
}

func readUpTo(source io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("the text is larger than %d MiB, which is the limit", limit>>20)
	}
	return data, err
}
